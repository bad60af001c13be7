// The invisible attack: its settings, the magnified change, and every model's answer.

import { paint } from "../lib/canvas.js";
import { find, findAll, setAttributes, setText } from "../lib/dom.js";
import { strength as confidence } from "../lib/format.js";
import { amount, opinionRows, showOpinions } from "../lib/opinions.js";
import { oneOf, param, wholeNumber, withParams } from "../lib/params.js";
import { saveCsv, savePicture } from "../lib/save.js";
import { modelInfo, site, t } from "../lib/site.js";
import { createTask, whenDue } from "../lib/task.js";

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  const task = createTask(element, app, "attack", attack);
  const slider = find(element, "input[type=range]", HTMLInputElement);
  const [method, target] = findAll(element, ".fields select", HTMLSelectElement);
  const linked = {
    strength: param(app, "strength", wholeNumber(0, Number(slider.max))),
    method: param(app, "method", oneOf(["fgsm", "iterated"])),
    target: param(app, "target", (text) => site.classes.find(({ name }) => name === text)?.id),
  };
  const settings = () => ({
    strength: linked.strength() ?? Number(slider.defaultValue),
    iterated: linked.method() !== "fgsm",
    target: linked.target() ?? null,
  });
  /** @type {any} the result of attack.run */
  let result = null;

  /** Whether the model has an output for the target; if not, the reader is told. */
  function reachable() {
    const [{ target }, { model }] = [settings(), app.state];
    if (target === null || modelInfo(model).outputs.includes(target)) return true;
    task.drop();
    task.say(t("lab.outside", { model, class: site.classes[target].label }));
    return false;
  }

  async function attack() {
    const [asked, { model }] = [settings(), app.state];
    const found = reachable() && (await task.run("attack.run", asked));
    if (!found) return;
    result = found;
    for (const canvas of findAll(element, "canvas", HTMLCanvasElement)) {
      paint(canvas, result[canvas.dataset.shows ?? ""]);
    }
    setText(find(element, "[data-gain]"), t("attack.change", { gain: result.gain }));
    showOpinions(element, result);
    const { top, values } = result.after[model];
    const already = result.before[model].top[0] === asked.target;
    const moved = top[0] !== result.before[model].top[0];
    const outcome = already ? "already" : result.fooled ? "fooled" : moved ? "missed" : "held";
    setAttributes(element, { "data-outcome": outcome });
    const words = {
      model,
      answer: site.classes[top[0]].label,
      share: confidence(model, values[0]),
      largest: result.largest,
    };
    setText(find(element, "[data-summary]"), t(`attack.${outcome}`, words));
  }

  find(element, "[data-weakest]").addEventListener("click", async () => {
    const { strength, ...aim } = settings();
    const found = reachable() && (await task.run("attack.weakest", aim));
    if (!found) return;
    if (found.strength && found.strength !== strength) {
      return app.setParam("strength", String(found.strength));
    }
    await attack();
    task.say(t(found.strength ? "attack.is_weakest" : "attack.no_strength"));
  });
  for (const button of findAll(element, "[data-preset]")) {
    const { sign, picture, model, params } = JSON.parse(button.dataset.preset ?? "");
    button.addEventListener("click", () => {
      const damage = site.undamaged;
      app.showPicture(sign, picture, { model, damage, params: withParams(app, params) });
    });
  }
  slider.addEventListener("input", () => app.setParam("strength", slider.value));
  method.addEventListener("change", () => app.setParam("method", method.value));
  target.addEventListener("change", () => {
    app.setParam("target", target.value ? site.classes[Number(target.value)].name : null);
  });
  find(element, "[data-save-picture]").addEventListener("click", () => {
    if (result) savePicture("attacked", result.picture);
  });
  find(element, "[data-save]").addEventListener("click", () => {
    if (result) saveCsv("attack", opinionRows(result));
  });

  app.watch(["params"], () => {
    const now = settings();
    slider.valueAsNumber = now.strength;
    setAttributes(slider, { "aria-valuetext": amount("attack", now.strength) });
    setText(find(element, ".reading"), amount("attack", now.strength));
    method.value = now.iterated ? "iterated" : "fgsm";
    target.value = String(now.target ?? "");
  });
  const inputs = () => [
    app.state.damage,
    app.state.engine.models.length,
    ...Object.values(settings()),
  ];
  whenDue(element, app, { inputs, network: true }, attack);
}
