// The file as it was read, with a role to change for each column.

import { button, element } from "../../../_report/assets/base/dom.js";
import { largest } from "../../../_report/assets/base/numbers.js";
import { page, say } from "../../../_report/assets/base/store.js";
import { byId, showMishap, withCode } from "./notices.js";
import { addTask, analysisAsked, ask, runErrand } from "./requests.js";
import { addToOption, carryWith, commit, session, setOptions, updateSession } from "./session.js";

const [FOR_NUMBERS, FOR_ONE] = [
  ["analysed", "supplementary", "weight"],
  ["label", "weight", "subject"],
];
const BEFORE_RESHAPING = ["analysed", "label", "out"];
const TYPING_PAUSE = 200;
// The latest answer, the ticked columns by their positions, the line or cell that is being asked about, and their files.
const sheet = { answer: null, ticked: new Set(), line: null, text: null, files: null, seeking: false };

const moveWindow = (parts) => updateSession({ window: { ...session.window, ...parts } });

const suitsShape = (role) => !sheet.answer.reshaped || BEFORE_RESHAPING.includes(role);

function assignRole(role, columns) {
  async function run(signal) {
    const { options } = await ask({ kind: "assign", assignment: { role, columns } }, signal);
    if (columns.length > 1) sheet.ticked.clear();
    commit({ options });
    drawTools();
  }
  function failed(error) {
    showMishap(error);
    drawGrid();
  }
  runErrand({ run, failed, busy: "preparing" });
}

function roleMenu(attributes, role, suits, chosen) {
  const options = Object.entries(page.roles).map(([value, text]) => element("option", { value }, text));
  const menu = element("select", attributes, !role && element("option", { value: "" }, say("chooseRole")), ...options);
  for (const option of options) option.disabled = !suits(option.value);
  menu.value = role ?? "";
  menu.onchange = () => menu.value && chosen(menu.value);
  return menu;
}

function columnHead({ at, name, role, numeric, bars = [], range, gaps }) {
  const tick = role && element("input", { type: "checkbox", id: `tick-${at}`, "aria-label": say("tick", { name }) });
  if (tick) {
    tick.checked = sheet.ticked.has(at);
    tick.onchange = () => {
      sheet.ticked[tick.checked ? "add" : "delete"](at);
      drawTools();
    };
  }
  const heights = bars.map((count) =>
    element("span", { style: `height: ${count && Math.max((100 * count) / largest(bars), 7)}%` }),
  );
  const suits = (each) => suitsShape(each) && (numeric || !FOR_NUMBERS.includes(each));
  return element(
    "th",
    { scope: "col", "data-role": role ?? "" },
    element("label", { title: name }, tick, element("b", {}, name)),
    role &&
      roleMenu({ id: `role-${at}`, "aria-label": say("roleOf", { name }) }, role, suits, (to) => assignRole(to, [at])),
    bars.length > 0 &&
      element("div", { class: `histogram${numeric ? "" : " of-text"}`, "aria-hidden": true }, ...heights),
    range && element("small", { title: range }, range),
    gaps && element("small", { class: "gaps" }, gaps),
  );
}

function askAbout(parts) {
  Object.assign(sheet, { line: null, text: null }, parts);
  drawTools();
  byId("cell-tools").querySelector("button").focus();
}

function gridLine({ line, kind }, row) {
  const { columns, lined } = sheet.answer;
  const cells = columns.map(({ cells: texts, marks, numeric, role }) => {
    const [text, mark] = [texts[row], marks[row]];
    const classes = [mark, numeric && ["data", "left"].includes(kind) && "number", role === "out" && "out"]
      .filter(Boolean)
      .join(" ");
    const content = mark === "faulty" ? button(text, () => askAbout({ text })) : text;
    return element("td", { class: classes, title: mark ? say(`${mark}Mark`) : text }, content);
  });
  const label = say("pickLine", { line, kind: say(`${kind}Mark`) });
  const number = lined
    ? button(String(line), () => askAbout({ line }), { title: label, "aria-label": label, id: `line-${line}` })
    : String(line);
  return element("tr", { class: kind }, element("th", { scope: "row" }, number), ...cells);
}

function pager(side) {
  const [first, size, total] = sheet.answer.paging[side];
  const turn = (text, key, to) => {
    const made = button(text, () => to >= 0 && to < total && moveWindow({ [side]: to }), {
      id: key,
      "aria-label": say(key),
    });
    made.ariaDisabled = to < 0 || to >= total;
    return made;
  };
  const words = say(`${side}Pages`, { first: first + 1, last: Math.min(first + size, total), total });
  return (
    total > size &&
    element(
      "span",
      { class: "pager" },
      turn("‹", `${side}Back`, first - size),
      words,
      turn("›", `${side}On`, first + size),
    )
  );
}

function keepingFocus(draw) {
  const { id } = document.activeElement;
  draw();
  if (id && byId("table").contains(byId(id))) byId(id).focus({ preventScroll: true });
}

