// The card of the picked row: its values, its reconstruction, why it is an outlier, and its neighbours.

import { aside, button, controls, element, status } from "../base/dom.js";
import { highest, inFull, range, shown, signed } from "../base/numbers.js";
import { cellsOf, channel, everyRow, inDataUnits, isSample, rebuiltCell, score } from "../base/rows.js";
import { change, page, say, state } from "../base/store.js";
import { numberTable, rowButton } from "../base/tables.js";
import { rebuiltPictures, rowPicture } from "./pictures.js";

const [CARD_COLUMNS, NEIGHBOURS, CARD_SCORES] = [60, 5, 4];

function valueTable(row) {
  const { columns, components, channels } = page.rows;
  const value = (column) => channels[`value${column}`][row];
  const distance = (column) =>
    columns.spreads[column] ? (value(column) - columns.means[column]) / columns.spreads[column] : Number.NaN;
  const every = range(columns.names.length);
  if (!every.length) return [];
  const listed =
    every.length > CARD_COLUMNS ? highest(every, CARD_COLUMNS, (column) => Math.abs(distance(column)) || 0) : every;
  const lines = listed.map((column) => {
    const [spread, own, estimated] = [
      columns.spreads[column],
      cellsOf(column),
      channel(`value${column}`)[row] === null,
    ];
    const [cell, rebuilt] = [channels[own][row], inDataUnits(column, rebuiltCell(column, row, components.kept))];
    const name = estimated ? say("estimated", { column: columns.wholeNames[column] }) : columns.wholeNames[column];
    const apart = [Number.isNaN(distance(column)) ? "" : signed(distance(column)), distance(column)];
    // The spread of logs says nothing of how many digits a cell needs.
    const unit = columns.undo[column].length ? 0 : spread;
    return [
      name,
      [estimated ? shown(cell, unit || cell) : inFull(cell), cell],
      apart,
      [shown(rebuilt, unit || rebuilt), rebuilt],
    ];
  });
  const counts = { shown: listed.length, held: every.length, total: columns.total };
  const cut =
    listed.length < every.length
      ? say("farthestColumns", counts)
      : every.length < columns.total
        ? say("heldColumns", counts)
        : "";
  const header = ["column", columns.prepared ? "prepared" : "value", "distance", "rebuilt"].map((key) => say(key));
  const expected = row in page.rows.reasons && say("expected");
  const remarks = [say("rebuiltFrom", { count: components.kept }), expected, page.remarks.cells, cut];
  return [numberTable("row", page.rows.labels[row], header, lines, remarks)];
}

function picturePair(row) {
  const line = status();
  const { canvases, control } = rebuiltPictures([row], (count) => {
    line.textContent = `${say("rebuiltFrom", { count })} ${say("kept", { count: page.rows.components.kept })}`;
  });
  return [element("div", { class: "pair" }, rowPicture(row), ...canvases), controls(control), line];
}

function neighbours(row) {
  const kept = range(page.rows.components.kept);
  const closeness = (other) => -kept.reduce((sum, k) => sum + (score(k, other) - score(k, row)) ** 2, 0);
  const nearest = highest(
    everyRow().filter((other) => other !== row),
    NEIGHBOURS,
    closeness,
  );
  const links = nearest.map((other) => {
    const link = rowButton(other, page.rows.labels[other]);
    if (page.pictures) link.prepend(rowPicture(other));
    return element("li", {}, link);
  });
  return [
    element("h3", {}, say("neighbours")),
    element("ol", { class: "neighbours" }, ...links),
    isSample() && aside(say("sampledNeighbours")),
  ];
}

export function rowCard(row) {
  const { labels, groupings, extras, kinds, reasons, components } = page.rows;
  const facts = [
    ...groupings.map(({ name, labels: levels, member }) => `${name}: ${levels[member[row]]}`),
    ...extras.map((name, at) => `${name}: ${channel(`extra${at}`)[row] ?? say("unknown")}`),
    ...range(Math.min(components.kept, CARD_SCORES)).map(
      (k) => `PC${k + 1}: ${shown(score(k, row), components.deviations[k])}`,
    ),
  ];
  const verdict = row in reasons ? say("outlier", { kind: kinds[row], reason: reasons[row] }) : say("ordinary");
  const others = state.selected.filter((other) => other !== row);
  const isSelected = others.length < state.selected.length;
  const selecting = button(
    say(isSelected ? "remove" : "add"),
    () => change({ selected: isSelected ? others : [...others, row] }),
    { id: "selecting" },
  );
  const closing = button("×", () => change({ picked: null }), { "aria-label": say("close") });
  return [
    element("div", { class: "head" }, element("h2", { "aria-live": "polite" }, labels[row]), closing),
    aside(facts.join(" · ")),
    element("p", { class: row in reasons ? "flagged" : "" }, verdict),
    ...(page.pictures ? picturePair(row) : valueTable(row)),
    ...neighbours(row),
    controls(selecting),
  ];
}
