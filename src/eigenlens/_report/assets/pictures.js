// Rows that are images: as they were, rebuilt from some components, and under the pointer.

import { button, controls, element, slider, status } from "./dom.js";
import { percent, range, shown } from "./numbers.js";
import { score } from "./rows.js";
import { change, page, say } from "./store.js";

const GALLERY_IMAGES = 8;
const POINTER_GAP = 36;
let unpackedPictures;

function pictureParts() {
  if (!unpackedPictures) {
    const sheet = Object.assign(new Image(), { src: page.pictures.sheet });
    const components = Int8Array.from(atob(page.pictures.components), (letter) => letter.charCodeAt(0));
    unpackedPictures = { sheet: sheet.decode().then(() => sheet), components };
  }
  return unpackedPictures;
}

function blankPicture(label) {
  const [height, width] = page.pictures.shape;
  return element("canvas", { class: "picture", role: "img", "aria-label": label, width, height });
}

export function rowPicture(row) {
  const canvas = blankPicture(page.rows.labels[row]);
  const { across } = page.pictures;
  const [left, top] = [(row % across) * canvas.width, Math.floor(row / across) * canvas.height];
  pictureParts().sheet.then((sheet) => canvas.getContext("2d").drawImage(sheet, -left, -top));
  return canvas;
}

function paintRebuilt(canvas, row, count) {
  const { mean, steps, shape } = page.pictures;
  const { components } = pictureParts();
  const values = Float32Array.from(mean);
  for (let k = 0; k < count; k++) {
    const amount = score(k, row) * steps[k];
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
  const { titles, kept } = page.rows.components;
  const canvases = rows.map(() => blankPicture(say("reconstruction")));
  const paint = (count) => {
    for (const [at, row] of rows.entries()) paintRebuilt(canvases[at], row, count);
    changed(count);
  };
  paint(kept);
  return { canvases, control: slider(say("components"), 1, titles.length, kept, paint) };
}

export function galleryPanel(_, holder) {
  const { labels, components } = page.rows;
  const shownCount = Math.min(GALLERY_IMAGES, labels.length);
  const rows = range(shownCount).map((at) => Math.round((at * (labels.length - 1)) / (shownCount - 1)));
  const line = status();
  const { canvases, control } = rebuiltPictures(rows, (count) => {
    const { shares, rmse, quantity } = page.recovery;
    const fit = say("wholeFit", {
      count,
      quantity,
      share: percent(shares[count - 1]),
      rmse: shown(rmse[count - 1], rmse[0]),
    });
    line.textContent = `${fit} ${say("kept", { count: components.kept })}`;
  });
  const pairs = rows.map((row, at) =>
    button(element("span", {}, rowPicture(row), canvases[at]), () => change({ picked: row })),
  );
  holder.append(controls(control), line, element("div", { class: "gallery" }, ...pairs));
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
    tip.hidden = row === null || pointer === null;
    if (tip.hidden) return;
    tip.replaceChildren(rowPicture(row));
    Object.assign(tip.style, { left: `${pointer.clientX}px`, top: `${pointer.clientY + POINTER_GAP}px` });
  });
}
