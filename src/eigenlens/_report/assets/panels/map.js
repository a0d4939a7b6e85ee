// The map of the rows: any two or three components, coloured by any column, with the columns as arrows.

import { Chart } from "../base/chart.js";
import { aside, choice, controls, element, toggle } from "../base/dom.js";
import { highest, largest, range } from "../base/numbers.js";
import { channel, everyRow, score } from "../base/rows.js";
import { change, commaList, onChange, page, say } from "../base/store.js";
import { textWidth } from "../base/text_size.js";
import { colour, groupLook } from "../base/theme.js";
import { hasWebGL } from "../base/traces.js";
import { groupOutlines, OUTLINES } from "./outlines.js";

const [MOST_ARROWS, MOST_NAMED] = [16, 6];
// The longest arrow reaches about as far as this share of the points.
const REACHED_SHARE = 0.95;
// In pixels. The labels of arrows are placed for axes of a known size.
const [LEGEND_KEY, COLOUR_BAR] = [70, 100];
const EYE = { x: 1.6, y: 1.6, z: 1.1 };
const DAY = 86_400_000;

function colourings() {
  const { groupings, extras, columns, components, dated } = page.rows;
  const shade = (prefix) => (name, at) => ({ name, values: () => channel(`${prefix}${at}`) });
  const date = { name: say("date"), dates: true, values: () => channel("along").map((time) => Date.parse(time) / DAY) };
  const numbers = [...extras.map(shade("extra")), ...(dated ? [date] : []), ...columns.names.map(shade("value"))];
  return [
    ...groupings,
    { name: say("none") },
    ...numbers,
    ...(columns.names.length ? [] : components.titles.map(shade("score"))),
  ];
}

function shadedTraces({ name, values, dates }) {
  const shade = values();
  const [measured, unknown] = [true, false].map((has) => everyRow().filter((row) => (shade[row] !== null) === has));
  const colorbar = { title: { text: name, side: "right" }, thickness: 12, outlinewidth: 0 };
  if (dates) {
    const ticks = range(5).map((part) => Math.round((part * (shade.length - 1)) / 4));
    Object.assign(colorbar, {
      tickvals: ticks.map((row) => shade[row]),
      ticktext: ticks.map((row) => channel("along")[row].slice(0, 10)),
    });
  }
  const grey = { only: unknown, name: say("unknown"), marker: { color: "@grey" } };
  return [
    ...(unknown.length ? [grey] : []),
    { only: measured, shade, showlegend: false, marker: { colorscale: "@sequential", colorbar } },
  ];
}

function colouredTraces(by, hidden) {
  if (by.values) return shadedTraces(by);
  if (!by.member) return [{ marker: { color: "@0" }, showlegend: false }];
  return by.labels.map((name, group) => {
    const { color, symbol } = groupLook(group);
    return {
      name,
      only: hidden.has(group) ? [] : everyRow().filter((row) => by.member[row] === group),
      marker: { color, symbol },
    };
  });
}

/** The loadings on these components, stretched by one factor, and a note that states it. */
function loadingArrows(axes) {
  const { names, backward, scales, spreads, total } = page.rows.columns;
  const loading = (column, k) => (backward[column][k] / scales[column]) * page.rows.components.deviations[k];
  const length = (column) => Math.hypot(...axes.map((k) => loading(column, k)));
  const drawn = highest(
    range(names.length).filter((column) => spreads[column]),
    MOST_ARROWS,
    length,
  );
  const radii = Float64Array.from(everyRow(), (row) => Math.hypot(...axes.map((k) => score(k, row)))).sort();
  const factor = Number((radii[Math.floor(REACHED_SHARE * radii.length)] / largest(drawn.map(length))).toPrecision(1));
  const [x, y, z] = axes.map((k) => drawn.map((column) => factor * loading(column, k)));
  const cut = names.length < total ? say("heldColumns", { held: names.length, total }) : "";
  const others = names.filter((_, column) => !drawn.includes(column));
  const some =
    others.length > MOST_NAMED
      ? say("someArrows", { shown: drawn.length, total: names.length })
      : others.length > 0 && say("noArrows", { names: commaList(others) });
  const note = [say("arrowsNote", { factor: String(factor) }), some, cut].filter(Boolean).join(" ");
  return {
    trace: { type: "arrows", name: say("arrows"), x, y, z, text: drawn.map((column) => names[column]), color: "@ink" },
    note,
    drawn,
  };
}

/** Every row, with its groups and any number that colours it; and then the tips of any arrows. */
function mapTable(axes, by, arrows) {
  const { labels, groupings, components, columns } = page.rows;
  const tips = arrows?.drawn.map((column) => columns.wholeNames[column]) ?? [];
  const incomplete = new Set(page.rows.incomplete);
  const kinds = [...labels.map(() => say("point")), ...tips.map(() => say("arrow"))];
  return {
    columns: [
      [say("row"), [...labels, ...tips]],
      ...axes.map((k, at) => [components.titles[k], [...channel(`score${k}`), ...(arrows?.trace["xyz"[at]] ?? [])]]),
      ...groupings.map(({ name, wholeLabels, member }) => [name, member.map((group) => wholeLabels[group])]),
      ...(by.values ? [[by.name, by.dates ? "along" : by.values()]] : []),
      ...(incomplete.size ? [[say("hasEstimates"), everyRow().map((row) => incomplete.has(row))]] : []),
      ...(arrows ? [[say("kind"), kinds]] : []),
    ],
  };
}

