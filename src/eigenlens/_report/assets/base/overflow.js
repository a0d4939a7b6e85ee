// Saying so where part of something is hidden to the right. Phones show no scroll bar.

import { element } from "./dom.js";
import { say } from "./store.js";

export function hintAtOverflow(frame) {
  const hint = element("p", { class: "aside sideways", hidden: "" }, say("sideways"));
  frame.before(hint);
  const observer = new ResizeObserver(() =>
    requestAnimationFrame(() => {
      hint.hidden = frame.scrollWidth <= frame.clientWidth + 2;
    }),
  );
  for (const part of [frame, ...frame.children]) observer.observe(part);
}
