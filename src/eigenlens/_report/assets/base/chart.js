// One Plotly chart. It is drawn when it comes into view, and again when its size, the theme or the picked rows change.

import { element } from "./dom.js";
import { hintAtOverflow } from "./overflow.js";
import { saveButton, saveTable } from "./saving.js";
import { change, isRetired, onChange, page, say, state } from "./store.js";
import { LINE_HEIGHT, wrappedLines } from "./text_size.js";
import { currentTheme, darkScreen, themed, withLook } from "./theme.js";
import { expanded, showsRows } from "./traces.js";
import { zoomButtons, zoomByKeys, zoomByPinch } from "./zoom.js";

const [PAPER_WIDTH, SAVED_WIDTH, SAVED_TITLE] = [670, 900, 54];
// Ticks change as a chart is zoomed, and margins that followed them might never settle.
const STEADY_MARGIN = { l: 62, r: 14, t: 10, b: 52 };
const SAVED_LEGEND = { orientation: "v", x: 1.02, y: 1, yanchor: "top" };
const fingers = matchMedia("(pointer: coarse)");
let charts = [];
let printing = false;

function configuration() {
  const format = { month: say("monthFormat"), dayMonth: say("dayFormat"), dayMonthYear: say("dateFormat") };
  return { displayModeBar: false, showTips: false, doubleClick: false, locale: "page", locales: { page: { format } } };
}

export class Chart {
  visible = false;
  stale = true;
  /** What the reader has zoomed to, as attributes of the layout. */
  view = {};
  /** The last touch was of two fingers, so that lifting them is no tap. */
  pinched = false;

  /**
   * `describe()` gives the chart as it should now be, with the `table` that it is saved as, and any `title` and `notes`
   * that depend on the reader's choices. Without a `figure` of its own it has no tools.
   */
  constructor(figure, holder, describe) {
    this.describe = describe;
    this.name = figure?.dataset.name;
    this.title = figure?.querySelector("h3").textContent ?? say("graph");
    this.spec = describe();
    this.plot = element("div", { class: "plot", role: "img", "aria-label": this.title });
    this.frame = element("div", { class: "scrolls", style: `min-height: ${this.spec.height}px` }, this.plot);
    holder.append(this.frame);
    hintAtOverflow(this.frame);
    if (figure) this.addTools(figure.querySelector(".tools"));
    const seen = (entries) => {
      this.visible = entries.at(-1).isIntersecting;
      if (this.visible && this.stale) this.draw();
    };
    const resized = () => this.width() !== this.drawnWidth && requestAnimationFrame(() => this.refresh());
    this.observers = [new IntersectionObserver(seen, { rootMargin: "300px" }), new ResizeObserver(resized)];
    for (const observer of this.observers) observer.observe(this.frame);
    onChange(() => showsRows(this.spec) && this.refresh(), this.frame);
    charts.push(this);
  }

  addTools(tools) {
    if (this.spec.zoom) {
      tools.append(...zoomButtons(this));
      Object.assign(this.plot, { tabIndex: 0, role: "application", ariaLabel: say("keys", { name: this.title }) });
      this.plot.classList.add("zooms");
      this.plot.addEventListener("keydown", (event) => this.stepThroughRows(event));
      zoomByKeys(this);
      zoomByPinch(this);
    }
    tools.append(
      saveButton("SVG", this.title, () => this.save("svg")),
      saveButton("PNG", this.title, () => this.save("png")),
      saveButton("CSV", this.title, () => this.saveTable()),
    );
  }

  /** A panel's table is made only when it is asked for. */
  saveTable() {
    this.spec = this.describe();
    const { table, title } = this.spec;
    const notes = [...(title ? [say("sentence", { words: title })] : []), ...this.notes()];
    const said = notes.length ? [say("fromCaption"), ...notes] : [];
    saveTable(this.name, typeof table === "function" ? table() : table, said);
  }

  /** What a file must say, to be understood without the page. */
  notes() {
    return [...(this.spec.notes ?? []), ...page.captions[this.name]].filter(Boolean);
  }

  width() {
    const room = printing ? PAPER_WIDTH : Math.max(this.frame.clientWidth, this.spec.minWidth ?? 0);
    return Math.round(Math.min(room, this.spec.maxWidth ?? room));
  }

  /** Plotly's data and layout. `flat` is for a file or for paper. */
  figure(width, theme, flat, overrides = {}) {
    const { zoom = "", square } = this.spec;
    const height = square ? Math.min(this.spec.height, width) : this.spec.height;
    const steady = zoom && !this.spec.layout.scene ? STEADY_MARGIN : {};
    const margin = { ...steady, ...this.spec.layout.margin, ...overrides.margin };
    const inner = [width - margin.l - margin.r, (overrides.height ?? height) - margin.t - margin.b];
    const { data, layout } = expanded(this.spec, flat, inner, this.view.yaxis && [this.view.xaxis, this.view.yaxis]);
    for (const name of new Set(["xaxis", "yaxis", ...Object.keys(layout).filter((key) => /^[xy]axis/.test(key))])) {
      const range = this.view[name] ?? layout[name]?.range;
      layout[name] = {
        ...layout[name],
        fixedrange: !zoom.includes(name[0]),
        ...(range ? { range, autorange: false } : {}),
      };
    }
    if (layout.scene) layout.scene = { ...layout.scene, camera: this.view.camera ?? layout.scene.camera };
    const dragmode = layout.scene ? "turntable" : (layout.dragmode ?? (zoom && !fingers.matches ? "zoom" : false));
    return themed({ data, layout: withLook({ ...layout, dragmode, width, height, ...overrides, margin }) }, theme);
  }

