// Panels on the columns: one beside its reconstruction, and one against another.

import { Chart } from "../base/chart.js";
import { choice, controls, slider, status, toggle } from "../base/dom.js";
import { extent, known, largest, percent, range, shown } from "../base/numbers.js";
import { cellsOf, channel, everyRow, inDataUnits, rebuiltCell, score } from "../base/rows.js";
import { page, say } from "../base/store.js";

const rowNames = () => [say("row"), "label"];

/** Limits that hold the column and its error with any number of components, so the slider never moves the axes. */
function fixedLimits(column) {
  const { means, backward } = page.rows.columns;
  const values = channel(cellsOf(column));
  const sums = values.map(() => means[column]);
  const [ends, errors] = [extent(values, 1e-9), []];
  for (const [k, weight] of backward[column].entries()) {
    for (const row of range(values.length)) sums[row] += score(k, row) * weight;
    const rebuilt = sums.map((sum) => inDataUnits(column, sum));
    ends.push(...extent(rebuilt, 1e-9));
    errors.push(largest(known(values.map((value, row) => (value === null ? null : Math.abs(value - rebuilt[row]))))));
  }
  return { values: extent(ends), errors: extent([-largest(errors), largest(errors)]) };
}

const errorsOf = (original, rebuilt) => original.map((value, row) => (value === null ? null : value - rebuilt[row]));

function overTime(name, original, rebuilt, limits) {
  const line = (y, label, look) => ({ type: "rows", x: "along", y, mode: "lines", name: label, line: look });
  const data = [
    line(original, page.recovery.valuesName, { color: "@grey", width: 2 }),
    line(rebuilt, say("reconstruction"), { color: "@0" }),
    { ...line(errorsOf(original, rebuilt), say("error"), { color: "@1" }), yaxis: "y2" },
  ];
  const layout = {
    xaxis: { type: "date", anchor: "y2" },
    yaxis: { title: { text: name }, range: limits.values, domain: [0.34, 1] },
    yaxis2: { title: { text: say("error") }, range: limits.errors, domain: [0, 0.28], nticks: 4 },
    showlegend: true,
  };
  return { data, layout, height: 440, zoom: "x" };
}

function againstItself(name, original, rebuilt, { values: ends }) {
  const layout = {
    xaxis: { title: { text: `${name}, ${page.recovery.valuesName}` }, range: ends, zeroline: false },
    yaxis: { title: { text: say("reconstruction") }, range: ends, zeroline: false },
    shapes: [{ type: "line", x0: ends[0], x1: ends[1], y0: ends[0], y1: ends[1], line: { color: "@muted", width: 1 } }],
  };
  const points = { type: "rows", x: original, y: rebuilt, marker: { color: "@0" } };
  return { data: [points], layout, height: 440, maxWidth: 620, zoom: "xy" };
}

export function rebuiltPanel(figure, holder) {
  const { columns, components, dated } = page.rows;
  const now = { column: 0, count: page.firstCount ?? components.kept, limits: fixedLimits(0), overTime: dated };
  const line = status();

  function describe() {
    const { column, count, limits } = now;
    const name = columns.names[column];
    const [share, rmse] = [page.recovery.shares, page.recovery.rmse].map((figures) => figures[count - 1][column]);
    const { quantity } = page.recovery;
    const fit =
      share === null
        ? say("constant", { column: name })
        : say("columnFit", {
            count,
            column: name,
            quantity,
            share: percent(share),
            rmse: shown(rmse, columns.spreads[column], 4),
          });
    line.textContent = `${fit} ${say("kept", { count: components.kept })}`;
    const original = channel(cellsOf(column));
    const rebuilt = everyRow().map((row) => inDataUnits(column, rebuiltCell(column, row, count)));
    const title = say("rebuiltColumn", { column: columns.wholeNames[column], count });
    const table = () => ({
      columns: [
        rowNames(),
        [columns.wholeNames[column], original],
        [title, rebuilt],
        [say("error"), errorsOf(original, rebuilt)],
      ],
    });
    return {
      ...(now.overTime ? overTime : againstItself)(name, original, rebuilt, limits),
      title,
      notes: [fit],
      table,
    };
  }

  const chooseColumn = (column) => {
    Object.assign(now, { column, limits: fixedLimits(column) });
    if (now.overTime) chart.refresh();
    else chart.resetZoom();
  };
  const chooseCount = (count) => {
    now.count = count;
    chart.refresh();
  };
  const parity = toggle(say("parity"), false, (on) => {
    now.overTime = !on;
    chart.resetZoom();
  });
  const count = slider(say("components"), 1, components.titles.length, now.count, chooseCount);
  holder.append(controls(choice(say("column"), columns.names, 0, chooseColumn), count, dated && parity), line);
  const chart = new Chart(figure, holder, describe);
}

