// The results: the report's explorer, filled again by each fit. The map comes first, and the sections follow.

import { chartIn, forgetRemovedCharts } from "../../../_report/assets/base/chart.js";
import { aside, button, element } from "../../../_report/assets/base/dom.js";
import { isSample } from "../../../_report/assets/base/rows.js";
import { change, forgetRetiredListeners, loadPlotly, page, say } from "../../../_report/assets/base/store.js";
import { mount } from "../../../_report/assets/pages/figures.js";
import { EXPLORER_PANELS, startExploring } from "../../../_report/assets/panels/explorer.js";
import { searchBox } from "../../../_report/assets/panels/search.js";
import { adviceButton, byId, showDoubts, showMishap, showNotice } from "./notices.js";
import {
  markedRows,
  restoreControls,
  restoreRows,
  restoreScroll,
  restoreZoom,
  scrollMark,
  watchControls,
} from "./place.js";
import { addTask, analysisAsked, ask, retry } from "./requests.js";
import { addToOption, hasFiles, session, setOptions, storeSession, undo, updateSession } from "./session.js";
import { showFit } from "./steering.js";
import { showOffers } from "./take_away.js";

const BY_FIGURE = ["charts", "captions", "tables"];
const OF_A_FIT = ["rows", "remarks", "refit", "pictures", "recovery", "scenes"];
// The files that the results are of, the key of the fit if it went well, the sections that it has, and a count of fits.
const showing = { files: null, fitted: null, sections: [], turn: 0 };

const fitKey = () => (hasFiles() ? JSON.stringify(analysisAsked()) : null);
const filesKey = () => JSON.stringify([session.now.data?.set, session.now.model?.set]);
const readersPlace = () => (session.place ??= { controls: {} });

const stopAwaiting = () => delete readersPlace().awaited;

function takeData(data = {}) {
  for (const [name, value] of Object.entries(data))
    page[name] = BY_FIGURE.includes(name) ? { ...page[name], ...value } : value;
}

/** The HTML is made by the report's templates, which escape all text. */
function fillPart(holder, html) {
  const [mark, focused] = [scrollMark(), holder.contains(document.activeElement) && document.activeElement];
  holder.innerHTML = html;
  holder.removeAttribute("data-retired");
  holder.inert = false;
  mount(EXPLORER_PANELS, holder);
  restoreControls(holder, readersPlace().controls);
  forgetRemovedCharts();
  // After a reload, the place to go back to arrives with one of the sections.
  restoreScroll(readersPlace().awaited ?? mark);
  if (focused) byId("views").focus({ preventScroll: true });
}

function showMap({ map, data, steering }) {
  const rows = page.rows ? markedRows() : (readersPlace().rows ?? {});
  const zoom = chartIn(byId("map"))?.view;
  for (const part of [byId("map"), ...byId("sections").children])
    Object.assign(part, { inert: true }).dataset.retired = "";
  forgetRetiredListeners();
  for (const name of OF_A_FIT) delete page[name];
  takeData(data);
  change({ picked: null, selected: [] });
  Object.assign(showing, { sections: [], turn: showing.turn + 1 });
  fillPart(byId("map"), map);
  restoreZoom(byId("map"), zoom);
  restoreRows(rows);
  byId("search").hidden = !page.rows;
  showNotice("failure");
  byId("results").classList.remove("stale");
  showFit(steering);
}

function showSection({ section, heading, html, data, order }) {
  const holders = order.map((name) => byId(`part-${name}`) ?? element("div", { id: `part-${name}` }));
  const inOrder = [...byId("sections").children].every((holder, at) => holder === holders[at]);
  if (!inOrder || holders.length !== byId("sections").children.length) byId("sections").replaceChildren(...holders);
  takeData(data);
  byId(`part-${section}`).dataset.heading = html ? heading : "";
  fillPart(byId(`part-${section}`), html);
  showing.sections.push(section);
  if (section === order.at(-1)) stopAwaiting();
  const listed = holders.filter(({ dataset }) => dataset.heading);
  byId("contents").replaceChildren(
    ...listed.map(({ id, dataset }) => element("a", { href: `#${id}` }, dataset.heading)),
  );
}

