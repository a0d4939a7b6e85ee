function choice(label, options, selected, changed) {
  const select = element("select", { "aria-label": label }, ...options.map((text, at) => element("option", { value: at }, text)));
  select.value = selected;
  select.addEventListener("change", () => changed(Number(select.value)));
  return element("label", {}, label, select);
}

function slider(label, min, max, value, changed) {
  const input = element("input", { type: "range", min, max, value });
  input.addEventListener("input", () => changed(Number(input.value)));
  return element("label", { class: "grows" }, label, input);
}

function button(attributes, pressed, ...content) {
  const made = element("button", { type: "button", ...attributes }, ...content);
  made.addEventListener("click", () => pressed(made));
  return made;
}

const controls = (...children) => element("div", { class: "controls" }, ...children);
const aside = (text) => element("p", { class: "aside" }, text);
const recovery = (data, at, k) =>
  `${k} component${k === 1 ? " recovers" : "s recover"} ${data.recovered[at]} of the variance ${data.units}, with an RMSE of ${data.rmse[at]}.`;

const PANELS = {
  scores(root, data) {
    const pair = [0, 1], hidden = new Set();
    let view = null;
    const visible = () => data.labels.map((_, row) => row).filter((row) => !hidden.has(data.member[row]));
    const place = (row) => pair.map((k) => data.scores[k][row]);
    const chart = new Chart("Score plot", 0.58, (chart) => {
      const [x, y] = pair.map((k) => extent(data.scores[k])), rows = visible();
      chart.frame({ x, y, ...view, titles: pair.map((k) => data.titles[k]), equal: true });
      for (let group = 0; group < Math.max(data.groups.length, 1); group++) {
        chart.dots(rows.filter((row) => data.member[row] === group).map(place), group, data.labels.length > 1000 ? 1.8 : 3.5, group);
      }
      reset.disabled = !view;
    });
    const redraw = (next) => { view = next; chart.draw(); };
    const reset = button({}, () => redraw(null), "Reset zoom");
    chart.zoomOnDrag((box) => (view = box));
    chart.labelOnHover(() => visible().map((row) => [...place(row), [data.labels[row], data.groups[data.member[row]]].filter(Boolean).join(" · ")]));
    const toggles = data.groups.map((name, group) => {
      const swatch = element("span", { class: "swatch" }, SHAPES[group % SHAPES.length]);
      const tint = () => (swatch.style.color = colour(group));
      dark.addEventListener("change", tint);
      tint();
      return button({ class: "group", "aria-pressed": true }, (self) => {
        if (!hidden.delete(group)) hidden.add(group);
        self.setAttribute("aria-pressed", !hidden.has(group));
        chart.draw();
      }, swatch, name);
    });
    const axes = ["Across", "Up"].map((label, axis) => choice(label, data.titles, axis, (k) => { pair[axis] = k; redraw(null); }));
    root.append(controls(...axes, reset), ...(toggles.length ? [controls(...toggles)] : []), chart.root, aside(data.remark));
    chart.draw();
  },

  recovery(root, data) {
    let k = data.kept, column = 0, rebuilt = [];
    const status = element("p", { class: "status", "aria-live": "polite" });
    const chart = new Chart("Reconstruction of one column", 0.42, (chart) => {
      const original = data.columns[column], weights = data.directions[column].slice(0, k), name = data.names[column];
      rebuilt = original.map((_, row) => weights.reduce((sum, weight, at) => sum + weight * data.scores[at][row], data.means[column]));
      const y = extent([...original, ...rebuilt]);
      if (data.days) {
        chart.frame({ x: extent(data.days, 0.005), y, titles: [`grey: ${data.valuesName}; blue: reconstruction`, name], dates: true });
        chart.line(data.days, original, -2, 2.2, 0.28);
        chart.line(data.days, rebuilt, 0, 1.1, 1);
      } else {
        chart.frame({ x: y, y, titles: [`${name}, ${data.valuesName}`, "reconstruction"] });
        chart.segments([y[0], y[0], y[1], y[1]], -2, 1, 0.5);
        chart.dots(original.map((value, row) => [value, rebuilt[row]]), 0, original.length > 500 ? 1.8 : 3);
      }
      status.textContent = recovery(data, k - 1, k);
    });
    chart.labelOnHover(() => rebuilt.map((value, row) => [(data.days ?? data.columns[column])[row], value, data.labels[row]]));
    const pick = choice("Column", data.names, 0, (at) => { column = at; chart.draw(); });
    root.append(controls(pick, slider("Components", 1, data.scores.length, k, (value) => { k = value; chart.draw(); })), status, chart.root, aside(data.remark));
    chart.draw();
  },

  gallery(root, data) {
    const status = element("p", { class: "status", "aria-live": "polite" });
    const rebuilt = element("img", { class: "strip", alt: "Reconstructions" });
    const show = (at) => { rebuilt.src = data.strips[at]; status.textContent = recovery(data, at, data.counts[at]); };
    const originals = element("img", { class: "strip", alt: "The images as they were analysed", src: data.original });
    root.append(controls(slider("Components", 0, data.counts.length - 1, data.start, show)), status, originals, rebuilt);
    show(data.start);
  },

  scenes(root, { scenes, pool, steps }) {
    let scene = scenes[0], at = scene.frames.length - 1, timer = null;
    const title = element("h3"), caption = element("p", { class: "status" }), readout = element("dl", { class: "readout" }), remark = aside("");
    const chart = new Chart("Scene", 0.96, (chart) => {
      const frame = scene.frames[at], unit = scene.reach / steps, view = [-scene.reach, scene.reach];
      const flat = (number) => pool[number].map((value) => value * unit);
      const places = (number) => flat(number).flatMap((value, index, all) => (index % 2 ? [] : [[value, all[index + 1]]]));
      chart.frame({ x: view, y: view, titles: frame.axes ? scene.titles : ["", ""], equal: true });
      for (const [tone, corners] of frame.boxes) {
        Object.assign(chart.pen, { fillStyle: colour(tone), globalAlpha: 0.07 });
        const [left, top] = chart.place(0, 0);
        for (const [x, y] of places(corners).map((corner) => chart.place(...corner))) chart.pen.fillRect(left, top, x - left, y - top);
      }
      for (const [tone, ends] of frame.lines) chart.segments(flat(ends), tone, pool[ends].length === 4 ? 1.6 : 0.8, 0.8);
      const tones = pool[frame.tones], points = places(frame.points);
      for (const tone of [...new Set(tones)].sort((a, b) => a - b)) chart.dots(points.filter((_, row) => tones[row % tones.length] === tone), tone, 2.8);
      for (const [tone, label, x, y] of frame.arrows) chart.arrow(x * unit, y * unit, tone, label);
      [title.textContent, caption.textContent, remark.textContent] = [scene.title, frame.caption, scene.remark];
      readout.replaceChildren(...frame.readout.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
    });
    const progress = slider("Progress", 0, at, at, (value) => { pause(); go(value); });
    const go = (frame) => { progress.lastChild.value = at = frame; chart.draw(); };
    const pause = () => { clearInterval(timer); timer = null; play.textContent = "Play"; };
    const play = button({}, () => {
      if (timer) return pause();
      if (at === scene.frames.length - 1) go(0);
      play.textContent = "Pause";
      timer = setInterval(() => (at < scene.frames.length - 1 ? go(at + 1) : pause()), 90);
    }, "Play");
    const tabs = scenes.map((own) => button({ class: "tab", "aria-pressed": own === scene }, (self) => {
      for (const tab of tabs) tab.setAttribute("aria-pressed", tab === self);
      scene = own;
      pause();
      go(0);
    }, own.name));
    root.append(controls(...tabs), controls(play, progress), element("div", { class: "stage" }, chart.root, element("div", {}, title, caption, readout, remark)));
    chart.draw();
  },
};

for (const [name, fill] of Object.entries(PANELS)) {
  if (DATA[name]) fill(document.getElementById(`panel-${name}`), DATA[name]);
}
