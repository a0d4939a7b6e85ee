// Finding a row by its label.

import { aside, element } from "../base/dom.js";
import { describeRow, everyRow, isSample } from "../base/rows.js";
import { page, say } from "../base/store.js";
import { rowButton } from "../base/tables.js";

const MOST_MATCHES = 8;
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\p{M}\s_]/gu, "")
    .toLowerCase();

export function searchBox() {
  const input = element("input", {
    type: "search",
    placeholder: say("find"),
    "aria-label": say("find"),
    autocomplete: "off",
  });
  const results = element("div", { class: "results", "aria-live": "polite", hidden: "" });
  const form = element("form", { role: "search" }, input, results);
  let [rows, labels] = [null, null];
  input.addEventListener("input", () => {
    if (rows !== page.rows) [rows, labels] = [page.rows, page.rows.labels.map(folded)];
    const wanted = folded(input.value);
    const matches = everyRow().filter((row) => labels[row].includes(wanted));
    const exactFirst = matches
      .toSorted((a, b) => (labels[b] === wanted) - (labels[a] === wanted))
      .slice(0, MOST_MATCHES);
    const remarks = [
      !matches.length && say("noMatch"),
      matches.length > MOST_MATCHES && say("matches", { shown: MOST_MATCHES, total: matches.length }),
      isSample() && say("searched", { shown: labels.length, total: page.rows.total }),
    ];
    results.replaceChildren(
      ...exactFirst.map((row) => rowButton(row, describeRow(row))),
      ...remarks.filter(Boolean).map(aside),
    );
    results.hidden = !wanted;
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (input.value) results.querySelector("button")?.click();
  });
  form.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") {
      Object.assign(input, { value: "" }).focus();
      results.hidden = true;
    }
    const stops = [input, ...results.querySelectorAll("button")];
    stops[stops.indexOf(document.activeElement) + { ArrowDown: 1, ArrowUp: -1 }[key]]?.focus();
  });
  addEventListener("click", ({ target }) => {
    if (target === input) return;
    results.hidden = true;
  });
  return form;
}
