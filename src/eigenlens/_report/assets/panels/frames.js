// One frame of a scene, and the graph beside it, as charts.

import { page } from "../base/store.js";
import { textWidth } from "../base/text_size.js";

const THUMBNAIL_SIZE = 0.16; // of the view's reach
const [TAG_GAP, LONG_TAG] = [6, 60]; // pixels
const QUIET = { hoverinfo: "skip", mode: "lines" };

export const toneOf = (tone) => `@${{ "-1": "pale", "-2": "ink", "-3": "grey" }[tone] ?? tone}`;

/** The pool's array `number` as points, in the data's units. */
function pooledPoints(number, reach) {
  const { pool, units } = page.scenes;
  return pool[number].flatMap((x, at, all) => (at % 2 ? [] : [[(x * reach) / units, (all[at + 1] * reach) / units]]));
}

const coordinates = (points) => ({
  x: points.map((point) => point?.[0] ?? null),
  y: points.map((point) => point?.[1] ?? null),
});

function marks(frame, reach) {
  // Overlapping boxes of one trace do not darken, so their outlines are drawn too.
  const boxes = frame.boxes.map(([corners, tone]) => {
    const outlines = pooledPoints(corners, reach).flatMap(([x, y]) => [[0, 0], [x, 0], [x, y], [0, y], [0, 0], null]);
    return {
      ...QUIET,
      ...coordinates(outlines),
      fill: "toself",
      fillcolor: toneOf(tone),
      opacity: 0.2,
      line: { color: "@ink", width: 0.6 },
    };
  });
  const lines = frame.lines.map(([ends, tone, bold]) => {
    const path = pooledPoints(ends, reach).flatMap((point, at) => (at % 2 ? [point, null] : [point]));
    return { ...QUIET, ...coordinates(path), line: { color: toneOf(tone), width: bold ? 2 : 1 } };
  });
  const dots = frame.dots.map(([places, tones, small]) => {
    const [points, colours] = [pooledPoints(places, reach), page.scenes.pool[tones].map(toneOf)];
    const size = (small ? 5 : 8) * (points.length < 100 ? 1 : 0.75);
    return {
      ...QUIET,
      ...coordinates(points),
      mode: "markers",
      marker: { size, color: colours.length > 1 ? colours : colours[0] },
    };
  });
  return [...boxes, ...lines, ...dots];
}

function tagAnnotations([text, x, y, tone, arrow, strong]) {
  const [out, rise] = [x, y].map((part) => (arrow ? Math.round((1.2 * part) / (Math.hypot(x, y) || 1)) : 0));
  // A long name runs back over its arrow, since it would leave the picture.
  const [across, up] = out && textWidth(text) > LONG_TAG ? [-out, rise || -1] : [out, rise];
  const anchors = { xanchor: ["right", "center", "left"][across + 1], yanchor: ["top", "middle", "bottom"][up + 1] };
  const words = {
    text,
    x,
    y,
    ...anchors,
    xshift: TAG_GAP * across,
    yshift: TAG_GAP * up,
    showarrow: false,
    bgcolor: "@card",
    opacity: 0.9,
    ...(strong && { font: { size: 16 } }),
    borderpad: strong ? 2 : 0,
  };
  const shaft = {
    text: "",
    x,
    y,
    ax: 0,
    ay: 0,
    axref: "x",
    ayref: "y",
    arrowhead: 2,
    arrowsize: 0.8,
    arrowwidth: 2.5,
    arrowcolor: toneOf(tone),
  };
  return [...(arrow ? [shaft] : []), ...(text ? [words] : [])];
}

export function squareAxis(title, reach, dtick, grid) {
  const frame = { showline: true, mirror: true, linecolor: "@grey", ticks: "outside", constrain: "domain" };
  // A title that came and went would move the picture.
  return { ...frame, title: { text: title || " " }, range: [-reach, reach], dtick, showgrid: grid, zeroline: grid };
}

export function frameSpec(scene, frame) {
  const [reach] = frame.view;
  const [xaxis, yaxis] = frame.titles.map((title) => squareAxis(title, ...frame.view));
  const images = frame.thumbnails.map((at) => {
    const [x, y, source] = scene.thumbnails[at];
    const size = THUMBNAIL_SIZE * reach;
    return { x, y, source, xref: "x", yref: "y", sizex: size, sizey: size, xanchor: "center", yanchor: "middle" };
  });
  const layout = {
    xaxis,
    yaxis: { ...yaxis, scaleanchor: "x" },
    images,
    annotations: frame.tags.flatMap(tagAnnotations),
    margin: { l: 58, b: 48 },
  };
  return { data: marks(frame, reach), layout, height: 470, square: true };
}

export function graphSpec(graph, cursor) {
  const upright = (x, color, dash) => ({
    type: "line",
    x0: x,
    x1: x,
    yref: "paper",
    y0: 0,
    y1: 1,
    line: { color, dash, width: 1.5 },
  });
  const layout = {
    xaxis: { title: { text: graph.title }, zeroline: false },
    yaxis: { nticks: 4, rangemode: "tozero" },
    shapes: [...graph.marks.map(([, x]) => upright(x, "@grey", "dot")), upright(cursor, "@ink", "solid")],
    annotations: graph.marks.map(([text, x]) => ({
      text,
      x,
      y: 1,
      yref: "paper",
      yanchor: "bottom",
      showarrow: false,
    })),
    margin: { t: 24, l: 36, b: 44 },
  };
  const data = graph.curves.map(([name, y, tone]) => ({
    ...QUIET,
    x: graph.x,
    y,
    name,
    line: { color: toneOf(tone) },
  }));
  return { data, layout, height: 180 };
}