function showEvent(event) {
  if ("map" in event) showMap(event);
  if ("overview" in event) fillPart(byId("summary"), event.overview);
  if ("doubts" in event) showDoubts(event.doubts);
  if ("offers" in event) showOffers(event);
  if ("section" in event) showSection(event);
}

/** Those of other files are of no use, even as they wait to be replaced. */
function clearResults() {
  for (const id of ["map", "summary", "sections", "contents"]) byId(id).replaceChildren();
  forgetRetiredListeners();
  change({ picked: null, selected: [] });
  for (const name of OF_A_FIT) delete page[name];
  byId("search").hidden = true;
  showDoubts([]);
  showFit(null);
  if (showing.files !== null) scrollTo(0, 0);
  showing.files = filesKey();
}

function stopped(heading, text, ...buttons) {
  const stale = byId("map").hasChildNodes() && byId("results").classList.contains("stale");
  const back = session.past.length > 0 && button(say("undo"), undo);
  showNotice("failure", heading, `${text}\n${stale ? say("stale") : ""}`, ...buttons, back);
  showDoubts([]);
  byId("failure").scrollIntoView({ block: "nearest" });
}

const fitTask = {
  busy: "fitting",
  key: fitKey,
  async run(signal) {
    const key = fitKey();
    if (showing.files !== filesKey()) clearResults();
    showing.fitted = null;
    for (const slot of ["failure", "mishap"]) showNotice(slot);
    showOffers(null);
    byId("results").classList.add("stale");
    await ask({ kind: "fit" }, signal, async (event) => {
      await loadPlotly();
      if (!signal.aborted) showEvent(event);
    });
    showing.fitted = session.now.model ? null : key;
    if (session.diverted) updateSession({ view: session.view.replace("table", "results"), diverted: false });
  },
  failed(error) {
    stopped(say("failed"), error.message, adviceButton(error));
    // With nothing else to show, the file itself says most.
    if (!byId("map").hasChildNodes() && session.now.data && session.view !== "table")
      updateSession({ view: "table", diverted: true });
  },
  cancelled: () => stopped(say("cancelled"), "", button(say("again"), retry, { class: "primary" })),
};

const sectionsTask = {
  busy: "following",
  background: true,
  key: () => (session.view === "results" && showing.fitted === fitKey() ? `${showing.fitted} ${showing.turn}` : null),
  run: (signal) => ask({ kind: "sections", have: showing.sections }, signal, showEvent),
  failed: showMishap,
};

function leavingOut(keys) {
  const counts = { shown: page.rows.labels.length, total: page.rows.total };
  const leave = button(say("leaveOut"), () => addToOption("drop_rows", keys), { class: "primary" });
  return [element("div", { class: "leaving" }, leave, isSample() && aside(say("sampledLeaving", counts)))];
}

export function startResults() {
  byId("search").append(searchBox());
  startExploring(leavingOut);
  addTask(fitTask);
  watchControls(byId("results"), (id, name, value) => {
    readersPlace().controls[id] = { ...readersPlace().controls[id], [name]: value };
  });
  byId("results").addEventListener("pointclick", ({ target, detail }) => {
    if (target.closest("#figure-scree")) setOptions({ n_components: detail });
  });
  for (const kind of ["wheel", "pointerdown", "keydown"]) addEventListener(kind, stopAwaiting, { passive: true });
  addEventListener("pagehide", () => {
    if (page.rows) Object.assign(readersPlace(), { rows: markedRows(), awaited: scrollMark() });
    session.left = true;
    storeSession();
  });
}

/** They come last, after the table. */
export const startSections = () => addTask(sectionsTask);
