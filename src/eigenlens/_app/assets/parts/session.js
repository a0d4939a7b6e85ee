// What the reader has chosen, and its history. The tab keeps it, so that a reload loses nothing.

import { page } from "../../../_report/assets/base/store.js";

const STORED_AS = `eigenlens ${location.pathname}`;
const MOST_UNDOS = 100;

/** `data` and `model` are each a `set` of files on the server, with their `names`. */
export const freshAnalysis = (files) => ({ data: null, model: null, options: {}, extras: {}, dismissed: [], ...files });

export const session = JSON.parse(sessionStorage.getItem(STORED_AS)) ?? {
  now: freshAnalysis(page.given),
  past: [],
  future: [],
  view: page.given.data || page.given.model ? "results" : "open",
  window: { row: 0, column: 0, search: "" },
  // The names of the files that options such as a sample sheet were given, by their sets.
  fileNames: {},
  place: null,
  picture: {},
};
// A tab that was copied from an open one gets a worker of its own.
Object.assign(session, { tab: session.left ? session.tab : crypto.randomUUID(), left: false });
const watchers = [];

export const onSession = (watcher) => watchers.push(watcher);
export const hasFiles = () => Boolean(session.now.data || session.now.model);

export function storeSession() {
  try {
    sessionStorage.setItem(STORED_AS, JSON.stringify(session));
  } catch {
    // Lists of thousands of columns can fill the storage. The history then goes, and the analysis stays.
    sessionStorage.setItem(STORED_AS, JSON.stringify({ ...session, past: [], future: [] }));
  }
}

export function updateSession(parts) {
  Object.assign(session, parts);
  for (const watcher of watchers) watcher();
  storeSession();
}

/** A change to the analysis, which can be undone. */
export function commit(parts, others = {}) {
  const now = { ...session.now, ...parts };
  const same = JSON.stringify(now) === JSON.stringify(session.now);
  updateSession(
    same ? others : { now, past: [...session.past, session.now].slice(-MOST_UNDOS), future: [], ...others },
  );
}

function travel(from, to) {
  if (!session[from].length) return;
  const now = session[from].at(-1);
  const view = now.data || now.model ? session.view.replace("open", "results") : "open";
  updateSession({ now, view, [from]: session[from].slice(0, -1), [to]: [...session[to], session.now] });
}

export const undo = () => travel("past", "future");
export const redo = () => travel("future", "past");

export const optionControls = Object.fromEntries(
  page.controls.flatMap(({ controls }) => controls.map((control) => [control.name, control])),
);

const isUnset = (value) => value === null || value === undefined || value === "" || value.length === 0;

let carrier = null;
/** `carry` takes new options that may change what the others name, and commits them once the server has seen to it. */
export function carryWith(carry) {
  carrier = carry;
}

/** An option that is given its default, or null, is removed. */
export function setOptions(changes) {
  // Each of these says how many components to keep.
  const rivals = { n_components: { variance: null }, variance: { n_components: null } };
  const all = Object.assign({ ...session.now.options }, ...Object.keys(changes).map((name) => rivals[name]), changes);
  const set = ([name, value]) =>
    (value === "" && name === "index") || (!isUnset(value) && value !== optionControls[name].usual);
  const options = Object.fromEntries(Object.entries(all).filter(set));
  const unsettles = Object.keys(changes).some((name) => optionControls[name].unsettling);
  const atStake = "sheet" in changes || "variable" in changes || ("drop_rows" in options && !("drop_rows" in changes));
  if (unsettles && atStake && !session.now.model) carrier(options);
  else commit({ options });
}

export function addToOption(name, values) {
  setOptions({ [name]: [...new Set([...[session.now.options[name] ?? []].flat(), ...values])] });
}

export function setExtras(changes) {
  const all = { ...session.now.extras, ...changes };
  if (!all.rotation) all.cutoff = null;
  if (!all.composite) all.reverse = null;
  commit({ extras: Object.fromEntries(Object.entries(all).filter(([, value]) => !isUnset(value) && value !== false)) });
}
