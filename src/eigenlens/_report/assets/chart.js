"use strict";

const DATA = JSON.parse(document.getElementById("panel-data").textContent);
const DARK_PALETTE = { 0: "#4aa3df", 1: "#f08a3c", 5: "#d6ecf8", 6: "#9d8df1", 7: "#d9668f", 9: "#aaaaaa" };
const SHAPES = ["●", "■", "▲", "◆", "▼"];
const dark = matchMedia("screen and (prefers-color-scheme: dark)");

/** Children that are strings become text nodes, so users' labels are never parsed as HTML. */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** A tone is a position in the palette, -1 for faint or -2 for ink. */
function colour(tone) {
  if (tone >= 0) return (dark.matches && DARK_PALETTE[tone % 10]) || DATA.palette[tone % 10];
  return getComputedStyle(document.documentElement).getPropertyValue(tone === -1 ? "--faint" : "--ink");
}

function extent(values, margin = 0.06) {
  const low = values.reduce((a, b) => Math.min(a, b)), high = values.reduce((a, b) => Math.max(a, b));
  const room = (high - low) * margin || 1;
  return [low - room, high + room];
}

function numberTicks([low, high], count) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step), length = Math.min(20, Math.floor(high / step) - first + 1);
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(12)))
    .map((value) => [value, String(Math.abs(value) >= 1e7 ? value.toExponential() : value).replace("-", "−")]);
}

function dateTicks([low, high], count) {
  return Array.from({ length: count }, (_, at) => low + ((at + 0.5) * (high - low)) / count)
    .map((day) => [day, new Date(day * 864e5).toISOString().slice(0, high - low > 1500 ? 7 : high - low > 4 ? 10 : 16)]);
}

/** A canvas with axes. `paint(chart)` calls `frame` and then draws; it runs again on a resize or a change of theme. */
class Chart {
  constructor(label, aspect, paint) {
    this.canvas = element("canvas", { role: "img", "aria-label": label });
    this.tip = element("div", { class: "tip", hidden: "" });
    this.root = element("div", { class: "chart" }, this.canvas, this.tip);
    this.pen = this.canvas.getContext("2d");
    Object.assign(this, { aspect, paint });
    new ResizeObserver(() => this.root.clientWidth !== this.width && requestAnimationFrame(() => this.draw())).observe(this.root);
    dark.addEventListener("change", () => this.draw());
  }

  draw() {
    this.width = this.root.clientWidth;
    this.height = Math.round(Math.max(this.width * this.aspect, Math.min(this.width, 300)));
    const density = Math.max(devicePixelRatio, 2);
    Object.assign(this.canvas, { width: this.width * density, height: this.height * density });
    this.pen.scale(density, density);
    this.pen.font = `12px ${getComputedStyle(this.root).fontFamily}`;
    this.paint(this);
  }

  frame({ x, y, titles, equal = false, dates = false }) {
    const pen = this.pen, box = { left: 62, top: 6, right: this.width - 10, bottom: this.height - 42 };
    const wide = box.right - box.left, high = box.bottom - box.top;
    if (equal) {
      const unit = Math.max((x[1] - x[0]) / wide, (y[1] - y[0]) / high);
      const about = ([low, top], length) => [(low + top - unit * length) / 2, (low + top + unit * length) / 2];
      [x, y] = [about(x, wide), about(y, high)];
    }
    this.place = (a, b) => [box.left + ((a - x[0]) / (x[1] - x[0])) * wide, box.bottom - ((b - y[0]) / (y[1] - y[0])) * high];
    this.value = (a, b) => [x[0] + ((a - box.left) / wide) * (x[1] - x[0]), y[0] + ((box.bottom - b) / high) * (y[1] - y[0])];
    pen.textBaseline = "middle";
    for (const [value, text] of (dates ? dateTicks : numberTicks)(x, Math.max(dates ? 2 : 4, Math.round(wide / 130)))) {
      this.segments([value, y[0], value, y[1]], -1, 1, value ? 0.3 : 1);
      this.text(text, this.place(value, 0)[0], box.bottom + 12, "center");
    }
    for (const [value, text] of numberTicks(y, 6)) {
      this.segments([x[0], value, x[1], value], -1, 1, value ? 0.3 : 1);
      this.text(text, box.left - 6, this.place(0, value)[1], "right");
    }
    this.text(titles[0], box.left + wide / 2, this.height - 9, "center");
    pen.save();
    pen.rotate(-Math.PI / 2);
    this.text(titles[1], -box.top - high / 2, 8, "center");
    pen.restore();
    pen.beginPath();
    pen.rect(box.left, box.top, wide, high);
    pen.clip();
  }

