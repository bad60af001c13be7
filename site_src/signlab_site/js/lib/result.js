// A figure's result, kept together with the picture, damage, model and settings that made it.
// It is shown and exported only while those hold. docs/architecture.md shows how to use it.

import { findAll, setAttributes } from "./dom.js";
import { saveCsv, savePicture, withInputs } from "./save.js";
import { modelInfo, site, t } from "./site.js";
import { createStatusRow, failure } from "./status-row.js";

/** @typedef {import("../types.js").State} State */
/** @typedef {Record<string, any>} Inputs `sample`, `damage`, `model`, and a figure's settings */

/**
 * @typedef {object} Attempt what a piece of work is given
 * @property {Inputs} inputs
 * @property {object} scene the same as the engine takes them
 * @property {(name: string, args?: object, part?: number[]) => Promise<any>} ask calls the engine
 *   on these inputs, and ends the work if they no longer hold; `part` is [index, count] of the bar
 * @property {(value: any) => void} draft shows what there is so far, which cannot be exported
 * @property {(text: string) => void} say a line to stand beside the finished result
 * @property {() => boolean} holds whether this attempt is still wanted
 */
/** @typedef {(attempt: Attempt) => Promise<any>} Work gives the result, or null for none */

/**
 * @typedef {object} Recipe
 * @property {(value: any, inputs: Inputs) => void} show
 * @property {Work} [compute] runs by itself while the figure is on screen
 * @property {() => Inputs} [inputs] settings, as JSON. They may replace the demo's `sample`,
 *   `damage` or `model`; null means that the result does not depend on it.
 * @property {() => boolean} [when] holds `compute` back while it is false
 * @property {() => void} [clear] for whatever the class "made" does not hide
 * @property {() => string[]} [models] those that must have loaded, if not just its own
 * @property {() => (string | null)[]} [files] the URLs that `compute` loads, to tell of failures
 * @property {boolean} [network] it needs layers and a gradient
 * @property {boolean} [quick] one short question, which keeps up with a moving slider
 * @property {number} [rest] ms that the inputs must stand still first
 * @property {string} [built] the model whose result for the first picture came with the page
 */

/** @type {(keyof State)[]} */
const WATCHED = ["sample", "damage", "model", "params", "pending", "engine", "models", "loads"];
const MOMENT = 200; // ms that a result may lag behind a slider, so that dragging does not flicker
const REPLACED = Symbol("the inputs have changed");
let channels = 0;

/**
 * @param {HTMLElement} panel gets `data-result` (idle, waiting, working, fresh, cancelled or
 *   failed), and `data-stale` while it has nothing to show
 * @param {import("../types.js").App} app
 * @param {Recipe} recipe
 */
