// Which pixels drove the answer.

import { paint } from "../lib/canvas.js";
import { find, setAttributes, setText } from "../lib/dom.js";
import { site, t } from "../lib/site.js";
import { askOrTell, whenDue } from "../lib/task.js";

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  whenDue(element, app, { inputs: () => [app.state.damage], network: true }, async () => {
    setAttributes(element, { "data-task": "busy" });
    const map = await askOrTell(app, "explain.saliency");
    if (!map) return;
    paint(find(element, "[data-original]", HTMLCanvasElement), map.original);
    paint(find(element, "[data-map]", HTMLCanvasElement), map.picture);
    const words = { answer: site.classes[map.class_id].label, y: map.peak[0], x: map.peak[1] };
    setText(find(element, "[data-summary]"), t("saliency.summary", words));
    setAttributes(element, { "data-task": "idle" });
  });
}
