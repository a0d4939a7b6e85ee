// Exploring the rows: the figures' panels, and the side panel for a picked row and a selection.

import { change, onChange, state } from "../base/store.js";
import { rowCard } from "./card.js";
import { pairsPanel, rebuiltPanel, seriesPanel } from "./columns.js";
import { mapPanel } from "./map.js";
import { galleryPanel, showPicturesOnHover } from "./pictures.js";
import { scenesPanel } from "./scenes.js";
import { selectionCard } from "./selection.js";

export const EXPLORER_PANELS = {
  map: mapPanel,
  rebuilt: rebuiltPanel,
  gallery: galleryPanel,
  pairs: pairsPanel,
  scenes: scenesPanel,
  series: seriesPanel,
};

/** `leavingOut` is as for `selectionCard`. */
export function startExploring(leavingOut) {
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
    if (selected) fill(selection, selected.length ? selectionCard(selected, leavingOut) : []);
    side.hidden = card.hidden && selection.hidden;
    (picked === undefined ? selection : card).scrollIntoView({ block: "nearest" });
  });
  addEventListener("rowopen", () => card.focus({ preventScroll: true }));
  addEventListener("focusin", ({ target }) => {
    // The list of matches is gone by the time that the card closes.
    if (!side.contains(target)) opener = target.closest("form")?.querySelector("input") ?? target;
  });
  addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && !target.closest("form"))
      change(state.picked === null ? { selected: [] } : { picked: null });
  });
  showPicturesOnHover();
}
