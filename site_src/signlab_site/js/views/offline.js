// Says when the whole site has been stored for use without a network.

import { t } from "../lib/site.js";
import { watchOffline } from "../offline.js";

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  let started = false;
  app.watch(["engine"], () => {
    if (started || app.state.engine.state !== "live") return;
    started = true;
    watchOffline(() => {
      element.textContent = t("engine.offline");
      element.dataset.offline = "ready";
    });
  });
}
