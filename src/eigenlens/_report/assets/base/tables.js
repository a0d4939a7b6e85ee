// Sorting and saving any table, and picking a row from one.

import { button, element } from "./dom.js";
import { hintAtOverflow } from "./overflow.js";
import { saveButton, saveTable } from "./saving.js";
import { change, onChange, page, state } from "./store.js";

const naturally = new Intl.Collator(undefined, { numeric: true }).compare;
const cellValue = (cell) => ("value" in cell.dataset ? Number(cell.dataset.value) : cell.textContent.trim());

function sortBy(table, header) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = [...table.tBodies[0].rows].map((row) => [cellValue(row.cells[header.cellIndex]), row]);
  // Empty cells come last either way.
  keyed.sort(
    ([a], [b]) => Number.isNaN(a) - Number.isNaN(b) || sign * (typeof a === "number" ? a - b : naturally(a, b)),
  );
  table.tBodies[0].append(...keyed.map(([, row]) => row));
}

/** `holder` has a table, and a place for its tools. */
export function enliven(holder) {
  const table = holder.querySelector("table");
  for (const header of table.tHead.rows[0].cells)
    header.replaceChildren(button(header.textContent, () => sortBy(table, header)));
  const asShown = () => ({
    columns: [...table.tHead.rows[0].cells].map((header) => [
      cellValue(header),
      [...table.tBodies[0].rows].map(({ cells }) => cellValue(cells[header.cellIndex])),
    ]),
  });
  const { name } = holder.dataset;
  const save = () => saveTable(name, page.tables[name] ?? asShown(), [holder.querySelector(".remark")?.textContent]);
  holder.querySelector(".tools").append(saveButton("CSV", table.getAttribute("aria-label"), save));
  const picks = [...table.querySelectorAll("tr[data-row]")];
  for (const { cells, dataset } of picks)
    cells[0].replaceChildren(rowButton(Number(dataset.row), cells[0].textContent));
  if (!picks.length) return;
  onChange(() => {
    for (const line of picks) line.classList.toggle("picked", Number(line.dataset.row) === state.picked);
  }, table);
}

/** Picks a row, and takes the keyboard to its card. */
export function openRow(row) {
  change({ picked: row });
  dispatchEvent(new CustomEvent("rowopen"));
}

export const rowButton = (row, label) => button(label, () => openRow(row), { class: "link" });

/** Each row is a name, and then pairs of a number's text and its value. */
export function numberTable(name, title, header, rows, remarks) {
  const heads = header.map((text, at) => element("th", { scope: "col", class: at ? "number" : "" }, text));
  const lines = rows.map(([label, ...numbers]) => {
    const cells = numbers.map(([text, value]) => element("td", { class: "number", "data-value": value }, text));
    return element("tr", {}, element("td", {}, label), ...cells);
  });
  const table = element(
    "table",
    { "aria-label": title },
    element("thead", {}, element("tr", {}, ...heads)),
    element("tbody", {}, ...lines),
  );
  const holder = element(
    "div",
    { "data-name": name },
    element("div", { class: "scrolls" }, table),
    element("div", { class: "tools" }),
    element("p", { class: "aside remark" }, remarks.filter(Boolean).join(" ")),
  );
  hintAtOverflow(holder.firstChild);
  enliven(holder);
  return holder;
}
