// Rows that are images: as they were, rebuilt from some components, and under the pointer.

import { button, choice, controls, element, slider, status } from "../base/dom.js";
import { percent, range, shown, signed } from "../base/numbers.js";
import { page, say } from "../base/store.js";
import { openRow } from "../base/tables.js";

const GALLERY_IMAGES = 8;
const POINTER_GAP = 36;
const MIXED_COMPONENTS = 12;
const MOST_DEVIATIONS = 3;
const unpackedPictures = new WeakMap();

// In the lesson, the images are not the page's rows.
const imageRows = () => page.pictures.rows ?? page.rows;

function pictureParts() {
  if (!unpackedPictures.has(page.pictures)) {
    const sheet = Object.assign(new Image(), { src: page.pictures.sheet });
    const components = Int8Array.from(atob(page.pictures.components), (letter) => letter.charCodeAt(0));
    unpackedPictures.set(page.pictures, { sheet: sheet.decode().then(() => sheet), components });
  }
  return unpackedPictures.get(page.pictures);
}

function blankPicture(label) {
  const [height, width] = page.pictures.shape;
  return element("canvas", { class: "picture", role: "img", "aria-label": label, width, height });
}

export function rowPicture(row) {
  const canvas = blankPicture(imageRows().labels[row]);
  const { across } = page.pictures;
  const [left, top] = [(row % across) * canvas.width, Math.floor(row / across) * canvas.height];
  pictureParts().sheet.then((sheet) => canvas.getContext("2d").drawImage(sheet, -left, -top));
  return canvas;
}

/** The mean image, plus these amounts of the first components. */
function paintSum(canvas, scores) {
  const { mean, steps, shape } = page.pictures;
  const { components } = pictureParts();
  const values = Float32Array.from(mean);
  for (const [k, score] of scores.entries()) {
    const amount = score * steps[k];
    for (let at = 0; at < values.length; at++) values[at] += amount * components[k * values.length + at];
  }
  const [height, width, channels] = shape;
  const image = new ImageData(width, height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (const colour of [0, 1, 2])
      image.data[4 * pixel + colour] = 255 * values[pixel * channels + (colour % channels)];
    image.data[4 * pixel + 3] = 255;
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

/** The rebuilt pictures of some rows, and the slider that sets how many components they have. */
export function rebuiltPictures(rows, changed) {
  const { titles, kept } = imageRows().components;
  const canvases = rows.map(() => blankPicture(say("reconstruction")));
  const paint = (count) => {
    for (const [at, row] of rows.entries())
      paintSum(
        canvases[at],
        range(count).map((k) => imageRows().channels[`score${k}`][row]),
      );
    changed(count);
  };
  paint(kept);
  return { canvases, control: slider(say("components"), 1, titles.length, kept, paint) };
}

export function galleryPanel(_, holder) {
  const { labels, components } = imageRows();
  const shownCount = Math.min(GALLERY_IMAGES, labels.length);
  const rows = range(shownCount).map((at) => Math.round((at * (labels.length - 1)) / (shownCount - 1)));
  const line = status();
  const { canvases, control } = rebuiltPictures(rows, (count) => {
    const { shares, rmse, quantity } = page.pictures.recovery ?? page.recovery;
    const fit = say("wholeFit", {
      count,
      quantity,
      share: percent(shares[count - 1]),
      rmse: shown(rmse[count - 1], rmse[0]),
    });
    line.textContent = `${fit} ${say("kept", { count: components.kept })}`;
  });
  const pairs = rows.map((row, at) => {
    const pair = element("span", {}, rowPicture(row), canvases[at]);
    return page.pictures.rows ? pair : button(pair, () => openRow(row));
  });
  holder.append(controls(control), line, element("div", { class: "gallery" }, ...pairs));
}

export function mixerPanel(_, holder) {
  const { titles, deviations } = imageRows().components;
  const now = { component: 0, deviations: 2 };
  const [canvases, labels] = [
    range(3).map(() => blankPicture(say("reconstruction"))),
    range(3).map(() => element("span")),
  ];
  const mix = (parts) => {
    Object.assign(now, parts);
    for (const [at, way] of [-1, 0, 1].entries()) {
      const amount = way * now.deviations;
      paintSum(canvases[at], [...Array(now.component).fill(0), amount * deviations[now.component]]);
      labels[at].textContent = way ? say("deviations", { amount: signed(amount) }) : say("mean");
    }
  };
  const amount = slider(say("amount"), 0, MOST_DEVIATIONS, now.deviations, (to) => mix({ deviations: to }));
  amount.lastChild.step = 0.1;
  const component = choice(say("component"), titles.slice(0, MIXED_COMPONENTS), 0, (at) => mix({ component: at }));
  holder.append(controls(component, amount), element("div", { class: "mixer" }, ...canvases, ...labels));
  mix({});
}

export function showPicturesOnHover() {
  const tip = element("div", { id: "picture-tip", hidden: "" });
  document.body.append(tip);
  let pointer = null;
  const follow = (event) => {
    pointer = event;
  };
  addEventListener("pointermove", follow, { capture: true });
  addEventListener("rowhover", ({ detail: row }) => {
    tip.hidden = row === null || pointer === null || !page.pictures;
    if (tip.hidden) return;
    tip.replaceChildren(rowPicture(row));
    Object.assign(tip.style, { left: `${pointer.clientX}px`, top: `${pointer.clientY + POINTER_GAP}px` });
  });
}
