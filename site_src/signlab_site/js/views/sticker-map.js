// Where a sticker hurts most. Choosing a place puts the sticker there.

import { paint } from "../lib/canvas.js";
import { cover, createCursor } from "../lib/cursor.js";
import { find, make, setAttributes, setText } from "../lib/dom.js";
import { number, strength } from "../lib/format.js";
import { amount } from "../lib/opinions.js";
import { saveCsv } from "../lib/save.js";
import { site, t } from "../lib/site.js";
import { createTask, whenDue } from "../lib/task.js";

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  const task = createTask(element, app, "sticker map", compute);
  const slider = find(element, "input[type=range]", HTMLInputElement);
  const size = () => app.state.damage.sticker || Number(slider.defaultValue);
  /** @type {any} the result of sweep.sticker_map */
  let map = null;

  /** @param {number} column @param {number} row */
  function stickAt(column, row) {
    if (map)
      app.setDamage({ sticker: size(), sticker_x: map.line[column], sticker_y: map.line[row] });
  }
  const showCursor = createCursor(find(element, ".cells"), stickAt);

  /** @param {number} index */
  const placeOf = (index) => [index % map.line.length, Math.floor(index / map.line.length)];

  function showPlace() {
    if (!map) return;
    const count = map.line.length;
    const [column, row] = [app.state.damage.sticker_x, app.state.damage.sticker_y].map((at) =>
      Math.min(Math.floor((at * count) / site.side), count - 1),
    );
    showCursor({ columns: count, rows: count, column, row });
    const index = row * count + column;
    const words = {
      x: map.line[column],
      y: map.line[row],
      answer: site.classes[map.answers.data[index]].label,
      class: site.classes[map.class_id].label,
      share: strength(app.state.model, map.support.data[index]),
    };
    const key = map.confidences && map.known ? "map.place_confidence" : "map.place";
    setText(find(element, "[data-place]"), t(key, words));
  }

  async function compute() {
    const { sign } = app.state.sample;
    const result = await task.run("sweep.sticker_map", { size: size(), class_id: sign });
    if (!result) return;
    map = result;
    paint(find(element, "canvas", HTMLCanvasElement), map.picture);
    const count = map.line.length;
    const marks = [...map.answers.data].flatMap((answer, index) => {
      if (answer === map.class_id || !map.known) return [];
      const mark = make("i");
      cover(mark, [...placeOf(index), 1, 1], [count, count]);
      return [mark];
    });
    find(element, ".marks").replaceChildren(...marks);
    const words = {
      count: number(marks.length),
      all: number(count * count),
      class: site.classes[map.class_id].label,
      model: app.state.model,
    };
    setText(find(element, "[data-summary]"), t(map.known ? "map.summary" : "lab.outside", words));
    showPlace();
  }

  slider.addEventListener("input", () => app.setDamage({ sticker: slider.valueAsNumber }));
  find(element, "[data-worst]").addEventListener("click", () => {
    const [column, row] = map ? placeOf(map.worst) : [0, 0];
    stickAt(column, row);
  });
  find(element, "[data-save]").addEventListener("click", () => {
    const rows = [...(map?.answers.data ?? [])].map((answer, index) => [
      ...placeOf(index).map((at) => map.line[at]),
      site.classes[answer].name,
      map.confidences ? map.support.data[index] : null,
    ]);
    saveCsv("sticker-map", [["x", "y", "answer", "confidence_in_true_class"], ...rows]);
  });

  app.watch(["damage"], () => {
    slider.valueAsNumber = size();
    setAttributes(slider, { "aria-valuetext": amount("sticker", size()) });
    setText(find(element, ".reading"), amount("sticker", size()));
    showPlace();
  });
  const elsewhere = { sticker: 0, sticker_x: 0, sticker_y: 0 };
  const inputs = () => [size(), JSON.stringify({ ...app.state.damage, ...elsewhere })];
  whenDue(element, app, { inputs }, compute);
}
