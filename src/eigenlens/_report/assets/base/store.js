// The page's data and Plotly, unpacked; and which rows the reader has picked and selected.

async function unpacked(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

const plotlyText = unpacked("plotly-script");
export const page = JSON.parse(await unpacked("page-data"));

let plotlyLoaded;

/** Running its script takes half a second, so a page with no chart yet can show itself first. */
export function loadPlotly() {
  plotlyLoaded ??= plotlyText.then((textContent) => {
    document.head.append(Object.assign(document.createElement("script"), { textContent }));
  });
  return plotlyLoaded;
}

/** One of our sentences, with its fields filled in. */
export function say(key, values = {}) {
  return page.words[key].replace(/\{(\w+)\}/g, (_, field) => {
    const value = values[field];
    return typeof value === "number" ? value.toLocaleString("en") : value;
  });
}

export const commaList = (items) => items.join(say("comma", { item: "", next: "" }));

/** `picked` is a position among the page's rows, or null. */
export const state = { picked: null, selected: [] };
let listeners = [];

/** The listener lasts as long as its `owner`, if it has one. */
export function onChange(listener, owner = null) {
  listeners.push({ listener, owner });
}

/** Whether an element has left the page, or shows a fit that the page no longer holds. */
export const isRetired = (owner) => !owner.isConnected || owner.closest("[data-retired]") !== null;

export function forgetRetiredListeners() {
  listeners = listeners.filter(({ owner }) => !owner || !isRetired(owner));
}

export function change(parts) {
  Object.assign(state, parts);
  for (const { listener } of listeners) listener(parts);
}
