// Bringing a page's figures and tables to life.

import { Chart } from "../base/chart.js";
import { hintAtOverflow } from "../base/overflow.js";
import { loadPlotly, page } from "../base/store.js";
import { enliven } from "../base/tables.js";

/** `panels` fills each kind of figure that has controls of its own. */
export function mount(panels, part) {
  for (const frame of part.querySelectorAll(".scrolls")) hintAtOverflow(frame);
  for (const figure of part.querySelectorAll("figure[data-name]")) {
    const holder = figure.querySelector(".holder");
    const { name, panel } = figure.dataset;
    holder.style.minHeight = "";
    if (panel) panels[panel](figure, holder);
    else new Chart(figure, holder, () => page.charts[name]);
  }
  for (const holder of part.querySelectorAll(".grid")) enliven(holder);
}

/** For a page that holds all its figures from the start. */
export async function mountPage(panels) {
  await loadPlotly();
  mount(panels, document);
  document.body.dataset.ready = "";
}

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
