// Tables as files.

import { button, element } from "./dom.js";
import { largest, range } from "./numbers.js";
import { channel } from "./rows.js";
import { say } from "./store.js";

// A spreadsheet would run text that starts like this.
const FORMULA = /^\s*[=+\-@]/;

export const quotedIfNeeded = (text) => (/[",\n\r\t;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

function csvCell(cell) {
  if (typeof cell !== "string") return cell === null || Number.isNaN(cell) ? "" : (cell ?? "");
  return quotedIfNeeded(FORMULA.test(cell) && !Number.isFinite(Number(cell)) ? `'${cell}` : cell);
}

/** The byte-order mark makes Excel read it as UTF-8. */
export function saveLines(name, lines, type) {
  const href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Each column is a heading, and its cells or the name of a channel. The notes share the first cell of a last one. */
export function saveTable(name, { columns, notes }, otherNotes = []) {
  const said = (notes ?? otherNotes).filter(Boolean).join(" ");
  const all = [...columns, ...(said ? [[say("notes"), [said]]] : [])].map(([head, cells]) => [head, ...channel(cells)]);
  const lines = range(largest(all.map(({ length }) => length))).map((row) => all.map((cells) => csvCell(cells[row])));
  saveLines(`${name}.csv`, lines, "text/csv");
}

export function saveButton(format, title, save) {
  return button(format, save, { "aria-label": say("save", { name: title, format }) });
}
