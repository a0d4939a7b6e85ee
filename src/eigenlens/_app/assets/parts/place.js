// The reader's place: the controls of each figure, the picked and selected rows, and how far down the page is.

import { chartIn } from "../../../_report/assets/base/chart.js";
import { everyRow, keyOf, score } from "../../../_report/assets/base/rows.js";
import { change, page, say, state } from "../../../_report/assets/base/store.js";

const FIELDS = ".holder :is(select, input, button[aria-pressed])";
let restoring = false;

const fieldName = (field) => field.getAttribute("aria-label") ?? field.textContent;
// A component's share, which follows its name, changes with each fit.
const withoutShare = (text) => text.replace(/^(PC\d+).*/, "$1");

function fieldValue(field) {
  if (field.matches("select")) return withoutShare(field.selectedOptions[0]?.text ?? "");
  return field.matches("input") ? field.value : field.getAttribute("aria-pressed");
}

function setField(field, value) {
  if (field.matches("button")) return field.click();
  if (field.matches("input")) field.value = value;
  else {
    const option = [...field.options].find(({ text, disabled }) => !disabled && withoutShare(text) === value);
    if (!option) return;
    option.selected = true;
  }
  field.dispatchEvent(new Event(field.matches("select") ? "change" : "input"));
}

/** Only what the reader has changed is kept, so that the rest follows the new fit. */
export function watchControls(holder, touched) {
  // It is read on the way down, since a button may be replaced by its own click.
  function note({ target, type }) {
    const [field, figure] = [target.closest(FIELDS), target.closest("figure[id]")];
    if (restoring || !field || field.matches("button") !== (type === "click")) return;
    // The selection is kept by its rows, and a scene should not start by itself.
    if (fieldName(field) === say("select") || figure.dataset.panel === "scenes") return;
    touched(figure.id, fieldName(field), type === "click" ? String(fieldValue(field) !== "true") : fieldValue(field));
  }
  for (const kind of ["change", "input", "click"]) holder.addEventListener(kind, note, true);
  holder.addEventListener("toggle", ({ target }) => target.id && touched(target.id, "open", target.open), true);
}

export function restoreControls(part, kept) {
  restoring = true;
  for (const holder of part.querySelectorAll("figure[id], details[id]")) {
    for (const [name, value] of Object.entries(kept[holder.id] ?? {})) {
      const field = [...holder.querySelectorAll(FIELDS)].find((each) => fieldName(each) === name);
      if (holder.matches("details")) holder.open = value;
      else if (field && fieldValue(field) !== value) setField(field, value);
    }
  }
  restoring = false;
}

/** By their labels, which outlast a refit. */
export const markedRows = () => ({
  picked: state.picked === null ? null : keyOf(state.picked),
  selected: state.selected.map(keyOf),
});

export function restoreRows({ picked = null, selected = [] }) {
  const [rows, keys] = [page.rows ? everyRow() : [], new Set(selected)];
  change({
    picked: rows.find((row) => keyOf(row) === picked) ?? null,
    selected: rows.filter((row) => keys.has(keyOf(row))),
  });
}

/** Unless the new rows lie elsewhere. */
export function restoreZoom(holder, view) {
  const chart = chartIn(holder);
  const [x, y] = ["x", "y"].map((axis) => Number(chart?.describe().data[0][axis]?.slice?.("score".length)));
  const within = (value, ends) => Math.min(...ends) < value && value < Math.max(...ends);
  const shown = (row) => within(score(x, row), view.xaxis) && within(score(y, row), view.yaxis);
  if (view?.camera || (view?.xaxis && page.rows && everyRow().some(shown))) chart.view = view;
}

/** The first figure or section in view, and how far down the window it is. */
export function scrollMark() {
  const parts = [...document.querySelectorAll("#results :is(section, .card)[id]")];
  const first = scrollY > 0 && parts.find((part) => part.getBoundingClientRect().top >= 0 && part.offsetParent);
  return first && first.getBoundingClientRect().top < innerHeight
    ? { id: first.id, top: first.getBoundingClientRect().top }
    : null;
}

export function restoreScroll(mark) {
  const part = mark && document.getElementById(mark.id);
  if (part?.offsetParent) scrollBy(0, part.getBoundingClientRect().top - mark.top);
}
