// Zooming and moving a chart by buttons, keys and fingers. Plotly itself handles the mouse.

import { button } from "./dom.js";
import { say } from "./store.js";

const STEP = 1.6;
// Of the visible span; and in 3-D, in radians.
const [SHIFT, TURN] = [0.2, 0.25];
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

// Plotly gives the ends of a calendar axis as text without a zone.
const toNumber = (end) =>
  typeof end === "string" ? Date.parse(`${end.replace(" ", "T")}${end.length > 10 ? "" : "T00:00"}Z`) : end;
const toEnd = (number, like) => (typeof like === "string" ? new Date(number).toISOString().slice(0, -1) : number);

function turnedCamera(chart, factor, [across, up]) {
  const { x, y, z } = chart.plot.layout.scene.camera.eye;
  const [cos, sin] = [Math.cos(across * TURN), Math.sin(across * TURN)];
  const eye = { x: (x * cos - y * sin) / factor, y: (x * sin + y * cos) / factor, z: z / factor + up * TURN };
  return { "scene.camera.eye": eye };
}

/** Magnifies by `factor` about the middle, and moves by `shifts`, in spans of each axis as it was. */
function move(chart, factor, shifts = [0, 0]) {
  if (chart.spec.layout.scene) return Plotly.relayout(chart.plot, turnedCamera(chart, factor, shifts.map(Math.sign)));
  const update = {};
  for (const [at, name] of [...chart.spec.zoom].entries()) {
    const ends = chart.plot.layout[`${name}axis`].range;
    const [low, high] = ends.map(toNumber);
    const [middle, half] = [(low + high) / 2 + shifts[at] * (high - low), (high - low) / 2 / factor];
    update[`${name}axis.range`] = [toEnd(middle - half, ends[0]), toEnd(middle + half, ends[0])];
  }
  return Plotly.relayout(chart.plot, update);
}

export function zoomButtons(chart) {
  return [
    button("+", () => move(chart, STEP), { "aria-label": say("zoomIn") }),
    button("−", () => move(chart, 1 / STEP), { "aria-label": say("zoomOut") }),
    button("↺", () => chart.resetZoom(), { "aria-label": say("resetZoom") }),
  ];
}

export function zoomByKeys(chart) {
  chart.plot.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "+" || event.key === "=") move(chart, STEP);
    else if (event.key === "-") move(chart, 1 / STEP);
    else if (event.key === "0") chart.resetZoom();
    else if (event.key in MOVES)
      move(
        chart,
        1,
        MOVES[event.key].map((way) => way * SHIFT),
      );
    else return;
    event.preventDefault();
  });
}

/** Two fingers zoom and move a chart. One finger is left to scroll the page, or to draw a lasso. */
export function zoomByPinch(chart) {
  let last = null;
  // The fingers' middle, in spans from the middle of the axes, and how far apart they are.
  const grip = ({ touches: [a, b] }) => {
    const { left, bottom, width, height } = chart.plot.querySelector(".nsewdrag").getBoundingClientRect();
    const middle = [((a.clientX + b.clientX) / 2 - left) / width, (bottom - (a.clientY + b.clientY) / 2) / height];
    return { place: middle.map((part) => part - 0.5), apart: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) };
  };
  const touched = (event) => {
    if (event.type === "touchstart") chart.pinched = event.touches.length > 1;
    if (event.touches.length !== 2 || chart.spec.layout.scene) return;
    event.preventDefault();
    event.stopPropagation();
    const now = grip(event);
    if (event.type === "touchmove" && last?.apart && now.apart) {
      // What lay under the fingers stays under them.
      const factor = now.apart / last.apart;
      move(
        chart,
        factor,
        last.place.map((part, at) => part - now.place[at] / factor),
      );
    }
    last = now;
  };
  for (const type of ["touchstart", "touchmove"])
    chart.plot.addEventListener(type, touched, { capture: true, passive: false });
  chart.plot.addEventListener("pointerdown", ({ pointerType }) => {
    if (pointerType === "mouse") chart.pinched = false;
  });
}
