// Loads a view's script as its element nears the screen, and says so in place if that fails.

import { Downloads, LoadError, messageOf } from "./download.js";
import { make, setText } from "./lib/dom.js";
import { t } from "./lib/site.js";
import { describe } from "./loading.js";
import { load } from "./loads.js";

/** @typedef {import("./types.js").App} App */
/** @typedef {{mount: (element: HTMLElement, app: App) => void}} View */

const PATIENCE = 15_000; // ms

/** @type {Map<string, View>} */
const views = new Map();

/**
 * @param {string} url
 * @returns {Promise<View>}
 */
function importInTime(url) {
  return new Promise((resolve, reject) => {
    setTimeout(reject, PATIENCE, new LoadError("stalled", `${url}: nothing arrives`));
    import(url).then(resolve, (error) => reject(new LoadError("network", messageOf(error))));
  });
}

/**
 * A browser remembers a failed import for as long as the page lives. A new query gets the view
 * past that, but not a module that the view imports. Only a reload does, which keeps the state.
 * @param {string} url
 * @param {number} failures
 */
async function importView(url, failures) {
  const asked = failures > 0 && (navigator.userActivation?.isActive ?? true);
  try {
    return await importInTime(failures ? `${url}?${failures}` : url);
  } catch (error) {
    // An import does not say why it failed. If the view's own file is the reason, this does.
    if (!(error instanceof LoadError && error.cause === "stalled" && !failures)) {
      await new Downloads([], () => {}, true).plain({ url });
    }
    if (asked) location.reload();
    throw error;
  }
}

/**
 * @param {HTMLElement} element
 * @param {App} app
 * @param {string} url of the view that it waits for
 */
function showWaiting(element, app, url) {
  const words = make("span", { role: "status" });
  const retry = make("button", { type: "button", "data-retry": "" }, t("engine.retry"));
  const reload = make("button", { type: "button", "data-reload": "" }, t("loading.reload"));
  const note = make("p", { class: "view-note" }, words, retry, reload);
  reload.addEventListener("click", () => location.reload());
  retry.addEventListener("click", app.retry);
  app.watch(["loads"], () => {
    const waiting = app.state.loads.find(({ name }) => name === url);
    if (!waiting) return note.remove();
    const { text, failed } = describe(waiting);
    element.dataset.awake = failed ? "failed" : "waking";
    retry.hidden = !failed;
    reload.hidden = waiting.failure?.cause !== "missing";
    setText(words, text);
    if (element.matches("figure") && !note.isConnected) element.prepend(note);
  });
}

/**
 * A view wakes at once if it is `data-eager`, or if the link has the key in its `data-wakes-for`.
 * @param {App} app
 * @param {Record<string, View>} loaded the views that came with the page
 */
export function wakeViews(app, loaded) {
  for (const [name, view] of Object.entries(loaded)) views.set(name, view);

  /** @param {HTMLElement} element */
  async function wake(element) {
    nearby.unobserve(element);
    if ("awake" in element.dataset) return;
    element.dataset.awake = "waking";
    const name = element.dataset.view ?? "";
    let view = views.get(name);
    if (!view) {
      const url = new URL(`./views/${name}.js`, import.meta.url).href;
      showWaiting(element, app, url);
      view = await load({ what: "view", name: url }, (failures) => importView(url, failures));
      views.set(name, view);
    }
    view.mount(element, app);
    element.dataset.awake = "yes";
  }

  const nearby = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting && target instanceof HTMLElement) wake(target);
      }
    },
    { rootMargin: "1200px" },
  );
  for (const element of document.querySelectorAll("[data-view]")) {
    if (!(element instanceof HTMLElement)) continue;
    const { view = "", eager, wakesFor } = element.dataset;
    const isLinked = wakesFor !== undefined && Object.hasOwn(app.state.params, wakesFor);
    if (views.has(view) || eager !== undefined || isLinked) wake(element);
    else nearby.observe(element);
  }
}
