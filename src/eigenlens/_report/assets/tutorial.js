// The lesson: its panels.

import { choicesPanel } from "./choices.js";
import { pairsPanel, rebuiltPairsPanel, rebuiltPanel, seriesPanel } from "./columns.js";
import { mount } from "./figures.js";
import { linePanel } from "./line.js";
import { mapPanel } from "./map.js";
import { galleryPanel, mixerPanel } from "./pictures.js";
import { scenePanel } from "./scenes.js";

mount({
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
