// Questions put to the page's rows.

import { range } from "./numbers.js";
import { page } from "./store.js";

export const everyRow = () => range(page.rows.labels.length);
export const isSample = () => page.rows.labels.length < page.rows.total;
/** What `drop_rows` takes for a row. */
export const keyOf = (row) => page.rows.keys[row] ?? page.rows.labels[row];
export const score = (k, row) => page.rows.channels[`score${k}`][row];

const channelsOf = new WeakMap();

/** A channel by its name, with null for each estimated cell. Values that are no name pass through. */
export function channel(name) {
  if (typeof name !== "string") return name;
  if (name === "label") return page.rows.labels;
  const measuredChannels = channelsOf.get(page.rows) ?? channelsOf.set(page.rows, new Map()).get(page.rows);
  if (!measuredChannels.has(name)) {
    const values = [...page.rows.channels[name]];
    const column = name.match(/^(?:value|cell)(\d+)$/)?.[1];
    for (const row of column === undefined ? [] : page.rows.columns.estimated[column]) values[row] = null;
    measuredChannels.set(name, values);
  }
  return measuredChannels.get(name);
}

/** A cell as its row's first `count` components give it. */
export function rebuiltCell(column, row, count) {
  const { means, backward } = page.rows.columns;
  let value = means[column];
  for (let k = 0; k < count; k++) value += score(k, row) * backward[column][k];
  return value;
}

const INVERSES = { log: Math.exp, log2: (x) => 2 ** x, log10: (x) => 10 ** x, sqrt: (x) => Math.max(x, 0) ** 2 };

/** The channel of a column as the file has it, if its logs and roots can be undone, and otherwise as it is analysed. */
export const cellsOf = (column) => (`cell${column}` in page.rows.channels ? `cell${column}` : `value${column}`);

/** An analysed value in the units of `cellsOf`. */
export function inDataUnits(column, value) {
  return page.rows.columns.undo[column].reduce((done, [name, offset]) => INVERSES[name](done) - offset, value);
}

export function describeRow(row) {
  const groups = page.rows.groupings.slice(0, 2).map(({ labels, member }) => labels[member[row]]);
  return [page.rows.labels[row], ...groups].join(" · ");
}
