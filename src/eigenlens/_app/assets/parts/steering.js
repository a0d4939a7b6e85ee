// The few choices that most people need, and a list of whatever else is set.

import { button, element } from "../../../_report/assets/base/dom.js";
import { largest, percent, range } from "../../../_report/assets/base/numbers.js";
import { say } from "../../../_report/assets/base/store.js";
import { moreOptions } from "./more_options.js";
import { byId, spelledOption } from "./notices.js";
import { chooseFileFor, chooseNewRows } from "./opening.js";
import { onSession, session, setExtras, setOptions } from "./session.js";

const [USUAL_SHARE, USUAL_CUTOFF, MOST_CLUSTERS] = [0.9, 0.3, 10];
// Of the latest fit: how many it `kept`, the first `shares`, and its `columns`.
let steered = null;
const refreshers = [];

const stepChoice = (step) => ({ steps: [step], changes: null });

/** Each menu's choices are a text, and the options that it sets. The first is the default. */
const MENUS = {
  scaling: () => [
    [say("automatic"), { scale: null }],
    [say("standardise"), { scale: true }],
    [say("unscaled"), { scale: false }],
    [say("pareto"), { scale: "pareto" }],
  ],
  missingValues: () => [
    [say("impute"), { missing: null }],
    [say("dropIncomplete"), { missing: "drop" }],
    [say("refuse"), { missing: "error" }],
  ],
  components: ({ n_components: count }) => [
    [say("byShare", { share: `${100 * USUAL_SHARE} %` }), { n_components: null, variance: null }],
    [say("byKaiser"), { n_components: "kaiser" }],
    [say("byParallel"), { n_components: "parallel" }],
    [say("byCount"), { n_components: Number.isInteger(count) ? count : (steered?.kept ?? 2) }],
  ],
  transform: () => [
    [say("noTransform"), { steps: null, changes: null }],
    [say("log"), stepChoice("log")],
    [say("log1p"), stepChoice("log:1")],
    ...["sqrt", "clr", "snv"].map((step) => [say(step), stepChoice(step)]),
    [say("diff"), { steps: null, changes: "diff" }],
  ],
};
const EXTRA_MENUS = {
  rotation: () => [
    [say("noTransform"), { rotation: null }],
    ...["varimax", "promax", "oblimin"].map((rotation) => [say(rotation), { rotation }]),
  ],
  clustering: () => [
    [say("noTransform"), { clusters: null }],
    [say("findClusters"), { clusters: "auto" }],
    ...range(MOST_CLUSTERS - 1).map((at) => [String(at + 2), { clusters: at + 2 }]),
  ],
};

const isChosen = (now) => (choice) =>
  Object.entries(choice[1]).every(([name, value]) => JSON.stringify(now[name] ?? null) === JSON.stringify(value));

function steeringMenu(name) {
  const [choicesOf, set, part] =
    name in MENUS ? [MENUS[name], setOptions, "options"] : [EXTRA_MENUS[name], setExtras, "extras"];
  const texts = choicesOf({}).map(([text]) => element("option", {}, text));
  const menu = element(
    "select",
    { id: `steer-${name}` },
    ...texts,
    element("option", { hidden: "" }, say("otherChoice")),
  );
  menu.onchange = () => set(choicesOf(session.now[part])[menu.selectedIndex][1]);
  refreshers.push(() => {
    const at = choicesOf(session.now[part]).findIndex(isChosen(session.now[part]));
    menu.selectedIndex = at < 0 ? texts.length : at;
  });
  return element("div", { class: "field" }, element("label", { for: menu.id }, say(name)), menu);
}

function extraSwitch(name, on, isShown = () => true) {
  const box = element("input", { type: "checkbox" });
  const label = element("label", { class: "check" }, box, say(name));
  box.onchange = () => setExtras({ [name]: box.checked && on });
  refreshers.push(() => {
    box.checked = name in session.now.extras;
    label.hidden = !isShown();
  });
  return label;
}