function standardised(column) {
  const { means, spreads } = page.rows.columns;
  return channel(`value${column}`).map((value) =>
    value === null ? null : (value - means[column]) / (spreads[column] || 1),
  );
}

/** The report's own stack of columns, which can be standardised to share one scale. */
export function seriesPanel(figure, holder) {
  const spec = page.charts[figure.dataset.name];
  let scaled = false;
  const describe = () => {
    if (!scaled && !spec.oneUnit) return spec;
    const values = (name) => (scaled ? standardised(Number(name.replace("value", ""))) : channel(name));
    const data = spec.data.map((trace) => ({ ...trace, y: values(trace.y) }));
    const ends = extent(data.flatMap(({ y }) => extent(y, 1e-9)));
    const layout = Object.entries(spec.layout).map(([key, part]) => [
      key,
      key.startsWith("yaxis") ? { ...part, range: ends } : part,
    ]);
    const columns = spec.table.columns.map(([name, cells], at) => [name, at ? values(cells) : cells]);
    const notes = [scaled && say("standardisedNote")];
    return { ...spec, data, layout: Object.fromEntries(layout), table: { columns }, notes };
  };
  const scale = (on) => {
    scaled = on;
    chart.refresh();
  };
  holder.append(controls(toggle(say("standardised"), false, scale)));
  const chart = new Chart(figure, holder, describe);
}

/** Any two columns. `traces(pair)` gives their points, each with a `heading` for a column's name, and `control(chart)` makes a further control. */
function twoColumns(figure, holder, traces, control) {
  const { names, wholeNames } = page.rows.columns;
  const pair = [0, 1];
  const describe = () => {
    const sets = traces(pair);
    const [xaxis, yaxis] = pair.map((column) => ({ title: { text: sets[0].heading(names[column]) } }));
    const data = sets.map(({ heading, ...trace }) => ({ type: "rows", ...trace }));
    const columns = sets.flatMap(({ heading, x, y }) =>
      [x, y].map((cells, at) => [heading(wholeNames[pair[at]]), cells]),
    );
    const layout = { xaxis, yaxis, showlegend: data.length > 1 };
    return { data, layout, height: 400, maxWidth: 620, zoom: "xy", table: { columns: [rowNames(), ...columns] } };
  };
  const chooser = (label, at) =>
    choice(say(label), names, pair[at], (column) => {
      pair[at] = column;
      chart.resetZoom();
    });
  const bar = holder.appendChild(controls(chooser("across", 0), chooser("up", 1)));
  const chart = new Chart(figure, holder, describe);
  bar.append(control(chart));
}

export function pairsPanel(figure, holder) {
  let scaled = false;
  const traces = (pair) => {
    const [x, y] = pair.map((column) => (scaled ? standardised(column) : `value${column}`));
    return [
      { x, y, heading: (column) => (scaled ? say("inDeviations", { column }) : column), marker: { color: "@0" } },
    ];
  };
  twoColumns(figure, holder, traces, (chart) =>
    toggle(say("standardised"), false, (on) => {
      scaled = on;
      chart.resetZoom();
    }),
  );
}

export function rebuiltPairsPanel(figure, holder) {
  let count = 1;
  const traces = (pair) => {
    const [x, y] = pair.map((column) => everyRow().map((row) => rebuiltCell(column, row, count)));
    const original = {
      x: `value${pair[0]}`,
      y: `value${pair[1]}`,
      name: page.recovery.preparedName,
      heading: (column) => column,
      marker: { color: "@pale" },
    };
    const heading = (column) => say("rebuiltColumn", { column, count });
    return [original, { x, y, heading, name: say("rebuiltFrom", { count }), marker: { color: "@0" } }];
  };
  twoColumns(figure, holder, traces, (chart) =>
    slider(say("components"), 1, page.rows.components.titles.length, count, (to) => {
      count = to;
      chart.refresh();
    }),
  );
}
