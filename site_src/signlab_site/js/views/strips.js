// Under each of the demo's sliders: how the true class fares along its whole range.

import { find, findAll, make, setAttributes } from "../lib/dom.js";
import { amount } from "../lib/opinions.js";
import { saveCsv } from "../lib/save.js";
import { site, t } from "../lib/site.js";
import { changes, failure, SCENE } from "../lib/task.js";

const PAUSE = 250; // ms of rest before any work, so that a moving slider has the engine to itself

/**
 * @typedef {object} Strip the result of sweep.strip
 * @property {number} class_id
 * @property {boolean} confidences
 * @property {number[]} values
 * @property {number[]} support
 * @property {number[]} answers
 */

/** @param {string} control @param {Strip} strip */
function describe(control, { class_id, values, answers }) {
  /** @param {number} index */
  const right = (index) => answers[index] === class_id;
  const ends = values.filter((_, index) => right(index) && !right(index + 1));
  const spans = values
    .filter((_, index) => right(index) && !right(index - 1))
    .map((from, i) =>
      t("strips.span", { from: amount(control, from), to: amount(control, ends[i]) }),
    );
  const words = { class: site.classes[class_id].label, spans: spans.join(", ") };
  return t(spans.length ? "strips.holds" : "strips.never", words);
}

/** @param {HTMLElement} slot @param {string} control @param {Strip} strip */
function draw(slot, control, strip) {
  const bars = strip.support.map((share, index) => {
    const bar = make("i", { class: strip.answers[index] === strip.class_id ? null : "lost" });
    bar.style.setProperty("--share", share.toFixed(3));
    return bar;
  });
  slot.replaceChildren(...bars);
  const text = describe(control, strip);
  setAttributes(slot, { role: "img", "aria-label": text, title: text, "data-fresh": "" });
}

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  /** @type {Map<string, Strip>} */
  const strips = new Map();

  for (const slot of findAll(document, "#demo [data-strip]")) {
    const control = slot.dataset.strip ?? "";
    const channel = `strip ${control}`;
    let [timer, due] = [0, false];

    async function compute() {
      try {
        const args = { control, class_id: app.state.sample.sign };
        const strip = await app.job(channel, "sweep.strip", args, () => {});
        if (!strip) return;
        due = false;
        strips.set(control, strip);
        draw(slot, control, strip);
      } catch (error) {
        app.update({ notice: failure(error) });
      }
    }

    // A strip does not depend on its own slider.
    const others = () => JSON.stringify({ ...app.state.damage, [control]: 0 });
    const outdated = changes(() => [app.state.sample, app.state.model, app.isReady(), others()]);
    app.watch(SCENE, () => {
      if (!outdated()) return;
      due = true;
      clearTimeout(timer);
      app.engine.cancel(channel);
      strips.delete(control);
      setAttributes(slot, { "data-fresh": null });
    });
    const restarted = changes(() => [
      app.state.sample,
      app.state.model,
      app.isReady(),
      app.state.damage,
    ]);
    app.watchVisible(slot, SCENE, () => {
      if (!restarted() || !due || !app.isReady()) return;
      clearTimeout(timer);
      app.engine.cancel(channel);
      timer = setTimeout(compute, PAUSE);
    });
  }

  find(element, "button").addEventListener("click", () => {
    const rows = [...strips].flatMap(([control, strip]) =>
      strip.values.map((value, index) => [
        control,
        value,
        site.classes[strip.answers[index]].name,
        strip.confidences ? strip.support[index] : null,
      ]),
    );
    saveCsv("strips", [["control", "amount", "answer", "confidence_in_true_class"], ...rows]);
  });
}
