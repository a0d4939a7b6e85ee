// The lesson: its panels.

import { copyButton } from "../base/copying.js";
import { controls } from "../base/dom.js";
import { choicesPanel } from "../panels/choices.js";
import { pairsPanel, rebuiltPairsPanel, rebuiltPanel, seriesPanel } from "../panels/columns.js";
import { linePanel } from "../panels/line.js";
import { mapPanel } from "../panels/map.js";
import { galleryPanel, mixerPanel } from "../panels/pictures.js";
import { scenePanel } from "../panels/scenes.js";
import { mountPage } from "./figures.js";

for (const block of document.querySelectorAll(".code")) block.append(controls(copyButton(block.querySelector("code"))));
await mountPage({
  choices: choicesPanel,
  gallery: galleryPanel,
  line: linePanel,
  map: (figure, holder) => mapPanel(figure, holder, { selects: false }),
  mixer: mixerPanel,
  pairs: pairsPanel,
  rebuilt: rebuiltPanel,
  rebuiltPairs: rebuiltPairsPanel,
  scene: scenePanel,
  series: seriesPanel,
});
