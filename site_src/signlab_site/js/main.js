// Reads the link, starts the engine, and wakes each view as it nears the screen.

import { followState } from "./address.js";
import { keepAnswering } from "./answers.js";
import { createApp } from "./app.js";
import { findAll } from "./lib/dom.js";
import { site, t } from "./lib/site.js";
import { readLink } from "./link.js";
import * as answer from "./views/answer.js";
import * as controls from "./views/controls.js";
import * as dock from "./views/dock.js";
import * as models from "./views/models.js";
import * as picker from "./views/picker.js";
import * as picture from "./views/picture.js";
import * as status from "./views/status.js";

/** @typedef {{mount: (element: HTMLElement, app: import("./types.js").App) => void}} View */

/** @type {Record<string, View | undefined>} the demo's views, which load with the page */
const FIRST_SCREEN = { answer, controls, dock, models, picker, picture, status };

const link = readLink(location.search, site);
const app = createApp(link);
keepAnswering(app);

/** @param {HTMLElement} element */
async function wake(element) {
  nearby.unobserve(element);
  if ("awake" in element.dataset) return;
  element.dataset.awake = "waking";
  const name = element.dataset.view ?? "";
  try {
    /** @type {View} */
    const view = FIRST_SCREEN[name] ?? (await import(`./views/${name}.js`));
    view.mount(element, app);
    element.dataset.awake = "yes";
  } catch (error) {
    app.update({ notice: t("notice.view") });
    throw error;
  }
}

const nearby = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target instanceof HTMLElement) wake(target);
    }
  },
  { rootMargin: "1200px" },
);
for (const element of findAll(document, "[data-view]")) {
  if (FIRST_SCREEN[element.dataset.view ?? ""] || "eager" in element.dataset) wake(element);
  else nearby.observe(element);
}

app.watch(["model"], () => {
  for (const element of findAll(document, "[data-for-model]")) {
    element.hidden = element.dataset.forModel !== app.state.model;
  }
});

if (link.sign !== null && link.picture !== site.first.id) {
  await app.showPicture(link.sign, link.picture);
}
if (link.faults.length) app.update({ notice: t("notice.link", { keys: link.faults.join(", ") }) });
followState(app);