export function createResult(panel, app, recipe) {
  const { compute, quick } = recipe;
  const channel = `result ${++channels}`;
  const row = createStatusRow(panel, app, { cancel, again: () => run(lastWork) });
  /** @type {HTMLButtonElement[]} */
  const exporters = [];
  /** @type {((nothing?: unknown) => void)[]} those who wait for the work to end */
  const waiting = [];
  /** @type {Inputs} */
  let inputs = {};
  /** @type {unknown[]} the inputs, in a form that can be compared */
  let key = [];
  /** @type {any} */
  let value = null;
  let state = "idle";
  /** @type {Work | undefined} work that has yet to start */
  let due;
  /** @type {object | null} the attempt under way */
  let current = null;
  /** @type {Element | null} the control that had the focus when it was hidden */
  let parked = null;
  let lastWork = compute;
  let visible = false;
  let requested = false; // by the reader, so it starts even off screen
  let [fadeTimer, restTimer] = [0, 0];

  const isBusy = () => state === "working" || state === "waiting";
  const isUnfit = () => recipe.network && modelInfo(inputs.model).kind !== "network";
  const models = () => recipe.models?.() ?? [inputs.model ?? app.state.model];

  /** @param {string} next @param {string | import("../loading.js").Loading | null} [news] */
  function enter(next, news = "") {
    state = next;
    setAttributes(panel, { "data-result": state, "aria-busy": state === "working" });
    row.show(state, news ?? "");
    for (const button of exporters) button.disabled = value === null && !isBusy();
    if (value === null && isBusy()) fadeTimer ||= setTimeout(hide, MOMENT);
    else if (value === null && state !== "fresh") hide();
    if (!isBusy()) for (const wake of waiting.splice(0)) wake();
  }

  /**
   * A control that is hidden or replaced would drop the keyboard's focus to the top of the page.
   * @param {Element | null} control gets it back with the next result, if it is still there
   */
  function holdFocus(control) {
    parked = control;
    panel.tabIndex = -1;
    panel.focus({ preventScroll: true });
    panel.addEventListener("blur", () => panel.removeAttribute("tabindex"), { once: true });
  }

  function hide() {
    const focused = document.activeElement;
    if (panel.contains(focused?.closest(".made:not(canvas)") ?? null)) holdFocus(focused);
    setAttributes(panel, { "data-stale": "" });
    for (const canvas of findAll(panel, "canvas.made", HTMLCanvasElement)) {
      canvas.getContext("2d")?.clearRect(0, 0, canvas.width, canvas.height);
    }
    recipe.clear?.();
  }

  /** @param {any} shown @param {Inputs} from */
  function draw(shown, from) {
    clearTimeout(fadeTimer);
    fadeTimer = 0;
    setAttributes(panel, { "data-stale": null });
    const focused = document.activeElement;
    const wasInside = panel.contains(focused);
    recipe.show(shown, from);
    if (focused === panel && parked instanceof HTMLElement) parked.focus({ preventScroll: true });
    else if (wasInside && document.activeElement === document.body) holdFocus(null);
  }

  function stop() {
    clearTimeout(restTimer);
    if (current && !quick) app.engine.cancel(channel);
    [current, due, requested, restTimer] = [null, undefined, false, 0];
  }

  /** Start the work that is due, if it can start. */
  function advance() {
    if (current && recipe.files) {
      const loads = recipe.files().map((url) => (url ? app.loading(url) : null));
      const failed = loads.find((load) => load?.failed);
      if (failed || state !== "working") enter(failed ? "waiting" : "working", failed);
    }
    if (!due) return;
    const late = models().find((name) => !app.isReady(name));
    if (late) {
      app.need(late);
      return enter("waiting", app.loading(late));
    }
    enter("working");
    if (requested || (visible && !recipe.rest)) attempt();
    else if (visible) restTimer ||= setTimeout(attempt, recipe.rest);
  }

  async function attempt() {
    const work = due;
    if (!work) return;
    const mine = { inputs, began: performance.now(), text: "" };
    [current, due, lastWork] = [mine, undefined, work];
    const holds = () => current === mine;
    const scene = {
      original: (inputs.sample ?? app.state.sample).pixels,
      damage: inputs.damage ?? site.undamaged,
      model: inputs.model ?? app.state.model,
    };

    /** @type {Attempt["ask"]} */
    async function ask(name, args = {}, [index, count] = [0, 1]) {
      if (!holds()) throw REPLACED;
      /** @param {number} share */
      const progress = (share) => row.advance((index + share) / count);
      const reply = await (quick
        ? app.ask(channel, name, { scene, ...args }, { priority: 2 })
        : app.job(channel, name, { scene, ...args }, progress));
      if (reply === null || !(quick || holds())) throw REPLACED;
      return reply;
    }

    try {
      const found = await work({
        inputs,
        scene,
        ask,
        holds,
        draft: (part) => holds() && draw(part, mine.inputs),
        say(text) {
          mine.text = text;
        },
      });
      if (holds()) {
        value = found;
        end(found === null ? "idle" : "fresh", mine.text);
      } else if (quick && state === "working" && performance.now() - mine.began < MOMENT) {
        draw(found, mine.inputs); // a frame on the way to where the slider is going
        enter("working");
      }
    } catch (error) {
      if (error === REPLACED || !holds()) return;
      value = null;
      end("failed", failure(error));
    }
  }

  /** @param {string} how @param {string} text */
  function end(how, text) {
    if (value !== null) draw(value, inputs);
    stop();
    enter(how, text);
  }

  /** If the inputs have changed, forget the result, and work it out again if it comes by itself. */
  function refresh() {
    const { sample, damage, model, pending } = app.state;
    const now = { sample, damage, model, ...recipe.inputs?.() };
    const settings = JSON.stringify([
      { ...now, sample: now.sample && !pending },
      now.model && modelInfo(now.model).url, // a model that is trained again keeps its name
      recipe.when?.(),
      recipe.models?.(),
    ]);
    if (now.sample === key[0] && settings === key[1]) return advance();
    const isFirst = !key.length;
    [inputs, key] = [now, [now.sample, settings]];
    stop();
    [value, lastWork] = [null, compute];
    const asBuilt = recipe.built === now.model && sample.id === site.first.id && !app.isDamaged();
    if (isFirst && asBuilt && !pending) return enter("fresh");
    if (isFirst) hide();
    if (isUnfit()) return enter("idle", t("lab.not_network"));
    if (!compute || recipe.when?.() === false) return enter("idle");
    due = compute;
    advance();
  }

  /** @param {Work} [work] what the reader asked for; it gives the new result */
  function run(work = compute) {
    refresh();
    if (isUnfit()) return;
    stop();
    [due, requested] = [work, true];
    advance();
  }

  function cancel() {
    end("cancelled", t("lab.cancelled"));
  }

  /** The result, once the work under way has ended; null if it gave none. */
  async function whole() {
    while (isBusy()) {
      const ended = new Promise((resolve) => waiting.push(resolve));
      requested = true;
      advance();
      await ended;
    }
    return value;
  }

  /** @param {HTMLElement} element a button @param {(value: any) => void} save */
  function offer(element, save) {
    let asked = false;
    exporters.push(/** @type {HTMLButtonElement} */ (element));
    element.addEventListener("click", async () => {
      if (asked) return;
      asked = true;
      if ((await whole()) !== null) save(value);
      asked = false;
    });
  }

  new IntersectionObserver((entries) => {
    visible = entries[entries.length - 1].isIntersecting;
    advance();
  }).observe(panel);
  app.onRetry(() => state === "failed" && run(lastWork));
  // Later, so that a recipe may refer to the result that it makes.
  queueMicrotask(() => app.watch(WATCHED, refresh));

  return {
    run,
    cancel,
    refresh,
    whole,
    isBusy,
    say: row.say,

    /** Null unless it is whole and its inputs hold. */
    get value() {
      return value;
    },

    /**
     * @param {HTMLElement} button
     * @param {string} name of the file
     * @param {(value: any) => import("./csv.js").Rows} rows with a header
     */
    offerCsv: (button, name, rows) =>
      offer(button, (found) => saveCsv(name, withInputs(rows(found), inputs))),

    /** @param {HTMLElement} button @param {string} name saves the result's `picture` */
    offerPicture: (button, name) => offer(button, ({ picture }) => savePicture(name, picture)),
  };
}
