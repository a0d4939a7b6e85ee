// Tables and charts as files.

import { button, element } from "./dom.js";
import { channel, everyRow } from "./rows.js";
import { page, say } from "./store.js";

// A spreadsheet would run text that starts like this.
const FORMULA = /^\s*[=+\-@]/;

function csvCell(cell) {
  if (typeof cell !== "string") return cell === null || Number.isNaN(cell) ? "" : (cell ?? "");
  const text = FORMULA.test(cell) && !Number.isFinite(Number(cell)) ? `'${cell}` : cell;
  return /[",\n\r;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The byte-order mark makes Excel read it as UTF-8. */
export function saveCsv(name, rows) {
  const text = `\ufeff${rows.map((cells) => cells.map(csvCell).join(",")).join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function saveButton(format, title, save) {
  return button(format, save, { "aria-label": say("save", { name: title, format }) });
}

function matrixRows({ z, rowNames, columnNames, name }) {
  const header = z[0].map((_, column) => columnNames[column]?.split("\n")[0] ?? column + 1);
  return [[name ?? "", ...header], ...z.map((cells, row) => [rowNames[row] ?? row + 1, ...cells])];
}

function pointRows(trace, axes, spec) {
  const series = trace.name ?? "";
  if (trace.type === "rows") {
    const values = axes.map((axis) => channel(trace[axis]));
    return (trace.only ?? everyRow()).map((row) => [series, page.rows.labels[row], ...values.map((all) => all[row])]);
  }
  const values = axes.map((axis) => trace[axis] ?? spec.curveX);
  const label = (at) => (trace.type === "curve" ? page.rows.labels[trace.row] : (trace.hovertext ?? trace.text)?.[at]);
  return trace.y.map((_, at) => [series, label(at), ...values.map((all) => all[at])]);
}

/** The numbers that a chart draws: its matrices, or a line for each point. */
export function chartRows(spec) {
  if (spec.data[0].type === "heatmap") return spec.data.flatMap(matrixRows);
  const axes = spec.layout.scene ? ["x", "y", "z"] : ["x", "y"];
  const titles = axes.map((axis) => (spec.layout.scene ?? spec.layout)[`${axis}axis`]?.title?.text || axis);
  return [[say("series"), say("label"), ...titles], ...spec.data.flatMap((trace) => pointRows(trace, axes, spec))];
}
