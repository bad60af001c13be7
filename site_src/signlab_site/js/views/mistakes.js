// The most common mistakes. Each is a link to its picture, followed here without a page load.

import { findAll, setAttributes } from "../lib/dom.js";
import { site } from "../lib/site.js";

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  const links = findAll(element, "a[data-picture]");
  for (const link of links) {
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      app.showPicture(Number(link.dataset.sign), link.dataset.picture, { damage: site.undamaged });
    });
  }
  app.watch(["sample"], () => {
    for (const link of links) {
      setAttributes(link, { "aria-current": link.dataset.picture === app.state.sample.id || null });
    }
  });
}
