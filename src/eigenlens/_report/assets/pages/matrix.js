// The report on a correlation or covariance matrix, which has figures but no rows to explore.

import { mountPage } from "./figures.js";

await mountPage({});
