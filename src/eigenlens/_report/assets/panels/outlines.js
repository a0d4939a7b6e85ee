// A line round each group of the map, on the two components that the reader has chosen.

import { highest, range } from "../base/numbers.js";
import { everyRow, score } from "../base/rows.js";
import { commaList, page, say } from "../base/store.js";

export const OUTLINES = ["data", "mean", "hull"];
const FEWEST_OUTLINED = 3;
const CORNERS = 99;

/** Each point is [x, y, weight]. The covariance is divided by the whole weight. */
function spreadOf(points) {
  const total = points.reduce((sum, point) => sum + point[2], 0);
  const average = (term) => points.reduce((sum, point) => sum + point[2] * term(point), 0) / total;
  const [x, y] = [0, 1].map((at) => average((point) => point[at]));
  const product = (i, j) => average((point) => (point[i] - [x, y][i]) * (point[j] - [x, y][j]));
  return { x, y, xx: product(0, 0), xy: product(0, 1), yy: product(1, 1), total };
}

function ellipseOf({ x, y, xx, xy, yy }, squaredRadius) {
  const slope = xx ? xy / xx : 0;
  const [wide, high] = [xx, Math.max(yy - slope * xy, 0)].map((variance) => Math.sqrt(squaredRadius * variance));
  return range(CORNERS + 1).map((corner) => {
    const angle = (2 * Math.PI * corner) / CORNERS;
    return [x + wide * Math.cos(angle), y + slope * wide * Math.cos(angle) + high * Math.sin(angle)];
  });
}

/** Of the share of the points that lie nearest their mean, by Andrew's monotone chain. */
function hullOf(points, share) {
  const { x, y, xx, xy, yy } = spreadOf(points);
  const nearness = ([a, b]) => 2 * xy * (a - x) * (b - y) - yy * (a - x) ** 2 - xx * (b - y) ** 2;
  const count = Math.max(Math.ceil(share * points.length - 1e-9), FEWEST_OUTLINED);
  const sorted = highest(points, count, nearness).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turnsLeft = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  const side = (ordered) => {
    const chain = [];
    for (const point of ordered) {
      while (chain.length > 1 && !turnsLeft(chain.at(-2), chain.at(-1), point)) chain.pop();
      chain.push(point);
    }
    return chain;
  };
  return [...side(sorted), ...side(sorted.toReversed()).slice(1)];
}

/** One point for each subject, which weighs as its average row does. */
function unitPoints(rows, place) {
  const { numbers, weights } = page.rows.units;
  const units = new Map();
  for (const row of rows.filter((row) => weights?.[row] !== 0)) {
    const unit = numbers?.[row] ?? row;
    if (!units.has(unit)) units.set(unit, []);
    units.get(unit).push([...place(row), weights?.[row] ?? 1]);
  }
  return [...units.values()].map((points) => {
    const { x, y, total } = spreadOf(points);
    return [x, y, total / points.length];
  });
}

/** The line of one group and any centre to mark; null if its rows are too few. */
function outlineOf(kind, level, rows, place, worth) {
  if (kind === "mean") {
    if (worth < FEWEST_OUTLINED) return null;
    const spread = spreadOf(unitPoints(rows, place));
    return { line: ellipseOf(spread, (1 - level) ** (-2 / (worth - 2)) - 1), centre: spread };
  }
  const extreme = new Set(level < 1 ? page.rows.units.extreme : []);
  const points = rows.filter((row) => !extreme.has(row)).map((row) => [...place(row), 1]);
  if (points.length < FEWEST_OUTLINED) return null;
  if (kind === "hull") return { line: hullOf(points, level) };
  return { line: ellipseOf(spreadOf(points), (-2 * Math.log(1 - level) * points.length) / (points.length - 1)) };
}

/** The traces for the groups of `by` that are not hidden, and a note that says what they are. */
export function groupOutlines({ outline: kind, level, by, hidden }, axes) {
  const { worth, remark } = by.evidence ?? page.rows.evidence;
  const place = (row) => axes.map((k) => score(k, row));
  const [traces, lacking] = [[], []];
  for (const group of range(worth.length).filter((group) => !hidden.has(group))) {
    const rows = everyRow().filter((row) => (by.member?.[row] ?? 0) === group);
    const found = outlineOf(kind, level, rows, place, worth[group]);
    const plain = { type: "scatter", meta: "outline", showlegend: false, hoverinfo: "skip" };
    if (!found) lacking.push(by.labels?.[group] ?? say("allRows"));
    else {
      const [x, y] = [0, 1].map((at) => found.line.map((point) => point[at]));
      const color = by.values ? "@muted" : `@${group}`;
      traces.push({ ...plain, x, y, mode: "lines", line: { color, width: 1.5 } });
    }
    if (found?.centre) {
      const marker = { symbol: "cross-thin-open", color: "@ink", size: 9 };
      traces.push({ ...plain, x: [found.centre.x], y: [found.centre.y], mode: "markers", marker });
    }
  }
  const share = `${Number((100 * level).toFixed(6))} %`;
  const notes = [
    traces.length && say(level < 1 ? `${kind}Note` : "wholeHullNote", { share }),
    traces.length && kind === "mean" && remark,
    lacking.length && say("noOutline", { names: commaList(lacking) }),
  ];
  return { traces, note: notes.filter(Boolean).join(" ") };
}
