// A lab panel's work in the engine: when to redo it, its progress bar, and its Cancel button.

import { find, setAttributes, setText } from "./dom.js";
import { modelInfo, t } from "./site.js";

/** @typedef {import("../types.js").App} App */

/** @type {(keyof import("../types.js").State)[]} */
export const SCENE = ["sample", "damage", "model", "params", "engine"];

/**
 * A test of whether any of the values that `inputs` lists has changed since the last test.
 * @param {() => unknown[]} inputs
 */
export function changes(inputs) {
  /** @type {unknown[] | undefined} */
  let last;
  return () => {
    const [before, now] = [last, inputs()];
    last = now;
    return !before || now.some((value, index) => value !== before[index]);
  };
}

/**
 * Call `react` when the panel is on screen, its model can answer, and its inputs have changed.
 * Otherwise the panel's `data-blocked` says why not.
 * @param {HTMLElement} panel
 * @param {App} app
 * @param {{inputs: () => unknown[], network?: boolean}} needs
 * @param {() => void} react
 */
export function whenDue(panel, app, { inputs, network = false }, react) {
  const blocked = () => {
    if (network && modelInfo(app.state.model).kind !== "network") return "kind";
    return app.isReady() ? null : "loading";
  };
  app.watch(["model", "engine"], () => setAttributes(panel, { "data-blocked": blocked() }));
  const due = changes(() => [app.state.sample, app.state.model, blocked(), ...inputs()]);
  app.watchVisible(panel, SCENE, () => {
    if (due() && !blocked()) react();
  });
}

/**
 * Runs jobs for an element that holds the `task` macro. A new job replaces the one under way.
 * @param {HTMLElement} panel
 * @param {App} app
 * @param {string} channel
 * @param {() => void} [resume] offered as "Try again" after a cancelled job
 */
export function createTask(panel, app, channel, resume) {
  const row = find(panel, ".task");
  const bar = find(row, "progress", HTMLProgressElement);
  const status = find(row, "[role=status]");
  const button = find(row, "button");
  let current = 0;

  /** @param {"idle" | "busy" | "stopped"} state */
  function show(state, text = "") {
    panel.dataset.task = state;
    const offered = state === "busy" || (state === "stopped" && resume);
    if (!offered && document.activeElement === button) status.focus({ preventScroll: true });
    button.hidden = !offered;
    setText(button, t(state === "busy" ? "lab.cancel" : "lab.again"));
    setText(status, text);
  }

  function drop() {
    current++;
    app.engine.cancel(channel);
    show("idle");
  }

  button.addEventListener("click", () => {
    if (panel.dataset.task !== "busy") return resume?.();
    drop();
    show("stopped", t("lab.cancelled"));
  });

  return {
    drop,

    /** @param {string} text */
    say: (text) => setText(status, text),

    /**
     * @param {string} name
     * @param {object} args
     * @param {[number, number]} [part] this is one of several jobs behind one bar: [index, count]
     * @returns {Promise<any>} null if it was replaced, cancelled or failed
     */
    async run(name, args, [index, count] = [0, 1]) {
      const mine = ++current;
      bar.value = index / count;
      show("busy");
      try {
        const result = await app.job(channel, name, args, (share) => {
          const value = (index + share) / count;
          if (mine === current && value > bar.value + 0.01) bar.value = value;
        });
        if (mine !== current) return null;
        if (index + 1 === count) show("idle");
        return result;
      } catch (error) {
        if (mine === current) show("stopped", failure(error));
        return null;
      }
    },
  };
}

/** @param {unknown} error */
export function failure(error) {
  return t("lab.failed", { error: error instanceof Error ? error.message : String(error) });
}

/**
 * A quick question whose failure goes to the page's notice.
 * @param {App} app
 * @param {string} name also its channel
 * @param {object} [args]
 * @returns {Promise<any>} null if it was replaced or failed, or if the model has changed since
 */
export async function askOrTell(app, name, args = {}) {
  const { model } = app.state;
  try {
    const result = await app.ask(name, name, args, { priority: 2 });
    return app.state.model === model ? result : null;
  } catch (error) {
    app.update({ notice: failure(error) });
    return null;
  }
}
