// Scenes: frames that are played or stepped through.

import { Chart } from "./chart.js";
import { aside, button, controls, element, slider, status } from "./dom.js";
import { page, say } from "./store.js";

const FRAME_MILLISECONDS = 90;
const toneOf = (tone) => `@${{ "-1": "grey", "-2": "ink" }[tone] ?? tone}`;

function frameSpec(scene, frame) {
  const unit = scene.reach / page.scenes.steps;
  const part = (number, offset, stride) =>
    page.scenes.pool[number].filter((_, at) => at % stride === offset).map((value) => value * unit);
  const path = (number, offset) =>
    part(number, offset, 4).flatMap((start, at) => [start, unit * page.scenes.pool[number][4 * at + 2 + offset], null]);
  const quiet = { hoverinfo: "skip", mode: "lines" };
  const boxes = frame.boxes.map(([tone, corners]) => {
    const [x, y] = [
      part(corners, 0, 2).flatMap((x) => [0, x, x, 0, null]),
      part(corners, 1, 2).flatMap((y) => [0, 0, y, y, null]),
    ];
    return {
      ...quiet,
      x,
      y,
      fill: "toself",
      fillcolor: toneOf(tone),
      opacity: 0.15,
      line: { color: toneOf(tone), width: 0.5 },
    };
  });
  const lines = frame.lines.map(([tone, ends]) => ({
    ...quiet,
    x: path(ends, 0),
    y: path(ends, 1),
    line: { color: toneOf(tone), width: 1 },
  }));
  const tones = page.scenes.pool[frame.tones].map(toneOf);
  const points = {
    ...quiet,
    mode: "markers",
    x: part(frame.points, 0, 2),
    y: part(frame.points, 1, 2),
    marker: { color: tones.length > 1 ? tones : tones[0] },
  };
  const arrows = frame.arrows.map(([tone, label, x, y]) => ({
    type: "arrows",
    x: [x * unit],
    y: [y * unit],
    text: [label],
    color: toneOf(tone),
  }));
  const [xaxis, yaxis] = scene.titles.map((text) => ({
    title: { text: frame.axes ? text : " " },
    range: [-scene.reach, scene.reach],
    constrain: "domain",
  }));
  return {
    data: [...boxes, ...lines, points, ...arrows],
    layout: { xaxis, yaxis: { ...yaxis, scaleanchor: "x" } },
    height: 460,
  };
}

export function scenesPanel(figure, holder) {
  const { scenes } = page.scenes;
  const now = { scene: scenes[0], at: 0, timer: null };
  const [title, caption, remark, readout] = [element("h4"), status(), aside(""), element("dl", { class: "readout" })];
  const last = now.scene.frames.length - 1;
  const go = (at) => {
    const frame = now.scene.frames[at];
    now.at = progress.lastChild.value = at;
    [title.textContent, caption.textContent, remark.textContent] = [now.scene.title, frame.caption, now.scene.remark];
    readout.replaceChildren(
      ...frame.readout.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
    );
    chart.refresh();
  };
  const pause = () => {
    clearInterval(now.timer);
    now.timer = null;
    play.textContent = say("play");
  };
  const play = button(say("play"), () => {
    if (now.timer) return pause();
    if (now.at === last) go(0);
    play.textContent = say("pause");
    now.timer = setInterval(() => (now.at < last ? go(now.at + 1) : pause()), FRAME_MILLISECONDS);
  });
  const progress = slider(say("progress"), 0, last, 0, (at) => {
    pause();
    go(at);
  });
  const choose = (scene) => (self) => {
    for (const tab of tabs) tab.setAttribute("aria-pressed", tab === self);
    now.scene = scene;
    pause();
    go(0);
  };
  const tabs = scenes.map((scene, at) => button(scene.name, choose(scene), { "aria-pressed": !at }));
  const picture = element("div");
  holder.append(
    controls(...tabs),
    controls(play, progress),
    element("div", { class: "stage" }, picture, element("div", {}, title, caption, readout, remark)),
  );
  const chart = new Chart(figure, picture, () => frameSpec(now.scene, now.scene.frames[now.at]));
  go(0);
}
