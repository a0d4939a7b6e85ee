// Every option, as a control that is made from the table of options.

import { button, element } from "../../../_report/assets/base/dom.js";
import { page, say } from "../../../_report/assets/base/store.js";
import { spelledValue, withCode } from "./notices.js";
import { chooseFileFor } from "./opening.js";
import { session, setOptions } from "./session.js";

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

// A Chinese keyboard gives the wide forms.
const MARKS = { ",": ",，", ";": ";；" };

/** At a separator, except within double quotes. */
function splitItems(text, separator) {
  const marks = MARKS[separator];
  const items = text.match(new RegExp(`\\s*"(?:[^"]|"")*"\\s*(?=[${marks}]|$)|[^${marks}]+`, "g")) ?? [];
  const unquoted = (item) => (/^".*"$/.test(item) ? item.slice(1, -1).replaceAll('""', '"') : item);
  return items
    .map((item) => item.trim())
    .filter(Boolean)
    .map(unquoted);
}

function typedValue({ separators, numbers }, text) {
  const [outer, inner] = separators;
  if (outer) return splitItems(text, outer).map((item) => (inner ? splitItems(item, inner) : item));
  if (numbers && /^\d+(\s*,\s*\d+)+$/.test(text.trim())) return text.split(",").map(Number);
  return numbers && NUMBER.test(text.trim()) ? Number(text) : text.trim() || text;
}

function typedText(value, separators) {
  if (!Array.isArray(value)) return String(value ?? "");
  const [separator = ",", ...inner] = separators;
  const splits = (text) => [...MARKS[separator]].some((mark) => text.includes(mark));
  const quoted = (text) => (text === "" || splits(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return value.map((item) => quoted(typedText(item, inner))).join(`${separator} `);
}

/** Each returns its element, and a function that shows a value in it. */
const FIELD_MAKERS = {
  switch({ name, usual }) {
    const box = element("input", { type: "checkbox" });
    box.onchange = () => setOptions({ [name]: box.checked });
    return [box, (value = usual) => Object.assign(box, { checked: value })];
  },
  choice({ name, usual, choices }) {
    const values = [...new Set([usual, ...choices])];
    const menu = element(
      "select",
      {},
      ...values.map((value) => element("option", {}, spelledValue(value ?? say("automatic")))),
    );
    menu.onchange = () => setOptions({ [name]: values[menu.selectedIndex] });
    return [menu, (value = usual) => Object.assign(menu, { selectedIndex: values.indexOf(value) })];
  },
  text(control) {
    const input = element("input", { type: "text", placeholder: control.usual ?? control.example, spellcheck: false });
    input.onchange = () => setOptions({ [control.name]: input.value === "" ? null : typedValue(control, input.value) });
    let shown;
    const show = (value) => {
      // What is still being typed is left alone.
      if (shown !== JSON.stringify(value)) input.value = typedText(value, control.separators);
      shown = JSON.stringify(value);
    };
    return [input, show];
  },
  file({ name }) {
    const chooser = button(say("chooseFile"), () => chooseFileFor(name));
    return [
      chooser,
      (value) => Object.assign(chooser, { textContent: value ? spelledValue(value) : say("chooseFile") }),
    ];
  },
};

/** Returns a function that brings the controls up to date. */
export function moreOptions(holder) {
  const updates = [];
  for (const { heading, controls } of page.controls) {
    const fields = controls.map((control) => {
      const [field, show] = FIELD_MAKERS[control.kind](control);
      const id = `option-${control.name}`;
      Object.assign(field, { id }).setAttribute("aria-describedby", `${id}-help`);
      const label = element("label", { for: id }, element("code", {}, control.name));
      const made = element(
        "div",
        { class: `option ${control.kind}` },
        label,
        field,
        element("p", { class: "aside", id: `${id}-help` }, ...withCode(control.help)),
      );
      updates.push(() => {
        show(session.now.options[control.name]);
        made.hidden = Boolean(session.now.model) && !control.reading;
      });
      return made;
    });
    holder.append(element("details", {}, element("summary", {}, heading), ...fields));
  }
  return () => {
    for (const update of updates) update();
  };
}
