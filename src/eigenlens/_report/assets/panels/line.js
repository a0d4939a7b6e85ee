// A line through twenty points, which the reader drags to trade variance against error.

import { Chart } from "../base/chart.js";
import { button, controls, element, slider } from "../base/dom.js";
import { range, shown } from "../base/numbers.js";
import { page, say } from "../base/store.js";
import { graphSpec, squareAxis } from "./frames.js";
import { readoutLines, swatches } from "./scenes.js";

const FIRST_DEGREES = 60;
const SLIP = 6; // pixels
const sum = (values) => values.reduce((total, value) => total + value, 0);

function measured(degrees) {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  const { points } = page.line;
  const scores = points.map(([x, y]) => x * cos + y * sin);
  const errors = points.map(([x, y]) => Math.abs(y * cos - x * sin));
  const [variance, squares] = [
    sum(scores.map((score) => score ** 2)) / (points.length - 1),
    sum(errors.map((error) => error ** 2)),
  ];
  return {
    direction: [cos, sin],
    scores,
    errors,
    variance,
    squares,
    error: squares / (points.length - 1),
    distances: sum(errors),
  };
}

function lineSpec(degrees) {
  const { points, reach, tick } = page.line;
  const { direction, scores, errors } = measured(degrees);
  const trace = (along, look) => ({ x: along(0), y: along(1), hoverinfo: "skip", ...look });
  const data = [
    trace((axis) => points.flatMap((point, at) => [point[axis], scores[at] * direction[axis], null]), {
      mode: "lines",
      line: { color: "@1", width: 1 },
    }),
    trace((axis) => [-2, 2].map((end) => end * reach * direction[axis]), {
      mode: "lines",
      line: { color: "@ink", width: 3 },
    }),
    trace((axis) => scores.map((score) => score * direction[axis]), {
      mode: "markers",
      marker: { color: "@2", size: 6 },
    }),
    trace((axis) => points.map((point) => point[axis]), { mode: "markers", marker: { color: "@0", size: 8 } }),
  ];
  const [xaxis, yaxis] = ["x", "y"].map((title) => squareAxis(title, reach, tick, true));
  const columns = [
    ...["x", "y"].map((name, axis) => [name, points.map((point) => point[axis])]),
    [say("onLine"), scores],
    [say("error"), errors],
  ];
  const [layout, notes] = [
    { xaxis, yaxis: { ...yaxis, scaleanchor: "x" } },
    [`${say("angle")}: ${shown(degrees, 1)}.`],
  ];
  return { data, layout, height: 470, square: true, table: { columns }, notes };
}

/** Calls `turn` with the angle of the pointer about the middle of the plot, while it is pressed. A finger may be scrolling. */
function onDrag(plot, turn) {
  const follow = ({ clientX, clientY }) => {
    const { x, y, width, height } = plot.querySelector(".nsewdrag").getBoundingClientRect();
    turn(((Math.atan2(y + height / 2 - clientY, clientX - x - width / 2) * 180) / Math.PI + 180) % 180);
  };
  plot.classList.add("drags");
  let start = null;
  plot.addEventListener("pointerdown", (event) => {
    plot.setPointerCapture(event.pointerId);
    start = event.pointerType === "touch" ? event : null;
    if (!start) follow(event);
  });
  plot.addEventListener("pointermove", (event) => {
    const across = start && Math.abs(event.clientX - start.clientX);
    if (across > Math.max(SLIP, Math.abs(event.clientY - start?.clientY))) start = null;
    if (!start && plot.hasPointerCapture(event.pointerId)) follow(event);
  });
  // The browser cancels the pointer once it scrolls, so this is a tap.
  plot.addEventListener("pointerup", (event) => start && follow(event));
}

export function linePanel(figure, holder) {
  const { stops } = page.line;
  const x = range(91).map((at) => 2 * at);
  const curves = [
    [say("variance"), x.map((at) => measured(at).variance), 2],
    [say("squaredError"), x.map((at) => measured(at).error), 1],
  ];
  const graph = { x, curves, title: say("angle"), marks: [stops[0], stops[2]] };
  const [picture, graphHolder, numbers] = [element("div"), element("div"), element("dl", { class: "readout" })];
  let degrees = FIRST_DEGREES;

  function turn(to) {
    degrees = to;
    angle.lastChild.value = to;
    const { variance, error, squares, distances } = measured(to);
    const figures = {
      angle: to,
      variance,
      squaredError: error,
      bothTogether: variance + error,
      squareSum: squares,
      distanceSum: distances,
    };
    numbers.replaceChildren(
      ...readoutLines(Object.entries(figures).map(([key, value]) => [say(key), shown(value, 1)])),
    );
    for (const each of charts) each.refresh();
  }

  const angle = slider(say("angle"), 0, 180, degrees, turn);
  angle.lastChild.step = 0.1;
  const key = controls(...swatches(curves.map(([name, , tone]) => [name, tone])));
  const stage = element("div", { class: "stage" }, picture, element("div", {}, numbers, graphHolder, key));
  holder.append(controls(angle, ...stops.map(([name, at]) => button(name, () => turn(at)))), stage);
  const charts = [
    new Chart(figure, picture, () => lineSpec(degrees)),
    new Chart(null, graphHolder, () => graphSpec(graph, degrees)),
  ];
  onDrag(charts[0].plot, turn);
  turn(degrees);
}
