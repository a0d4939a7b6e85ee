// Elements and controls. Strings only ever become text nodes, so users' labels are never parsed as HTML.

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(content, pressed, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, content);
  made.addEventListener("click", () => pressed(made));
  return made;
}

/** A button that stays down. */
export function toggle(content, on, changed) {
  const flip = (self) => {
    const now = self.getAttribute("aria-pressed") !== "true";
    self.setAttribute("aria-pressed", now);
    changed(now);
  };
  return button(content, flip, { "aria-pressed": on });
}

/** `changed` is given the position of the option. */
export function choice(label, options, selected, changed) {
  const select = element("select", { "aria-label": label });
  for (const text of options) select.append(element("option", {}, text));
  select.selectedIndex = selected;
  select.addEventListener("change", () => changed(select.selectedIndex));
  return element("label", {}, element("span", {}, label), select);
}

export function slider(label, min, max, value, changed) {
  const input = element("input", { type: "range", min, max, value, "aria-label": label });
  input.addEventListener("input", () => changed(Number(input.value)));
  return element("label", { class: "grows" }, element("span", {}, label), input);
}

export const controls = (...children) => element("div", { class: "controls" }, ...children);
export const aside = (text) => element("p", { class: "aside" }, text);
export const status = () => element("p", { class: "status", "aria-live": "polite" });
