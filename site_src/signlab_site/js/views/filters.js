// The first convolution's filters.

import { paint } from "../lib/canvas.js";
import { find, setText } from "../lib/dom.js";
import { t } from "../lib/site.js";
import { askOrTell, whenDue } from "../lib/task.js";

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  const sheet = find(element, ".mosaic");
  whenDue(element, app, { inputs: () => [], network: true }, async () => {
    const filters = await askOrTell(app, "explain.filters");
    if (!filters) return;
    const { picture, columns, count, colour } = filters;
    sheet.hidden = !count;
    const key = count ? `filters.${colour ? "colour" : "signed"}` : "filters.none";
    setText(find(element, "[data-summary]"), t(key, { count, model: app.state.model }));
    if (!count) return;
    paint(find(sheet, "canvas", HTMLCanvasElement), picture);
    sheet.style.setProperty("--columns", columns);
    sheet.style.setProperty("--rows", String(Math.ceil(count / columns)));
  });
}
