// Our own kinds of trace, turned into Plotly's: rows, a row as a curve, and named cells.

import { arrowParts } from "./arrows.js";
import { channel, describeRow, everyRow } from "./rows.js";
import { page, state } from "./store.js";

// More points than this are drawn by WebGL, and smaller.
const MANY_POINTS = 2500;
const SOLID_SYMBOLS = ["circle", "square", "diamond", "cross", "x"];

let webGL;
export function hasWebGL() {
  webGL ??= Boolean(document.createElement("canvas").getContext("webgl"));
  return webGL;
}

export const showsRows = (spec) => spec.data.some(({ type }) => type === "rows" || type === "curve");

function placed(trace, rows) {
  const axes = ["x", "y", "z"].filter((axis) => trace[axis]);
  const coordinates = axes.map((axis) => {
    const values = channel(trace[axis]);
    return [axis, rows.map((row) => values[row])];
  });
  return { ...Object.fromEntries(coordinates), customdata: rows, hovertext: rows.map(describeRow) };
}

function hoverTemplate(trace) {
  const numbers = ["x", "y", "z"].filter((axis) => trace[axis] && trace[axis] !== "along");
  return `%{hovertext}<br>${numbers.map((axis) => `%{${axis}:.5~g}`).join(", ")}<extra></extra>`;
}

function scatterType(trace, flat) {
  if (trace.z) return "scatter3d";
  return !flat && trace.mode !== "lines" && page.rows.labels.length > MANY_POINTS && hasWebGL()
    ? "scattergl"
    : "scatter";
}

function rowTrace({ only, shade, ...trace }, flat) {
  // A point that is placed by its cells has none that are estimated.
  const incomplete = new Set(/^(score|t2)/.test(trace.x) ? page.rows.incomplete : []);
  // A legend copies the first point, which therefore must not be hollow.
  const rows = (only ?? everyRow()).toSorted((a, b) => incomplete.has(a) - incomplete.has(b));
  const made = { mode: "markers", ...trace, ...placed(trace, rows), hovertemplate: hoverTemplate(trace) };
  if (trace.mode === "lines") return { ...made, type: "scatter", line: { width: 1.2, ...trace.line } };
  const size = trace.z || page.rows.labels.length > MANY_POINTS ? 4 : page.rows.labels.length > 30 ? 7 : 11;
  const marker = { size, opacity: 0.85, symbol: "circle", ...trace.marker };
  if (shade) marker.color = rows.map((row) => shade[row]);
  if (trace.z && !SOLID_SYMBOLS.includes(marker.symbol)) marker.symbol = "circle";
  if (incomplete.size && !(trace.z && ["cross", "x"].includes(marker.symbol))) {
    const { symbol } = marker;
    marker.symbol = rows.map((row) => (incomplete.has(row) ? `${symbol}-open` : symbol));
    // WebGL draws a hollow symbol by its outline alone, in the marker's colour, and needs a width for it.
    marker.line = { width: 1, color: "rgba(0, 0, 0, 0)" };
  }
  return { ...made, type: scatterType(trace, flat), marker };
}

/** Rings around the selected rows, and a larger one with a name around the picked row. */
function highlights(trace, flat) {
  const ring = (rows, size, width) => ({
    ...placed(trace, rows),
    type: scatterType(trace, flat),
    yaxis: trace.yaxis,
    mode: "markers",
    marker: { symbol: "circle-open", size, color: "@ink", line: { width } },
    showlegend: false,
    hoverinfo: "skip",
  });
  const rings = state.selected.length ? [{ ...ring(state.selected, trace.z ? 7 : 12, 1), meta: "selected" }] : [];
  if (state.picked === null) return rings;
  return [...rings, { ...ring([state.picked], trace.z ? 12 : 20, 2.5), meta: "picked" }];
}

function curveTrace({ row, ...trace }, x) {
  const picked = row === state.picked || state.selected.includes(row);
  const look = picked ? { line: { color: "@ink", width: 2.5 }, opacity: 1, zorder: 1 } : {};
  const hover = { text: describeRow(row), hovertemplate: "%{text}<br>%{x}, %{y:.4~g}<extra></extra>" };
  return { ...trace, ...look, ...hover, type: "scatter", mode: "lines", x, customdata: x.map(() => row) };
}

function cellTrace({ rowNames, columnNames, ...trace }) {
  const names = (row, column) => [rowNames[row], columnNames[column]?.replace("\n", ", ")].filter(Boolean).join(" · ");
  const hovertext = trace.z.map((cells, row) => cells.map((_, column) => names(row, column)));
  return { ...trace, hovertext, hovertemplate: "%{hovertext} %{z:.4~g}<extra></extra>" };
}

/** `flat` keeps to SVG, for saving and printing. `size` is that of the axes, in pixels, and `zoomed` their ranges. */
export function expanded(spec, flat, size, zoomed) {
  const data = [];
  const annotations = [...(spec.layout.annotations ?? [])];
  const panels = new Map();
  for (const trace of spec.data) {
    if (trace.type === "rows") {
      data.push(rowTrace(trace, flat));
      if (!panels.has(trace.yaxis)) panels.set(trace.yaxis, trace);
    } else if (trace.type === "curve") data.push(curveTrace(trace, spec.curveX));
    else if (trace.type === "heatmap") data.push(cellTrace(trace));
    else if (trace.type !== "arrows") data.push(trace);
  }
  const held = (spec.holds ?? []).map(([x, y]) => ({ x: [x], y: [y] }));
  const sets = spec.data.filter(({ type }) => type === "arrows");
  const arrows = arrowParts(sets, [...data, ...held], size, zoomed);
  const axes = Object.entries(arrows.ranges ?? {}).map(([name, range]) => [name, { ...spec.layout[name], range }]);
  const rings = [...panels.values()].flatMap((trace) => highlights(trace, flat));
  return {
    data: [...data, ...arrows.data, ...rings],
    layout: { ...spec.layout, ...Object.fromEntries(axes), annotations: [...annotations, ...arrows.annotations] },
  };
}
