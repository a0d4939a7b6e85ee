// Copying code.

import { button } from "./dom.js";
import { say } from "./store.js";

export function copyButton(code) {
  return button(say("copy"), async (self) => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      if (!document.execCommand("copy")) return;
    }
    self.textContent = say("copied");
  });
}
