// The report: its panels, its search, and the side panel for a picked row and a selection.

import { change, onChange, page, state } from "../base/store.js";
import { rowCard } from "../panels/card.js";
import { pairsPanel, rebuiltPanel, seriesPanel } from "../panels/columns.js";
import { mapPanel } from "../panels/map.js";
import { galleryPanel, showPicturesOnHover } from "../panels/pictures.js";
import { scenesPanel } from "../panels/scenes.js";
import { searchBox } from "../panels/search.js";
import { selectionCard } from "../panels/selection.js";
import { mount } from "./figures.js";

const [side, card, selection] = ["side", "row-card", "selection"].map((id) => document.getElementById(id));

// What had the keyboard before it went to the side panel.
let opener = null;

function fill(holder, parts) {
  const focused = holder.contains(document.activeElement) && document.activeElement;
  holder.replaceChildren(...parts.filter(Boolean));
  holder.hidden = !parts.length;
  // The keyboard stays in the card when its contents change, and goes back when it closes.
  if (focused)
    (holder.hidden ? opener : (document.getElementById(focused.id) ?? holder))?.focus({ preventScroll: true });
}

onChange(({ picked, selected }) => {
  fill(card, state.picked === null ? [] : rowCard(state.picked));
  if (selected) fill(selection, selected.length ? selectionCard(selected) : []);
  side.hidden = card.hidden && selection.hidden;
  (picked === undefined ? selection : card).scrollIntoView({ block: "nearest" });
});
addEventListener("rowopen", () => card.focus({ preventScroll: true }));
addEventListener("focusin", ({ target }) => {
  // The list of matches is gone by the time that the card closes.
  if (!side.contains(target)) opener = target.closest("form")?.querySelector("input") ?? target;
});
addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && !target.closest("form")) change(state.picked === null ? { selected: [] } : { picked: null });
});

document.querySelector("nav").prepend(searchBox());
if (page.pictures) showPicturesOnHover();
mount({
  map: mapPanel,
  rebuilt: rebuiltPanel,
  gallery: galleryPanel,
  pairs: pairsPanel,
  scenes: scenesPanel,
  series: seriesPanel,
});
