// The report: the explorer and its search, over the one fit that the page holds.

import { EXPLORER_PANELS, startExploring } from "../panels/explorer.js";
import { searchBox } from "../panels/search.js";
import { mountPage } from "./figures.js";

document.querySelector("nav").prepend(searchBox());
startExploring();
await mountPage(EXPLORER_PANELS);