/** A scree plot whose bars are buttons. */
function screeBars() {
  const [bars, count] = [
    element("div", { class: "bars" }),
    element("input", { type: "number", min: 1, id: "keep", required: "" }),
  ];
  count.onchange = () => count.validity.valid && setOptions({ n_components: count.valueAsNumber });
  refreshers.push(() => {
    const shares = steered?.shares ?? [];
    while (bars.children.length > shares.length) bars.lastChild.remove();
    for (const number of range(shares.length + 1).slice(bars.children.length + 1))
      bars.append(button(element("span"), () => setOptions({ n_components: number })));
    for (const [at, bar] of [...bars.children].entries()) {
      bar.title = say("keepBar", { count: at + 1, share: percent(shares[at]) });
      bar.firstChild.style.height = `${(100 * shares[at]) / largest(shares)}%`;
      bar.classList.toggle("kept", at < steered.kept);
    }
    const asked = session.now.options.n_components;
    count.value = Number.isInteger(asked) ? asked : (steered?.kept ?? "");
  });
  return element("div", { class: "scree" }, bars, element("label", {}, say("keep"), count));
}

function reversedColumns() {
  const list = element("div");
  const folder = element("details", {}, element("summary", {}, say("reverse")), list);
  let listed = null;
  refreshers.push(() => {
    const reverse = session.now.extras.reverse ?? [];
    // One that has since been left out must still be there to untick.
    const names = [...new Set([...(steered?.columns ?? []), ...reverse])];
    folder.hidden = !session.now.extras.composite || !names.length;
    if (listed !== JSON.stringify(names)) {
      list.replaceChildren(
        ...names.map((name) =>
          element("label", { class: "check" }, element("input", { type: "checkbox" }), String(name)),
        ),
      );
      listed = JSON.stringify(names);
    }
    const boxes = [...list.querySelectorAll("input")];
    for (const [at, box] of boxes.entries()) box.checked = reverse.includes(names[at]);
    list.onchange = () => setExtras({ reverse: names.filter((_, at) => boxes[at].checked) });
  });
  return folder;
}

/** The options that no menu shows. */
function otherOptions() {
  const { options } = session.now;
  const inMenus = Object.values(MENUS).flatMap((choicesOf) =>
    Object.keys(choicesOf(options).find(isChosen(options))?.[1] ?? {}),
  );
  const items = Object.entries(options)
    .filter(([name]) => !inMenus.includes(name))
    .map(([name, value]) => {
      const remove = button("×", () => setOptions({ [name]: null }), { "aria-label": say("unset", { name }) });
      return element("li", {}, element("span", {}, spelledOption(name, value)), remove);
    });
  const hadFocus = byId("in-effect").contains(document.activeElement);
  byId("in-effect").hidden = !items.length;
  byId("in-effect")
    .querySelector("ul")
    .replaceChildren(...items);
  if (hadFocus) byId("more").querySelector("summary").focus();
}

function refreshSteering() {
  for (const refresh of refreshers) refresh();
}

export function showFit(fit) {
  steered = fit ?? null;
  refreshSteering();
}

export function startSteering() {
  byId("usual").append(
    ...["scaling", "missingValues", "components"].map(steeringMenu),
    screeBars(),
    ...["transform", "rotation"].map(steeringMenu),
    extraSwitch("cutoff", USUAL_CUTOFF, () => session.now.extras.rotation),
    steeringMenu("clustering"),
    extraSwitch("composite", true),
    reversedColumns(),
    button(say("sheet"), () => chooseFileFor("annotations")),
  );
  byId("new-rows").querySelector("button").onclick = chooseNewRows;
  refreshers.push(otherOptions, moreOptions(byId("more")), () => {
    byId("usual").hidden = Boolean(session.now.model);
    byId("new-rows").hidden = !session.now.model;
  });
  onSession(refreshSteering);
}