  draw() {
    if (isRetired(this.frame) || !this.width()) return;
    const first = !this.plot.data;
    this.spec = this.describe();
    this.stale = false;
    this.drawnWidth = this.width();
    const { data, layout } = this.figure(this.drawnWidth, printing ? "light" : currentTheme(), printing);
    Plotly.react(this.plot, data, layout, configuration());
    this.frame.style.minHeight = "";
    this.plot.style.width = `${this.drawnWidth}px`;
    if (first) this.listen();
  }

  refresh() {
    if (this.visible) this.draw();
    else this.stale = true;
  }

  resetZoom() {
    this.view = {};
    this.refresh();
  }

  listen() {
    const rowsOf = (event) => (event?.points ?? []).map(({ customdata }) => customdata).filter(Number.isInteger);
    const announce = (row = null) => dispatchEvent(new CustomEvent("rowhover", { detail: row }));
    this.plot.on("plotly_click", (event) => {
      const [picked = state.picked] = rowsOf(event);
      this.plot.dispatchEvent(new CustomEvent("pointclick", { bubbles: true, detail: event.points[0].x }));
      // Plotly is still handling the click, and 3-D would repeat it for each drawing.
      if (picked !== state.picked && !this.pinched) setTimeout(() => change({ picked }));
    });
    this.plot.on(
      "plotly_selected",
      (event) => event?.points.length && setTimeout(() => change({ selected: [...new Set(rowsOf(event))] })),
    );
    this.plot.on("plotly_hover", (event) => announce(rowsOf(event)[0]));
    this.plot.on("plotly_unhover", () => announce());
    this.plot.on("plotly_doubleclick", () => this.resetZoom());
    this.plot.on("plotly_relayout", (changed) => this.rememberView(Object.keys(changed).join()));
  }

  rememberView(changed) {
    const { layout } = this.plot;
    if (changed.includes("camera")) this.view.camera = layout.scene.camera;
    if (!changed.includes("range")) return;
    for (const axis of this.spec.zoom ?? "") this.view[`${axis}axis`] = [...layout[`${axis}axis`].range];
    // The labels of arrows are placed for one view.
    if (this.spec.data.some(({ type }) => type === "arrows")) requestAnimationFrame(() => this.refresh());
  }

  stepThroughRows({ key, ctrlKey, metaKey }) {
    if (key === "Enter" && state.picked !== null) dispatchEvent(new CustomEvent("rowopen"));
    const step = { n: 1, p: -1 }[key.toLowerCase()];
    if (!step || ctrlKey || metaKey || !showsRows(this.spec)) return;
    const drawn = this.plot.data.filter(({ meta }) => !meta).flatMap(({ customdata }) => customdata ?? []);
    const rows = [...new Set(drawn)].sort((a, b) => a - b);
    const at = rows.indexOf(state.picked);
    if (rows.length) change({ picked: rows.at(at < 0 ? Math.min(step, 0) : (at + step) % rows.length) });
  }

  /** On white, with its title, its notes and a legend. */
  save(format) {
    this.spec = this.describe();
    const { layout, saved, minWidth = 0, maxWidth = SAVED_WIDTH } = this.spec;
    const width = Math.round(Math.max(Math.min(SAVED_WIDTH, maxWidth), minWidth));
    // The title's letters are a third larger.
    const [heading, notes] = [
      wrappedLines(this.spec.title ?? this.title, 0.7 * width),
      wrappedLines(this.notes().join(" "), 0.96 * width),
    ];
    const above = SAVED_TITLE + Math.round(LINE_HEIGHT * (1.1 * notes.length + 1.4 * (heading.length - 1)));
    const title = {
      ...{ text: heading.join("\n"), font: { size: 16 }, x: 0.01, y: 1, yanchor: "top", pad: { t: 22 } },
      subtitle: { text: notes.join("\n"), font: { size: 12, color: "@muted" } },
    };
    const [height, margin] = [this.spec.height + above, { ...saved?.margin, t: (layout.margin?.t ?? 10) + above }];
    const figure = this.figure(width, "light", true, { title, height, legend: SAVED_LEGEND, ...saved, margin });
    return Plotly.downloadImage(figure, {
      format,
      width,
      height,
      scale: format === "png" ? 3 : 1,
      filename: this.name,
    });
  }
}

export const chartIn = (holder) => charts.find(({ frame }) => holder?.contains(frame));

/** Frees the charts that have left the page. */
export function forgetRemovedCharts() {
  for (const { plot, observers } of charts.filter(({ frame }) => !frame.isConnected)) {
    for (const observer of observers) observer.disconnect();
    Plotly.purge(plot);
  }
  charts = charts.filter(({ frame }) => frame.isConnected);
}

darkScreen.addEventListener("change", () => {
  change({ theme: currentTheme() });
  for (const chart of printing ? [] : charts) chart.refresh();
});
addEventListener("beforeprint", () => {
  printing = true;
  for (const chart of charts) chart.draw();
});
addEventListener("afterprint", () => {
  printing = false;
  for (const chart of charts) chart.refresh();
});
