// Bringing data in: by dropping, choosing or pasting, or from the examples.

import { page, say } from "../../../_report/assets/base/store.js";
import { byId, showMishap, showProgress } from "./notices.js";
import { ask, posted, Refusal, runErrand } from "./requests.js";
import { commit, freshAnalysis, session, setOptions } from "./session.js";

const AT_ONCE = 4;

/** The server refuses at once what it has no room for. */
const newSet = async (signal, size = 0, count = 0) =>
  (await (await posted("sets", { size, count }, signal)).json()).set;

/** Only this kind of request tells how far it has come. */
function sendFile(set, { file, name }, signal, advanced) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const stop = () => request.abort();
    request.open("PUT", `sets/${set}?name=${encodeURIComponent(name.toWellFormed?.() ?? name)}`);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => advanced(loaded);
    request.onloadend = () => {
      signal.removeEventListener("abort", stop);
      if (request.status === 200) resolve();
      else reject(new Refusal(request.response?.error ?? { message: say("gone") }));
    };
    signal.addEventListener("abort", stop);
    request.send(file);
  });
}

/** Each item is a `file`, and its `name` with any folders. Returns their set, and the names at its top. */
async function uploaded(items, signal) {
  const total = items.reduce((sum, { file }) => sum + file.size, 0);
  const set = await newSet(signal, total, items.length);
  const waiting = [...items];
  let sent = 0;
  async function sendWaiting() {
    for (let item = waiting.pop(); item && !signal.aborted; item = waiting.pop()) {
      let before = 0;
      await sendFile(set, item, signal, (loaded) => {
        [sent, before] = [sent + loaded - before, loaded];
        showProgress(say("uploading"), Math.min(sent / total, 0.999));
      });
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, sendWaiting));
  signal.throwIfAborted();
  return { set, names: [...new Set(items.map(({ name }) => name.split("/")[0]))] };
}

function begin(files) {
  const window = { row: 0, column: 0, search: "" };
  commit(freshAnalysis(files), { view: "results", window, place: null, picture: {} });
}

/** A model joins the open data only if it comes with it. New data joins a model that still has none. */
function openItems(found, own = {}) {
  async function run(signal) {
    const items = await found;
    if (!items.length) throw new Refusal({ message: say("noFiles") });
    const isModel = ({ name }) => /^[^/]+\.pca$/i.test(name);
    const [models, tables] = [items.filter(isModel), items.filter((item) => !isModel(item))];
    const waiting = own.scores || !session.now.data ? session.now.model : null;
    begin({
      model: models.length ? await uploaded(models, signal) : waiting,
      data: tables.length ? { ...(await uploaded(tables, signal)), made: own.made } : null,
    });
  }
  runErrand({ run, failed: showMishap, busy: "uploading" });
}

/** Asks the reader for files. */
function chosenItems(attributes, then) {
  const input = Object.assign(byId("chooser"), { multiple: false, webkitdirectory: false, value: "" }, attributes);
  input.onchange = () => then([...input.files].map((file) => ({ file, name: file.webkitRelativePath || file.name })));
  input.click();
}

export const chooseNewRows = () => chosenItems({ multiple: true }, (items) => openItems(items, { scores: true }));

/** For a sample sheet, or another option that takes a file. */
export function chooseFileFor(option) {
  async function run(items, signal) {
    const { set, names } = await uploaded(items, signal);
    session.fileNames[set] = names[0];
    setOptions({ [option]: set });
  }
  chosenItems({}, (items) => runErrand({ run: (signal) => run(items, signal), failed: showMishap, busy: "uploading" }));
}

async function itemsWithin(entry) {
  const called = (target, method) => new Promise((resolve, reject) => target[method](resolve, reject));
  if (entry.isFile) return [{ file: await called(entry, "file"), name: entry.fullPath.slice(1) }];
  const [reader, entries] = [entry.createReader(), []];
  for (let some = await called(reader, "readEntries"); some.length; some = await called(reader, "readEntries"))
    entries.push(...some);
  return (await Promise.all(entries.map(itemsWithin))).flat();
}

function droppedItems({ items }) {
  const found = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? itemsWithin(entry) : [{ file, name: file.name }];
    });
  return Promise.all(found).then((lists) => lists.flat());
}

function openExample(what) {
  async function run(signal) {
    const set = await newSet(signal);
    const { names, title, options } = await ask({ kind: "example", what, data: set, model: null, options: {} }, signal);
    begin({ data: { set, names, title, made: true }, options });
  }
  runErrand({ run, failed: showMishap, busy: "preparing" });
}

export function startOpening() {
  byId("choose-files").onclick = () => chosenItems({ multiple: true }, openItems);
  byId("choose-folder").onclick = () => chosenItems({ webkitdirectory: true }, openItems);
  byId("tutorial").search = `language=${page.language}`;
  for (const example of document.querySelectorAll("[data-example]"))
    example.onclick = () => openExample(example.dataset.example);
  addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text/plain");
    if (session.view !== "open" || !(text.trim() || event.clipboardData.files.length)) return;
    event.preventDefault();
    if (!text.trim()) return openItems([...event.clipboardData.files].map((file) => ({ file, name: file.name })));
    // The mark settles the encoding.
    openItems([{ file: new Blob([`\ufeff${text}`]), name: "pasted.tsv" }], { made: true });
  });
  // If the page changes under the pointer, a browser goes by the answer to dragenter, and would refuse the drop.
  for (const kind of ["dragenter", "dragover", "dragleave", "drop"]) {
    addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.toggleAttribute("data-dropping", kind === "dragover");
      if (kind === "drop") openItems(droppedItems(event.dataTransfer));
    });
  }
}
