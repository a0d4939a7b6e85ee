// The selected rows: which columns set them apart, and the command that fits again without them.

import { copyButton } from "../base/copying.js";
import { aside, button, controls, element } from "../base/dom.js";
import { highest, known, mean, shown, signed } from "../base/numbers.js";
import { channel, everyRow, isSample, keyOf } from "../base/rows.js";
import { quotedIfNeeded, saveLines } from "../base/saving.js";
import { change, page, say } from "../base/store.js";
import { numberTable } from "../base/tables.js";

const MOST_DIFFERENCES = 10;
// Windows takes no more than 8,191 characters.
const LONGEST_COMMAND = 8000;

/** Images have no columns worth naming, so their components are compared. */
function compared() {
  const { columns, components } = page.rows;
  if (page.pictures)
    return components.titles.map((name, k) => ({
      name,
      values: channel(`score${k}`),
      spread: components.deviations[k],
    }));
  return columns.wholeNames.map((name, at) => ({ name, values: channel(`value${at}`), spread: columns.spreads[at] }));
}

function differenceTable(selected, others) {
  const found = compared().map(({ name, values, spread }) => {
    const [own, rest] = [selected, others].map((rows) => mean(known(rows.map((row) => values[row]))));
    return { name, own, rest, spread, difference: (own - rest) / spread };
  });
  const defined = found.filter(({ difference }) => Number.isFinite(difference));
  const lines = highest(defined, MOST_DIFFERENCES, ({ difference }) => Math.abs(difference)).map(
    ({ name, own, rest, spread, difference }) => [
      name,
      [shown(own, spread), own],
      [shown(rest, spread), rest],
      [signed(difference), difference],
    ],
  );
  const { names, total } = page.rows.columns;
  const header = [page.pictures ? "component" : "column", "inSelection", "inRest", "difference"].map((key) => say(key));
  const remarks = [
    lines.length < defined.length && say("largest", { shown: lines.length, total: defined.length }),
    !page.pictures && names.length < total && say("heldColumns", { held: names.length, total }),
    isSample() && say("sampledSelection"),
    page.remarks.values,
  ];
  return [element("h3", {}, say("apart")), numberTable("differences", say("apart"), header, lines, remarks)];
}

function shellWord(word) {
  if (page.refit.cmd) return `"${word.replace(/(\\+)(?="|$)/g, "$1$1").replaceAll('"', '""')}"`;
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}

function refitCommand(keys) {
  const { shell, python, dropped } = page.refit;
  if (!shell) return `el.fit(${python}, drop_rows=${JSON.stringify([...dropped, ...keys])})`;
  // A label that holds a comma, or has spaces at its ends, is understood only when it stands alone.
  const values = keys.some((key) => key.includes(",") || key !== key.trim()) ? keys : [keys.join(",")];
  const flags = values.map((value) =>
    value.startsWith("-") ? `--drop-rows=${shellWord(value)}` : `--drop-rows ${shellWord(value)}`,
  );
  return [shell, ...flags].join(" ");
}

/** The command, and a file for the labels if they would make it too long for a shell. */
function refitParts(keys) {
  const { shell, list } = page.refit;
  const whole = refitCommand(keys);
  const listed = shell && whole.length > LONGEST_COMMAND;
  const text = listed ? `${shell} --drop-rows-from=${shellWord(list)}` : whole;
  const code = element("code", { class: "command", tabindex: 0 }, text);
  const saving = listed && button(say("saveList"), () => saveLines(list, keys.map(quotedIfNeeded), "text/plain"));
  const counts = { shown: page.rows.labels.length, total: page.rows.total };
  const sampled = isSample() && element("p", { class: "flagged" }, say("sampledRefit", counts));
  return [sampled, listed && element("p", {}, say("listFirst")), code, controls(saving, copyButton(code))];
}

function refitting(keys) {
  return [element("h3", {}, say("refit")), ...refitParts(keys), page.refit.remark && aside(page.refit.remark)];
}

/** `leavingOut` gives the means to fit again without the rows of some labels. */
export function selectionCard(selected, leavingOut = refitting) {
  const chosen = new Set(selected);
  const others = everyRow().filter((row) => !chosen.has(row));
  const keys = new Set(selected.toSorted((a, b) => a - b).map(keyOf));
  const cautions = [others.some((row) => keys.has(keyOf(row))) && say("sharedLabels"), page.remarks.refit];
  return [
    element(
      "div",
      { class: "head" },
      element("h2", {}, say("selected", { count: selected.length })),
      button("×", () => change({ selected: [] }), { "aria-label": say("clear") }),
    ),
    ...(others.length ? differenceTable(selected, others) : []),
    ...leavingOut([...keys]),
    aside(cautions.filter(Boolean).join(" ")),
  ];
}
