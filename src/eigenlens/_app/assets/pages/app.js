// The app: its bar, its four views, and the order in which their parts are brought up to date.

import { element } from "../../../_report/assets/base/dom.js";
import { commaList, loadPlotly, say } from "../../../_report/assets/base/store.js";
import { startGrid } from "../parts/grid.js";
import { byId, showDoubts, showMishap } from "../parts/notices.js";
import { startOpening } from "../parts/opening.js";
import { posted, startAsking } from "../parts/requests.js";
import { startResults, startSections } from "../parts/results.js";
import { hasFiles, onSession, redo, session, undo, updateSession } from "../parts/session.js";
import { startSteering } from "../parts/steering.js";
import { startTakingAway } from "../parts/take_away.js";

const MOST_NAMED_FILES = 2;
const FIRST_GLANCE = 1500;
const VIEWS = ["open", "table", "results", "take"];
const scrolled = {};

function analysisTitle() {
  const named = (files) =>
    files.title ??
    (files.names.length > MOST_NAMED_FILES ? say("manyFiles", { count: files.names.length }) : commaList(files.names));
  const [origin, model] = [session.now.data, session.now.model].map((files) => files && named(files));
  return origin && model ? say("against", { origin, model }) : (origin ?? model ?? "");
}

function showSession() {
  const { view, past, future, now } = session;
  const before = document.body.dataset.view;
  scrolled[before] = scrollY;
  document.body.dataset.view = view;
  for (const name of VIEWS) byId(name).hidden = name !== view;
  if (before && before !== view) scrollTo(0, scrolled[view] ?? 0);
  for (const tab of document.querySelectorAll("nav [data-goes]")) tab.ariaCurrent = tab.dataset.goes === view && "page";
  for (const tab of document.querySelectorAll(".tabs button"))
    tab.disabled = !now.data && tab.dataset.goes !== "results";
  [byId("undo").ariaDisabled, byId("redo").ariaDisabled] = [!past.length, !future.length];
  byId("back").hidden = !hasFiles();
  byId("title").textContent = analysisTitle();
  document.title = [analysisTitle(), "eigenlens"].filter(Boolean).join(" · ");
  showDoubts();
}

async function quitApp() {
  if (!confirm(say("quitting"))) return;
  try {
    await posted("quit", {});
    document.body.dataset.view = "ended";
    document.body.append(element("p", { id: "ended", role: "status" }, say("ended")));
  } catch (error) {
    showMishap(error);
  }
}

function startBar() {
  for (const tab of document.querySelectorAll("[data-goes]"))
    tab.onclick = () => updateSession({ view: tab.dataset.goes });
  [byId("undo").onclick, byId("redo").onclick, byId("quit").onclick] = [undo, redo, quitApp];
  byId("language").onchange = ({ target }) => location.assign(`?language=${target.value}`);
  byId("drawer").onclick = ({ target }) => {
    target.ariaExpanded = target.ariaExpanded !== "true";
  };
  addEventListener("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (!["z", "y"].includes(key) || event.target.matches("textarea, input:is([type=text], [type=search])")) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? redo : undo)();
  });
}

history.scrollRestoration = "manual";
startBar();
startOpening();
startSteering();
startGrid();
startResults();
startSections();
startTakingAway();
onSession(showSession);
startAsking();
updateSession({});
document.body.dataset.ready = "";
// While the first fit runs, or else while the reader looks for a file.
requestAnimationFrame(() => setTimeout(loadPlotly, hasFiles() ? 0 : FIRST_GLANCE));
