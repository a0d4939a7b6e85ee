// A few charts that the reader moves between: two by buttons, and more by a slider.

import { Chart } from "../base/chart.js";
import { aside, button, controls, slider, status } from "../base/dom.js";
import { page, say } from "../base/store.js";

export function choicesPanel(figure, holder) {
  const { options } = page.charts[figure.dataset.name];
  const [title, remark] = [status(), aside("")];
  let chosen = options[0];
  const choose = (at) => {
    chosen = options[at];
    [title.textContent, remark.textContent] = [chosen.title, chosen.remarks.join(" ")];
    for (const [number, tab] of tabs.entries()) tab.ariaPressed = number === at;
    chart.refresh();
  };
  const tabs = options.length > 2 ? [] : options.map((option, at) => button(option.title, () => choose(at)));
  const sliding = () => [controls(slider(say("components"), 0, options.length - 1, 0, choose)), title];
  holder.append(...(tabs.length ? [controls(...tabs)] : sliding()));
  const chart = new Chart(figure, holder, () => ({ ...chosen.spec, title: chosen.title, notes: chosen.remarks }));
  holder.append(remark);
  choose(0);
}
