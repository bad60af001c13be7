// What the model sees: the damaged picture after each preparing step.

import { paint } from "../lib/canvas.js";
import { find, make } from "../lib/dom.js";
import { site } from "../lib/site.js";

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  const list = find(element, "ol");
  let names = "";

  app.watchVisible(element, ["picture", "model", "engine"], async () => {
    const { picture, sample, model } = app.state;
    const asBuilt = sample.id === site.first.id && model === site.models[0].name;
    list.classList.toggle("stale", !app.isReady() && (app.isDamaged() || !asBuilt || !!names));
    if (!app.isReady()) return;
    /** @type {[string, import("../types.js").NdArray][] | null} */
    const steps = await app.ask("stages", "scene.stages");
    if (!steps) return;
    steps.unshift(["picture", picture]);
    if (names !== steps.map(([name]) => name).join()) {
      names = steps.map(([name]) => name).join();
      list.replaceChildren(
        ...steps.map(([name]) => {
          const label = site.strings[`stage.${name}`] ?? name;
          const canvas = make("canvas", { role: "img", "aria-label": label, "data-stage": name });
          return make("li", {}, canvas, make("span", {}, label));
        }),
      );
    }
    list.querySelectorAll("canvas").forEach((canvas, index) => {
      paint(canvas, steps[index][1]);
    });
  });
}
