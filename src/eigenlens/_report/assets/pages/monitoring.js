// New rows against a model's limits. Its charts have no controls of their own.

import { mountPage } from "./figures.js";

await mountPage({});
