// Fills the comparison table's last column with each model's speed on this device.

import { findAll, setText } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { site, t } from "../lib/site.js";

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  /** @param {Record<string, number> | null} times */
  function show(times) {
    for (const cell of findAll(element, "[data-time]")) {
      const time = times?.[cell.dataset.time ?? ""];
      if (time !== undefined) setText(cell, t("compare.ms", { value: number(time, 1) }));
    }
  }
  app.watchVisible(element, ["engine"], async () => {
    if (!site.models.every(({ name }) => app.isReady(name))) return;
    show(await app.job("stopwatch", "scene.stopwatch", {}, show));
  });
}
