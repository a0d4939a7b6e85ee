// Arrows from the origin, with labels that keep clear of each other.

import { known, largest, smallest } from "./numbers.js";

const LINE_HEIGHT = 15;
// In pixels: the axes' titles and ticks, a letter, and the gap between a tip and its label.
const [FRAME, LETTER, GAP] = [60, 6.8, 8];
// Plotly pads the range of an axis that it sets itself.
const LEFT_BY_PADDING = 0.87;
const CROWD = 4 * LINE_HEIGHT;
const ROOM_FOR_LABELS = 1.4;

function spans(values) {
  return largest(values) - smallest(values) || 1;
}

/** How far out, in pixels, a label starts. That of a point clears the points around it, which it would hide. */
function start(tip, others, pixels) {
  const near = tip.color ? [tip] : others.filter(({ y }) => Math.abs(y - tip.y) * pixels < CROWD);
  return largest(near.map(({ x }) => Math.abs(x) * pixels));
}

/** How far, in pixels, each label moves out and down from its tip. Those that would meet are spread in order. */
function shifts(tips, pixels) {
  const moved = new Map();
  for (const side of [1, -1]) {
    const own = tips.filter(({ x }) => (x >= 0 ? 1 : -1) === side).sort((a, b) => b.y - a.y);
    const placed = [];
    for (const tip of own) {
      const left = start(tip, own, pixels);
      const box = { left, right: left + GAP + LETTER * tip.text.length, top: -tip.y * pixels };
      const above = placed.filter((other) => other.left < box.right && box.left < other.right);
      box.top = largest([box.top, ...above.map(({ top }) => top + LINE_HEIGHT)]);
      placed.push(box);
      moved.set(tip, { ax: side * (left + GAP) - tip.x * pixels, ay: box.top + tip.y * pixels });
    }
    // A long column of labels is centred on its points, so that it stays within the chart.
    const lift = own.some(({ color }) => color) ? 0 : largest([0, ...own.map((tip) => moved.get(tip).ay)]) / 2;
    for (const tip of own) moved.get(tip).ay -= lift;
  }
  return moved;
}

function solidArrows({ x, y, z, text, color }) {
  const path = (ends) => ends.flatMap((end) => [0, end, null]);
  const labels = text.flatMap((label) => ["", label, ""]);
  const look = { mode: "lines+text", line: { color, width: 3 }, showlegend: false, hoverinfo: "skip" };
  return { type: "scatter3d", x: path(x), y: path(y), z: path(z), text: labels, ...look };
}

/** Traces and annotations for sets of arrows, which share their axes with the traces `beside`. */
export function arrowParts(sets, beside, [width, height]) {
  if (!sets.length || sets[0].z) return { data: sets.map(solidArrows), annotations: [] };
  const tips = sets.flatMap(({ x, y, text, color }) =>
    text.map((label, at) => ({ x: x[at], y: y[at], text: label, color })),
  );
  const reach = (axis) => [
    0,
    ...tips.map((tip) => ROOM_FOR_LABELS * tip[axis]),
    ...beside.flatMap((trace) => known(trace[axis])),
  ];
  const [across, up] = beside.length
    ? [reach("x"), reach("y")]
    : [
        [-1.35, 1.35],
        [-1.15, 1.15],
      ];
  const unpadded = Math.min((width - FRAME) / spans(across), (height - FRAME) / spans(up));
  const moved = shifts(tips, unpadded * (beside.length ? LEFT_BY_PADDING : 1));
  // A tip without a colour is a point, which has a label and no arrow.
  const heads = tips
    .filter(({ color }) => color)
    .map(({ x, y, color }) => ({
      ...{ x, y, ax: 0, ay: 0, axref: "x", ayref: "y" },
      ...{ text: "", arrowhead: 2, arrowwidth: 1.3, arrowcolor: color },
    }));
  const labels = tips.map((tip) => ({
    ...{ x: tip.x, y: tip.y, ...moved.get(tip), xanchor: tip.x >= 0 ? "left" : "right" },
    ...{ text: tip.text, font: { color: "@ink" }, borderpad: 0, arrowhead: 0, arrowwidth: 0.5, arrowcolor: "@grey" },
  }));
  // Annotations take no room on the axes, so unseen points beyond the tips do.
  const room = { x: tips.map(({ x }) => ROOM_FOR_LABELS * x), y: tips.map(({ y }) => ROOM_FOR_LABELS * y) };
  const unseen = { ...room, mode: "markers", opacity: 0, showlegend: false, hoverinfo: "skip" };
  return { data: [unseen], annotations: [...heads, ...labels] };
}
