// The page's data and Plotly, unpacked; and which rows the reader has picked and selected.

async function unpacked(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

const [pageText, plotlyText] = await Promise.all([unpacked("page-data"), unpacked("plotly-script")]);
document.head.append(Object.assign(document.createElement("script"), { textContent: plotlyText }));

export const page = JSON.parse(pageText);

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
const listeners = [];

export function onChange(listener) {
  listeners.push(listener);
}

export function change(parts) {
  Object.assign(state, parts);
  for (const listener of listeners) listener(parts);
}