function cellTools() {
  const { line, text } = sheet;
  const skips = [session.now.options.skip_rows ?? []].flat();
  const others = skips.filter((each) => String(each) !== String(line));
  const label = sheet.answer.rows.find((row) => row.line === line)?.label;
  const stillOut = [session.now.options.drop_rows ?? []].flat().filter((each) => String(each) !== label);
  const actions = [
    label && [say("putBack", { line }), () => setOptions({ drop_rows: stillOut })],
    text !== null && [say("asMissing", { text }), () => addToOption("missing_values", [text])],
    line !== null && [say("useAsHeader", { line }), () => setOptions({ header_row: line })],
    line !== null &&
      others.length === skips.length && [say("skipLine", { line }), () => addToOption("skip_rows", [line])],
    others.length < skips.length && [say("keepLine", { line }), () => setOptions({ skip_rows: others })],
    line !== null && [say("noHeader"), () => setOptions({ header_row: 0 })],
    (line !== null || text !== null) && [say("close"), () => {}],
  ];
  return actions.filter(Boolean).map(([words, act]) =>
    button(words, () => {
      Object.assign(sheet, { line: null, text: null });
      act();
      drawTools();
      (byId(`line-${line}`) ?? byId("grid")).focus({ preventScroll: true });
    }),
  );
}

function sheetMenu() {
  const names = [null, ...sheet.answer.sheets];
  const items = names.map((name) => element("option", {}, name ?? say("automatic")));
  const menu = element("select", { id: "worksheet" }, ...items);
  const chosen = session.now.options.sheet ?? null;
  menu.selectedIndex = Number.isInteger(chosen) ? chosen : names.indexOf(chosen);
  menu.onchange = () => setOptions({ sheet: names[menu.selectedIndex] });
  return element("label", {}, say("worksheet"), menu);
}

function carryOver(options) {
  async function run(signal) {
    commit({ options: (await ask({ kind: "carry", options, previous: session.now.options }, signal)).options });
  }
  runErrand({ run, failed: showMishap, busy: "preparing" });
}

function drawTools() {
  const { matches, columns, fault } = sheet.answer;
  const tickAll = (ats) => () => {
    sheet.ticked = new Set(ats);
    drawGrid();
  };
  const count = sheet.ticked.size;
  const suits = (role) => suitsShape(role) && (count === 1 || !FOR_ONE.includes(role));
  const menu = roleMenu({ id: "ticked-role" }, null, suits, (role) => assignRole(role, [...sheet.ticked]));
  const tools = [
    sheet.answer.sheets.length > 1 && sheetMenu(),
    columns[0]?.role && button(say("tickAll", { count: matches.length }), tickAll(matches), { id: "tick-all" }),
    count > 0 && element("label", {}, say("ticked", { count }), menu),
    count > 0 && button(say("untick"), tickAll([])),
    fault && button(say("toFault"), () => goToFault(fault), { id: "to-fault" }),
    pager("column"),
    pager("row"),
  ];
  keepingFocus(() => byId("grid-tools").replaceChildren(...tools.filter(Boolean)));
  byId("cell-tools").replaceChildren(...cellTools());
}

function goToFault(fault) {
  byId("find-column").value = "";
  sheet.seeking = true;
  moveWindow({ ...fault, search: "" });
  seekFault();
}

function seekFault() {
  const cell = sheet.seeking && byId("grid").querySelector(".faulty button");
  if (!cell) return;
  sheet.seeking = false;
  cell.focus();
  cell.scrollIntoView({ block: "center", inline: "center" });
}

function drawGrid() {
  const { rows, columns, about, notes } = sheet.answer;
  const head = element(
    "tr",
    {},
    element("th", { scope: "col" }, say(sheet.answer.lined ? "line" : "row")),
    ...columns.map(columnHead),
  );
  const table = element(
    "table",
    { "aria-label": say("tableView") },
    element("thead", {}, head),
    element("tbody", {}, ...rows.map(gridLine)),
  );
  keepingFocus(() => byId("grid").replaceChildren(table));
  byId("cells").hidden = !rows.length;
  byId("grid-about").replaceChildren(...withCode(about));
  const items = notes.map((note) => element("li", {}, ...withCode(note)));
  byId("grid-notes").replaceChildren(
    ...(items.length ? [element("h2", {}, say("howRead")), element("ul", { class: "notes" }, ...items)] : []),
  );
  drawTools();
  seekFault();
}

const gridTask = {
  busy: "preparing",
  key: () =>
    session.view === "table" && session.now.data
      ? JSON.stringify([{ ...analysisAsked(), extras: null }, session.window])
      : null,
  async run(signal) {
    if (sheet.files !== session.now.data.set) {
      Object.assign(sheet, { ticked: new Set(), line: null, text: null, files: session.now.data.set });
      for (const id of ["grid", "grid-tools", "grid-about", "grid-notes"]) byId(id).replaceChildren();
      byId("find-column").value = session.window.search;
    }
    sheet.answer = await ask({ kind: "table", window: session.window }, signal);
    drawGrid();
  },
  failed: showMishap,
};

export function startGrid() {
  let pause = null;
  byId("find-column").oninput = ({ target }) => {
    clearTimeout(pause);
    pause = setTimeout(() => moveWindow({ search: target.value, column: 0 }), TYPING_PAUSE);
  };
  addTask(gridTask);
  carryWith(carryOver);
}
