// New rows against a model's limits. Its charts have no controls of their own.

import { mount } from "./figures.js";

mount({});
