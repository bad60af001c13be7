// Whether Python is loading, live or has failed; and notices for the reader.

import { find, setAttributes, setText } from "../lib/dom.js";
import { t } from "../lib/site.js";

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  const demo = find(document, "#demo");
  const progress = find(element, "progress", HTMLProgressElement);
  const notice = find(demo, ".notice");
  find(element, "[data-retry]").addEventListener("click", () => app.engine.retry());
  find(notice, "button").addEventListener("click", () => app.update({ notice: "" }));

  app.watch(["engine"], () => {
    const { state, error = "", models } = app.state.engine;
    const partly = state === "live" && error;
    setAttributes(demo, { "data-engine": state, "data-loaded": models.length });
    setText(find(element, "[role=status]"), t(`engine.${partly ? "partly" : state}`, { error }));
    element.classList.toggle("failed", error !== "");
    progress.value = app.state.engine.progress;
  });
  app.watch(["settled"], () => setAttributes(demo, { "data-settled": app.state.settled }));
  app.watch(["notice"], () => {
    notice.classList.toggle("shown", app.state.notice !== "");
    setText(find(notice, "[role=status]"), app.state.notice);
  });
}