  text(text, x, y, textAlign, tone = -2) {
    Object.assign(this.pen, { textAlign, fillStyle: colour(tone), globalAlpha: 1 }).fillText(text, x, y);
  }

  /** `ends` is flat: x, y, x, y for each segment. */
  segments(ends, tone, lineWidth = 1, globalAlpha = 1) {
    const pen = Object.assign(this.pen, { strokeStyle: colour(tone), lineWidth, globalAlpha, lineCap: "round" });
    pen.beginPath();
    for (let at = 0; at < ends.length; at += 4) {
      pen.moveTo(...this.place(ends[at], ends[at + 1]));
      pen.lineTo(...this.place(ends[at + 2], ends[at + 3]));
    }
    pen.stroke();
  }

  line(xs, ys, tone, width, alpha) {
    this.segments(xs.slice(1).flatMap((x, at) => [xs[at], ys[at], x, ys[at + 1]]), tone, width, alpha);
  }

  /** `shape` is a position in SHAPES. */
  dots(places, tone, radius, shape = 0) {
    const pen = Object.assign(this.pen, { fillStyle: colour(tone), globalAlpha: 0.8 });
    const [corners, turn] = [[16, 0], [4, 0.25], [3, -0.5], [4, 0], [3, 0.5]][shape % SHAPES.length];
    const reach = radius * (corners > 4 ? 1 : 1.3);
    for (const place of places) {
      const [x, y] = this.place(...place);
      pen.beginPath();
      for (let corner = 0; corner < corners; corner++) {
        const angle = Math.PI * (turn + (2 * corner) / corners);
        pen.lineTo(x + reach * Math.cos(angle), y + reach * Math.sin(angle));
      }
      pen.fill();
    }
  }

  arrow(x, y, tone, label) {
    this.segments([0, 0, x, y], tone, 2.5);
    const [a, b] = this.place(x, y), angle = Math.atan2(-y, x), pen = this.pen;
    const at = (turn, length) => [a + length * Math.cos(angle + turn), b + length * Math.sin(angle + turn)];
    pen.fillStyle = colour(tone);
    pen.beginPath();
    for (const corner of [at(0, 4), at(2.6, 9), at(-2.6, 9)]) pen.lineTo(...corner);
    pen.fill();
    const [left, top] = at(0, 16), long = label.length > 7;
    this.text(label, left, top - (long ? 12 : 0), Math.cos(angle) > 0.3 && !long ? "left" : "center", tone);
  }

  pointer(event) {
    const corner = this.canvas.getBoundingClientRect();
    return [event.clientX - corner.left, event.clientY - corner.top];
  }

  /** Shows the label of the nearest of `candidates()`, each [x, y, label], under the pointer. */
  labelOnHover(candidates) {
    const show = (event) => {
      const [a, b] = this.pointer(event);
      let best = null, least = 18;
      for (const [x, y, label] of candidates()) {
        const [left, top] = this.place(x, y), distance = Math.hypot(left - a, top - b);
        if (distance < least) [best, least] = [label, distance];
      }
      this.tip.hidden = best === null;
      this.tip.textContent = best;
      const onRight = a > this.width / 2;
      Object.assign(this.tip.style, { top: `${b - 32}px`, left: onRight ? "" : `${a}px`, right: onRight ? `${this.width - a}px` : "" });
    };
    for (const name of ["pointermove", "click"]) this.canvas.addEventListener(name, show);
    this.canvas.addEventListener("mouseleave", () => (this.tip.hidden = true));
  }

  /** Calls `zoom({x, y})` when a box has been dragged. */
  zoomOnDrag(zoom) {
    let start = null;
    this.canvas.addEventListener("pointerdown", (event) => {
      start = this.pointer(event);
      this.canvas.setPointerCapture(event.pointerId);
    });
    this.canvas.addEventListener("pointercancel", () => { start = null; this.draw(); });
    this.canvas.addEventListener("pointermove", (event) => {
      if (!start) return;
      const [a, b] = this.pointer(event);
      this.draw();
      Object.assign(this.pen, { fillStyle: colour(0), globalAlpha: 0.15 }).fillRect(...start, a - start[0], b - start[1]);
    });
    this.canvas.addEventListener("pointerup", (event) => {
      const from = start, to = this.pointer(event);
      start = null;
      if (from && Math.hypot(to[0] - from[0], to[1] - from[1]) > 12) {
        const [a, b] = [this.value(...from), this.value(...to)];
        zoom({ x: [a[0], b[0]].sort((p, q) => p - q), y: [a[1], b[1]].sort((p, q) => p - q) });
      }
      this.draw();
    });
  }
}
