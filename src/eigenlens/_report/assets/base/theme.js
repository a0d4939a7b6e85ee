// The last step before Plotly: colours from the reader's theme, and all text made plain.

import { page } from "./store.js";

export const darkScreen = matchMedia("screen and (prefers-color-scheme: dark)");

const NEUTRALS = {
  light: { ink: "#1f2933", muted: "#55616d", grey: "#8793a0", pale: "#c6ced6", faint: "#dfe4e9", card: "#ffffff" },
  dark: { ink: "#e6e8eb", muted: "#a0a9b4", grey: "#7b8794", pale: "#48525c", faint: "#343b43", card: "#1a1a1a" },
};
// Behind a label that may stand on points.
for (const tones of Object.values(NEUTRALS)) tones.veil = `${tones.card}b0`;
const SYMBOLS = [
  "circle",
  "square",
  "triangle-up",
  "diamond",
  "triangle-down",
  "cross",
  "x",
  "star",
  "triangle-left",
  "triangle-right",
];
const GLYPHS = "●■▲◆▼✚✖★◀▶";
const TEXT_KEYS = new Set(["text", "hovertext", "ticktext", "name"]);
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "<br>" };

export const currentTheme = () => (darkScreen.matches ? "dark" : "light");

/** Of `@ink` and the like, or of `@3`, which is a position in the palette. */
export function colour(token, theme = currentTheme()) {
  if (typeof token !== "string" || token[0] !== "@") return token;
  const { tones } = page.colours[theme];
  return NEUTRALS[theme][token.slice(1)] ?? tones[token.slice(1) % tones.length];
}

/** Each time that the colours start again, they pair with other shapes. */
export function groupLook(number) {
  const shape = (number + 3 * Math.floor(number / SYMBOLS.length)) % SYMBOLS.length;
  return { color: `@${number}`, symbol: SYMBOLS[shape], glyph: GLYPHS[shape] };
}

/** A copy for Plotly, which would read a subset of HTML in any label. */
export function themed(value, theme, key = "") {
  if (key === "colorscale") {
    return page.colours[theme][value.slice(1)].map((stop, at, stops) => [at / (stops.length - 1), stop]);
  }
  if (typeof value === "string" && TEXT_KEYS.has(key)) return value.replace(/[&<>\n]/g, (mark) => ENTITIES[mark]);
  if (typeof value === "string") return key.endsWith("color") ? colour(value, theme) : value;
  if (Array.isArray(value)) return value.map((item) => themed(item, theme, key));
  if (value === null || typeof value !== "object") return value;
  const given = Object.entries(value).filter(([, part]) => part !== undefined);
  return Object.fromEntries(given.map(([name, part]) => [name, themed(part, theme, name)]));
}

/** The look that all charts share, under a chart's own layout. */
export function withLook(layout) {
  const axis = { gridcolor: "@faint", zerolinecolor: "@grey", linecolor: "@faint", automargin: true };
  const look = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "@ink" },
    paper_bgcolor: "@card",
    plot_bgcolor: "@card",
    showlegend: false,
    hovermode: "closest",
    hoverlabel: { bgcolor: "@card", bordercolor: "@muted", font: { color: "@ink" }, namelength: -1 },
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
    xaxis: { ...axis, automargin: "bottom", title: { standoff: 8 }, exponentformat: "power" },
    yaxis: { ...axis, automargin: "left", title: { standoff: 8 }, exponentformat: "power" },
    scene: Object.fromEntries(["xaxis", "yaxis", "zaxis"].map((name) => [name, { ...axis, nticks: 5 }])),
  };
  return { ...layout, margin: { l: 10, r: 14, t: 10, b: 10, ...layout.margin }, template: { layout: look } };
}
