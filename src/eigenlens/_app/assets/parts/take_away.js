// Files to keep: the documents, any figure, and the command and the Python that repeat the analysis.

import { copyButton } from "../../../_report/assets/base/copying.js";
import { aside, button, controls, element } from "../../../_report/assets/base/dom.js";
import { range } from "../../../_report/assets/base/numbers.js";
import { page, say } from "../../../_report/assets/base/store.js";
import { byId, showMishap } from "./notices.js";
import { addTask, analysisAsked, ask, runErrand } from "./requests.js";
import { session, updateSession } from "./session.js";

const WIDTHS = [89, 120, 183];
const FORMATS = ["png", "tiff", "pdf", "svg", "eps"];
const LONGEST_FOR_WINDOWS = 8000;
const MOST_AXES = 12;
// What the latest fit has to take, or null while there is none.
let offered = null;

function download(what, picture) {
  async function run(signal) {
    const { file } = await ask({ kind: "download", what, picture, dismissed: session.now.dismissed }, signal);
    element("a", { href: `files/${file}`, download: "" }).click();
  }
  runErrand({ run, failed: showMishap, busy: "preparing" });
}

function codeBlock(heading, text) {
  const code = element("code", { class: "command", tabindex: 0 }, text);
  return element(
    "div",
    {},
    element("div", { class: "head" }, element("h3", {}, heading), controls(copyButton(code))),
    code,
  );
}

/** The reader's choices, as far as this fit allows them. */
function pictureAsked() {
  const { kind, color = null, across = 1, up = 2, ...others } = session.picture;
  const inRange = Math.max(across, up) <= offered.components;
  return {
    width: WIDTHS[1],
    ...others,
    kind: offered.figures.includes(kind) ? kind : offered.figures[0],
    color: offered.colourings.includes(color) ? color : null,
    components: inRange ? [across, up] : [1, 2],
  };
}

function pictureMenu(label, name, choices, value) {
  const menu = element("select", { id: `picture-${name}` }, ...choices.map(([, text]) => element("option", {}, text)));
  menu.selectedIndex = Math.max(
    choices.findIndex(([own]) => own === value),
    0,
  );
  menu.onchange = () => choosePicture({ [name]: choices[menu.selectedIndex][0] }, menu.id);
  return element("label", {}, element("span", {}, say(label)), menu);
}

function choosePicture(parts, id) {
  // Choosing the other axis's component swaps the two.
  const [across, up] = pictureAsked().components;
  const swapped = parts.across === up ? { up: across } : parts.up === across ? { across: up } : {};
  updateSession({ picture: { ...session.picture, ...parts, ...swapped } });
  drawPictureControls();
  byId(id).focus();
}

function drawPictureControls() {
  const { kind, width, format, color, ellipses, components, bare = false } = pictureAsked();
  const isMap = kind === "scores" || kind === "biplot";
  const prefix = kind === "biplot" && session.now.extras.rotation ? "RC" : "PC";
  const axes = range(Math.min(offered.components, MOST_AXES)).map((k) => [k + 1, `${prefix}${k + 1}`]);
  const usual = [null, say("automatic")];
  const outlines = [
    usual,
    ["none", say("none")],
    ...["data", "mean", "hull"].map((each) => [each, say(`${each}Outline`)]),
  ];
  const box = Object.assign(element("input", { type: "checkbox", id: "picture-bare" }), { checked: bare });
  box.onchange = () => choosePicture({ bare: box.checked }, box.id);
  const onPlane = isMap || kind === "correlation_circle";
  const parts = [
    pictureMenu(
      "figure",
      "kind",
      offered.figures.map((each) => [each, page.figures[each]]),
      kind,
    ),
    onPlane && pictureMenu("across", "across", axes, components[0]),
    onPlane && pictureMenu("up", "up", axes, components[1]),
    isMap && pictureMenu("colour", "color", [usual, ...offered.colourings.map((name) => [name, String(name)])], color),
    isMap && pictureMenu("outline", "ellipses", outlines, ellipses),
    pictureMenu(
      "width",
      "width",
      WIDTHS.map((each) => [each, `${each} mm`]),
      width,
    ),
    pictureMenu(
      "format",
      "format",
      FORMATS.map((each) => [each, each.toUpperCase()]),
      format,
    ),
    element("label", {}, box, say("bare")),
    button(say("saveFigure"), () => download("picture", pictureAsked()), { class: "primary" }),
  ];
  byId("picture-controls").replaceChildren(...parts.filter(Boolean));
}

const previewTask = {
  busy: "preparing",
  background: true,
  key: () => (session.view === "take" && offered ? JSON.stringify([analysisAsked(), pictureAsked()]) : null),
  async run(signal) {
    const picture = pictureAsked();
    const { file, caption, command } = await ask({ kind: "download", what: "preview", picture }, signal);
    const image = element("img", { src: `files/${file}`, alt: caption, style: `width: ${1.25 * picture.width}mm` });
    byId("preview").replaceChildren(
      image,
      picture.bare ? aside(caption) : "",
      element("code", { class: "command" }, command),
    );
  },
  failed: ({ message }) => byId("preview").replaceChildren(element("p", { class: "flagged" }, message)),
};

export function showOffers(event) {
  offered = event?.offers ?? null;
  byId("take").inert = !event;
  byId("take").classList.toggle("stale", !event);
  if (!event) return;
  const files = [...offered.files, ...(session.now.data.made ? ["data"] : [])];
  const tile = (what) =>
    button(
      element("span", {}, element("b", {}, say(`${what}File`)), element("small", {}, say(`${what}About`))),
      () => download(what),
      { class: "tile" },
    );
  byId("files").replaceChildren(...files.map(tile));
  drawPictureControls();
  const { shell, python } = event.repeat;
  const long = shell.length > LONGEST_FOR_WINDOWS ? aside(say("longCommand")) : "";
  byId("repeat").replaceChildren(codeBlock(say("commandLine"), shell), long, codeBlock("Python", python));
}

export const startTakingAway = () => addTask(previewTask);
