// Playing scenes, or going through them a step at a time.

import { Chart } from "../base/chart.js";
import { aside, button, controls, element, slider, status } from "../base/dom.js";
import { page, say } from "../base/store.js";
import { colour } from "../base/theme.js";
import { frameSpec, graphSpec, toneOf } from "./frames.js";

const FRAME_SECONDS = 0.11;
const LEAST_HOLD = 1.5;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export const readoutLines = (readout) =>
  readout.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);

export function swatches(entries) {
  return entries.map(([name, tone]) =>
    element("span", {}, element("span", { class: "swatch", style: `color: ${colour(toneOf(tone))}` }, "●"), name),
  );
}

function matrixBox([name, cells, active]) {
  const numbers = element(
    "span",
    { class: active ? "cells active" : "cells" },
    ...cells.map((cell) => element("span", {}, cell)),
  );
  return element("span", { class: "matrix" }, name, numbers);
}

/** All of a scene's frames in a row, each with its step and how long it stays. */
function timeline(scene) {
  return scene.steps.flatMap(({ frames, seconds }, step) =>
    frames.map((frame, at) => {
      const last = at === frames.length - 1;
      return {
        frame,
        step,
        last,
        stays: last ? Math.max(seconds - FRAME_SECONDS * frames.length, LEAST_HOLD) : FRAME_SECONDS,
      };
    }),
  );
}

class Player {
  at = 0;
  timer = null;

  constructor(figure, holder, scene) {
    this.heading = element("h4");
    this.caption = status();
    this.numbers = element("dl", { class: "readout" });
    this.extras = element("div", { class: "controls extras" });
    this.remark = aside("");
    this.graphHolder = element("div");
    this.playing = button(say("play"), () => (this.timer ? this.pause() : this.play()));
    this.back = button(say("previous"), () => this.stepBack());
    this.next = button(say("next"), () => this.stepOn());
    this.progress = slider(say("progress"), 0, 1, 0, (at) => this.pause().go(at));
    const picture = element("div");
    const words = element("div", {}, this.heading, this.caption, this.numbers, this.graphHolder, this.extras);
    holder.append(
      controls(this.back, this.next, this.playing, this.progress),
      element("div", { class: "stage" }, picture, words),
      this.remark,
    );
    Object.assign(this, { scene, shots: timeline(scene) });
    this.chart = new Chart(figure, picture, () => this.described());
    this.show(scene);
  }

  described() {
    const { frame, step } = this.shots[this.at];
    const { title, steps, key, remark, table } = this.scene;
    const numbers = frame.readout.map(([name, value]) => `${name}: ${value}.`);
    const notes = [steps[step].caption, ...numbers, key, remark];
    return { ...frameSpec(this.scene, frame), title, notes, table: { ...table, notes: [remark] } };
  }

  /** It opens at the end of the first step. */
  show(scene) {
    Object.assign(this.pause(), { scene, shots: timeline(scene) });
    this.progress.lastChild.max = this.shots.length - 1;
    this.remark.textContent = `${scene.key} ${scene.remark}`;
    this.graphHolder.hidden = !scene.graph;
    this.go(this.endOfStep(0));
  }

  go(at) {
    const { frame, step } = this.shots[at];
    const { title, steps, graph, legend } = this.scene;
    this.at = at;
    this.progress.lastChild.value = at;
    this.heading.textContent = title;
    const caption = say("step", { number: step + 1, count: steps.length, caption: steps[step].caption });
    if (this.caption.textContent !== caption) this.caption.textContent = caption;
    this.numbers.replaceChildren(...readoutLines(frame.readout));
    const curves = (graph?.curves ?? []).map(([name, , tone]) => [name, tone]);
    this.extras.replaceChildren(...frame.matrices.map(matrixBox), ...swatches([...curves, ...legend]));
    this.back.ariaDisabled = step === 0;
    this.next.ariaDisabled = at === this.shots.length - 1;
    this.chart.refresh();
    if (!graph) return;
    this.graph = graphSpec(graph, frame.cursor);
    this.graphChart ??= new Chart(null, this.graphHolder, () => this.graph);
    this.graphChart.refresh();
  }

  endOfStep(step) {
    return this.shots.findLastIndex((shot) => shot.step === step);
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.playing.textContent = say("play");
    return this;
  }

  runTo(end, wait = FRAME_SECONDS) {
    if (this.at >= end) return this.pause();
    this.playing.textContent = say("pause");
    this.timer = setTimeout(() => {
      this.go(this.at + 1);
      this.runTo(end, this.shots[this.at].stays);
    }, 1000 * wait);
    return this;
  }

  play() {
    const again = this.at === this.shots.length - 1;
    if (again) this.go(0);
    this.runTo(this.shots.length - 1, again ? this.shots[0].stays : FRAME_SECONDS);
  }

  stepOn() {
    // A second press during a movement goes on to the next.
    if (this.timer) this.pause().go(this.endOfStep(this.shots[this.at].step));
    const { step, last } = this.shots[this.at];
    const end = this.endOfStep(Math.min(step + last, this.scene.steps.length - 1));
    if (stillness.matches) this.go(end);
    else if (end > this.at) this.go(this.at + 1);
    this.runTo(end);
  }

  stepBack() {
    this.pause().go(this.endOfStep(Math.max(this.shots[this.at].step - 1, 0)));
  }
}

/** Every scene of the page, behind tabs. */
export function scenesPanel(figure, holder) {
  const scenes = Object.values(page.scenes.byName);
  const choose = (scene) => (self) => {
    for (const tab of tabs) tab.ariaPressed = tab === self;
    player.show(scene);
  };
  const tabs = scenes.map((scene, at) => button(scene.tab, choose(scene), { "aria-pressed": !at }));
  holder.append(controls(...tabs));
  const player = new Player(figure, holder, scenes[0]);
}

/** The scene that has the figure's name. */
export function scenePanel(figure, holder) {
  new Player(figure, holder, page.scenes.byName[figure.dataset.name]).heading.hidden = true;
}
