// Arrows from the origin, with labels that keep clear of each other.

import { extent, known, largest, range, smallest } from "./numbers.js";
import { LINE_HEIGHT, textWidth } from "./text_size.js";

// In pixels: between a tip and its label, and around a tip that no label may cover.
const [GAP, TIP] = [7, 4];
// The axes widen for the labels by no more than this share on either side, so that the points keep their room.
const MOST_FOR_LABELS = 0.1;
const [MOST_LINES_AWAY, MOST_GAPS_AWAY] = [12, 4];

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Equal axes around these ends: their ranges, and a point's place in pixels. */
function equalAxes([across, up], [width, height]) {
  const pixels = Math.min(width / (across[1] - across[0]), height / (up[1] - up[0]));
  const around = ([low, high], size) => [-1, 1].map((way) => (low + high + (way * size) / pixels) / 2);
  const [x, y] = [around(across, width), around(up, height)];
  return { x, y, place: (tip) => [(tip.x - x[0]) * pixels, (y[1] - tip.y) * pixels] };
}

/** For each tip in view, the nearest free box for its label that lies inside the chart. */
function labelBoxes(tips, place, [width, height]) {
  const taken = tips.map(place).map(([x, y]) => ({ left: x - TIP, right: x + TIP, top: y - TIP, bottom: y + TIP }));
  const boxes = new Map();
  for (const tip of tips.toSorted((a, b) => Math.hypot(b.x, b.y) - Math.hypot(a.x, a.y))) {
    const [[x, y], wide] = [place(tip), textWidth(tip.text)];
    if (x < 0 || x > width || y < 0 || y > height) continue;
    const tried = range(MOST_GAPS_AWAY).flatMap((out) =>
      range(4 * MOST_LINES_AWAY + 1).map((step) => {
        const [gap, drop] = [GAP * (1 + 3 * out), (step / 2 - MOST_LINES_AWAY) * LINE_HEIGHT];
        const left = Math.max(Math.min(tip.x >= 0 ? x + gap : x - gap - wide, width - wide), 0);
        const top = Math.max(Math.min(y + drop - LINE_HEIGHT / 2, height - LINE_HEIGHT), 0);
        const box = { left, right: left + wide, top, bottom: top + LINE_HEIGHT };
        // Of two places that are as near, the one away from the origin is better.
        const away = Math.hypot(gap, top + LINE_HEIGHT / 2 - y) + (drop * tip.y > 0 ? LINE_HEIGHT / 2 : 0);
        return { ...box, cost: away + (taken.some((other) => overlap(box, other)) ? width + height : 0) };
      }),
    );
    const best = tried.reduce((least, box) => (box.cost < least.cost ? box : least));
    taken.push(best);
    boxes.set(tip, { ax: (best.left + best.right) / 2 - x, ay: (best.top + best.bottom) / 2 - y });
  }
  return boxes;
}

function solidArrows({ x, y, z, text, color }) {
  const path = (ends) => ends.flatMap((end) => [0, end, null]);
  const labels = text.flatMap((label) => ["", label, ""]);
  const look = { mode: "lines+text", line: { color, width: 3 }, showlegend: false, hoverinfo: "skip" };
  return { type: "scatter3d", x: path(x), y: path(y), z: path(z), text: labels, ...look };
}

/** Traces, annotations and ranges for sets of arrows. The axes hold the traces `beside` too, unless `zoomed`. */
export function arrowParts(sets, beside, size, zoomed) {
  if (!sets.length || sets[0].z) return { data: sets.map(solidArrows), annotations: [] };
  const tips = sets.flatMap(({ x, y, text, color }) =>
    text.map((label, at) => ({ x: x[at], y: y[at], text: label, color })),
  );
  const [across, up] = ["x", "y"].map((axis) =>
    extent([0, ...tips.map((tip) => tip[axis]), ...beside.flatMap((trace) => known(trace[axis]))]),
  );
  const room = MOST_FOR_LABELS * (across[1] - across[0]);
  const reach = tips.flatMap(({ x }) => [x - room, x + room]);
  const ends = [[smallest([across[0], ...reach]), largest([across[1], ...reach])], up];
  const { x, y, place } = equalAxes(zoomed ?? ends, size);
  // A tip without a colour is a point, which has a label and no arrow.
  const heads = tips
    .filter(({ color }) => color)
    .map(({ x, y, color }) => ({
      ...{ x, y, ax: 0, ay: 0, axref: "x", ayref: "y" },
      ...{ text: "", arrowhead: 2, arrowwidth: 1.3, arrowcolor: color },
    }));
  const labels = [...labelBoxes(tips, place, size)].map(([tip, shift]) => ({
    ...{ x: tip.x, y: tip.y, ...shift, text: tip.text, font: { color: "@ink" }, bgcolor: "@veil" },
    ...{ borderpad: 0, borderwidth: 0, arrowhead: 0, arrowwidth: 0.8, arrowcolor: "@muted" },
  }));
  return { data: [], annotations: [...heads, ...labels], ranges: { xaxis: x, yaxis: y } };
}
