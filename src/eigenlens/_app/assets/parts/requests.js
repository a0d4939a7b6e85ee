// Asking the server, one thing at a time. A request that a change has outdated is dropped, with any late answer.

import { page, say } from "../../../_report/assets/base/store.js";
import { showBusy, showProgress } from "./notices.js";
import { onSession, session } from "./session.js";

/** What the server said went wrong, with any `advice`. */
export class Refusal extends Error {
  constructor({ message, advice = null }) {
    super(message);
    this.advice = advice;
  }
}

export function analysisAsked() {
  const { data, model, options, extras } = session.now;
  return { tab: session.tab, language: page.language, data: data?.set, model: model?.set, options, extras };
}

export async function posted(address, body, signal) {
  const response = await fetch(address, { method: "POST", body: JSON.stringify(body), signal }).catch(() => null);
  if (response?.status === 400) throw new Refusal((await response.json()).error);
  if (!response?.ok) throw new Refusal({ message: say("gone") });
  return response;
}

/** Gives each event to `handle`, and returns the last. */
export async function ask(question, signal, handle = () => {}) {
  const response = await posted("ask", { ...analysisAsked(), ...question }, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [pending, last] = ["", null];
  for (;;) {
    const { value, done } = await reader.read().catch(() => {
      throw new Refusal({ message: say("gone") });
    });
    signal.throwIfAborted();
    if (done) return last;
    const lines = value.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      signal.throwIfAborted();
      if (event.error) throw new Refusal(event.error);
      if (event.progress) showProgress(say("reading", event.progress), event.progress.share);
      else await handle(event);
      last = event;
    }
  }
}

// A task keeps one part of the page up to date. It has a `key()` for what it should show, or null if it is not
// wanted now, and `done` for what it shows. An errand is done once. Both have `run`, `failed` and `busy`.
const [tasks, errands] = [[], []];
let running = null;

const isDue = (task) => task.key() !== null && task.key() !== task.done;

async function work() {
  for (let job = errands.shift() ?? tasks.find(isDue); job; job = errands.shift() ?? tasks.find(isDue)) {
    const [key, stopper] = [job.key?.(), new AbortController()];
    running = { job, key, stopper };
    // Once it has begun to replace what is shown, that is no longer of any key.
    job.done = undefined;
    showBusy(say(job.busy), !job.background && cancel);
    try {
      await job.run(stopper.signal);
    } catch (error) {
      if (!(error instanceof Refusal || stopper.signal.aborted)) reportError(error);
      if (!stopper.signal.aborted) job.failed(error);
    }
    if (!stopper.signal.aborted) job.done = key;
  }
  running = null;
  showBusy(null);
}

function cancel() {
  const { job, key, stopper } = running;
  stopper.abort();
  job.done = key;
  job.cancelled?.();
}

export function catchUp() {
  if (!running) return work();
  const { job, key, stopper } = running;
  const overtaken = job.background && (errands.length || tasks.find(isDue) !== job);
  if (overtaken || (job.key && job.key() !== key)) stopper.abort();
}

/** The first that are added come first. */
export const addTask = (task) => tasks.push(task);

export function runErrand(errand) {
  errands.push(errand);
  catchUp();
}

export function retry() {
  for (const task of tasks) task.done = undefined;
  catchUp();
}

export const startAsking = () => onSession(catchUp);
