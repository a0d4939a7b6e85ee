// What stands above every view: the work in hand, what went wrong, and the doubts.

import { button, controls, element } from "../../../_report/assets/base/dom.js";
import { commaList, say } from "../../../_report/assets/base/store.js";
import { commit, session, setOptions } from "./session.js";

const MOST_SPELLED = 4;
let currentDoubts = [];

export const byId = (id) => document.getElementById(id);

/** Our sentences put the name of an option between backticks. */
export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));

export function spelledValue(value) {
  if (typeof value === "boolean") return say(value ? "yes" : "no");
  if (!Array.isArray(value)) return Object.hasOwn(session.fileNames, value) ? session.fileNames[value] : String(value);
  const items = commaList(value.slice(0, MOST_SPELLED).map(spelledValue));
  return value.length > MOST_SPELLED ? say("andMore", { items, count: value.length - MOST_SPELLED }) : items;
}

export const spelledOption = (name, value) => `${name} = ${spelledValue(value)}`;
const spelledAdvice = (advice) =>
  Object.entries(advice)
    .map((pair) => spelledOption(...pair))
    .join("; ");

/** `cancel` is false for work that gives way to anything else by itself. */
export function showBusy(text, cancel) {
  const [bar, stop] = [byId("busy"), byId("cancel")];
  bar.hidden = text === null;
  document.body.toggleAttribute("data-busy", text !== null);
  stop.hidden = !cancel;
  stop.onclick = cancel || null;
  showProgress(text ?? "", null);
}

export function showProgress(text, share) {
  const [words, meter] = [byId("busy-text"), byId("busy").querySelector("progress")];
  const finished = share === 1;
  words.textContent = finished ? say("fitting") : text;
  if (share === null || finished) meter.removeAttribute("value");
  else meter.value = share;
}

/** Each `slot` holds one notice at a time. Without a `heading` it is cleared. */
export function showNotice(slot, heading, text = "", ...buttons) {
  const holder = byId(slot);
  holder.hidden = !heading;
  if (!heading) return holder.replaceChildren();
  const lines = text.split("\n").filter(Boolean);
  const paragraphs = lines.map((line) => element("p", {}, ...withCode(line)));
  holder.replaceChildren(element("h2", {}, heading), ...paragraphs, controls(...buttons));
}

export const adviceButton = ({ advice }) =>
  advice && button(say("apply", { advice: spelledAdvice(advice) }), () => setOptions(advice), { class: "primary" });

/** Of something that was tried beside the analysis, such as a download. */
export function showMishap({ message }) {
  showNotice(
    "mishap",
    say("notDone"),
    message,
    button(say("close"), () => showNotice("mishap")),
  );
  byId("mishap").scrollIntoView({ block: "nearest" });
}

export function showDoubts(doubts = currentDoubts) {
  currentDoubts = doubts;
  const { dismissed } = session.now;
  const open = doubts.filter(({ key }) => !dismissed.includes(key));
  const hadFocus = byId("doubts").contains(document.activeElement);
  const items = open.map(({ key, message, advice }) =>
    element(
      "li",
      {},
      element("p", {}, ...withCode(message)),
      controls(
        button(say("accept"), () => setOptions(advice), { class: "primary" }),
        button(say("dismiss"), () => commit({ dismissed: [...dismissed, key] })),
        element("code", {}, spelledAdvice(advice)),
      ),
    ),
  );
  const count = doubts.length - open.length;
  const parts = [
    items.length &&
      element(
        "div",
        { class: "doubts" },
        element("h2", {}, say("doubts")),
        element("ul", { class: "notes" }, ...items),
      ),
    count && button(say("dismissed", { count }), () => commit({ dismissed: [] }), { class: "link" }),
  ];
  byId("doubts").replaceChildren(...parts.filter(Boolean));
  if (hadFocus) (byId("doubts").querySelector("button") ?? byId("views")).focus({ preventScroll: true });
}