function legendButtons(by, hidden, changed) {
  return (by.labels ?? []).map((name, group) => {
    const { color, glyph } = groupLook(group);
    const key = element(
      "span",
      {},
      element("span", { class: "swatch", style: `color: ${colour(color)}` }, glyph),
      name,
    );
    return toggle(key, !hidden.has(group), (on) => changed(on ? hidden.delete(group) : hidden.add(group)));
  });
}

/** The way to select rows without a pointer. */
function groupSelector() {
  const { groupings, reasons } = page.rows;
  const groups = groupings.flatMap(({ name, labels, member }) =>
    labels.map((label, group) => [`${name}: ${label}`, () => everyRow().filter((row) => member[row] === group)]),
  );
  const sets = [[say("none"), () => []], [say("outliers"), () => Object.keys(reasons).map(Number)], ...groups];
  const control = choice(say("select"), [...sets.map(([name]) => name), say("byHand")], 0, (at) => {
    chosen = sets[at][1]();
    change({ selected: chosen });
  });
  const [menu, byHand] = [control.lastChild, control.lastChild.lastChild];
  Object.assign(byHand, { hidden: true, disabled: true });
  let chosen = null;
  onChange(({ selected }) => {
    if (selected && selected !== chosen) menu.selectedIndex = selected.length ? byHand.index : 0;
  }, control);
  return control;
}

function outlineControls(show) {
  const input = element("input", { type: "number", min: 1, step: "any", required: "", "aria-label": say("level") });
  const level = element("label", { hidden: "" }, element("span", {}, say("level")), input);
  input.addEventListener("input", () => input.validity.valid && show({ level: input.valueAsNumber / 100 }));
  const kinds = choice(say("outline"), [say("none"), ...OUTLINES.map((kind) => say(`${kind}Outline`))], 0, (at) => {
    const outline = OUTLINES[at - 1];
    Object.assign(input, outline === "hull" ? { max: 100, value: 100 } : { max: 99.99, value: 95 });
    level.hidden = !outline;
    show({ outline, level: input.valueAsNumber / 100 });
  });
  return [kinds, level];
}

export function mapPanel(figure, holder, { selects = true } = {}) {
  const { titles } = page.rows.components;
  const options = colourings();
  const shown = {
    axes: [0, Math.min(1, titles.length - 1), -1],
    by: options[0],
    hidden: new Set(),
    arrows: false,
    lasso: false,
    outline: null,
    level: null,
  };
  const [legend, note] = [element("div", { class: "controls legend" }), aside("")];

  function describe() {
    const axes = shown.axes.slice(0, shown.axes[2] >= 0 && hasWebGL() ? 3 : 2);
    const [x, y, z] = axes.map((k) => `score${k}`);
    const data = colouredTraces(shown.by, shown.hidden).map((trace) => ({ type: "rows", x, y, z, ...trace }));
    const arrows = shown.arrows ? loadingArrows(axes) : null;
    const grey = data[0].name === say("unknown") && shown.by.values ? say("greyNote") : "";
    const lines = shown.outline && (z ? { traces: [], note: say("flatOnly") } : groupOutlines(shown, axes));
    if (lines) data.push(...lines.traces);
    const noDepth = shown.axes[2] >= 0 && !z && say("noDepth");
    note.textContent = [lines?.note, arrows?.note, grey, noDepth].filter(Boolean).join(" ");
    const [xaxis, yaxis, zaxis] = axes.map((k) => ({ title: { text: titles[k] } }));
    const flat = { xaxis, yaxis: { ...yaxis, scaleanchor: "x" }, dragmode: shown.lasso ? "lasso" : undefined };
    const layout = z ? { scene: { xaxis, yaxis, zaxis, aspectmode: "data", camera: { eye: EYE } } } : flat;
    const beside = shown.by.member
      ? LEGEND_KEY + largest(shown.by.labels.map(textWidth))
      : shown.by.values && COLOUR_BAR;
    if (shown.by.values) layout.margin = { r: beside };
    const saved = { showlegend: Boolean(shown.by.member), margin: beside ? { r: beside } : {} };
    const hidden =
      shown.hidden.size &&
      say("hiddenGroups", { names: commaList([...shown.hidden].map((at) => shown.by.labels[at])) });
    const coloured = shown.by.member && say("colouredBy", { name: shown.by.name });
    const notes = [coloured, hidden, lines?.note, arrows?.note, grey];
    const table = () => mapTable(axes, shown.by, arrows);
    return { data: arrows ? [...data, arrows.trace] : data, layout, height: 400, zoom: "xy", saved, notes, table };
  }

  const show = (parts) => {
    Object.assign(shown, parts);
    legend.replaceChildren(...legendButtons(shown.by, shown.hidden, () => chart.refresh()));
    if (parts.axes) chart.resetZoom();
    else chart.refresh();
  };
  const axisChoice = (label, at, first = []) =>
    choice(say(label), [...first, ...titles], shown.axes[at] + first.length, (k) =>
      show({ axes: shown.axes.with(at, k - first.length) }),
    );
  holder.append(
    controls(axisChoice("across", 0), axisChoice("up", 1), titles.length > 2 && axisChoice("depth", 2, [say("flat")])),
    controls(
      choice(
        say("colour"),
        options.map(({ name }) => name),
        0,
        (at) => show({ by: options[at], hidden: new Set() }),
      ),
      selects && groupSelector(),
      selects && toggle(say("lasso"), false, (lasso) => show({ lasso })),
      page.rows.columns.names.length > 0 && toggle(say("arrows"), false, (arrows) => show({ arrows })),
      ...(selects && titles.length > 1 ? outlineControls(show) : []),
    ),
  );
  const chart = new Chart(figure, holder, describe);
  holder.append(legend, note);
  onChange(({ theme }) => theme && show({}), legend);
  show({});
}
