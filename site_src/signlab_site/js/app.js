// `app`: the state, the engine, and the actions that views may take.

import { createEngine } from "./client.js";
import { firstSample, keepPixelsComing, picturesOf, samplesOf } from "./gallery.js";
import { headStart } from "./head-start.js";
import { site } from "./lib/site.js";
import { writeLink } from "./link.js";
import { describe, mostPressing, obstacles } from "./loading.js";
import { loadBytes, loadJson, retryLoads, watchLoads } from "./loads.js";
import { keepModels, startingModels } from "./models.js";
import { navigation } from "./navigation.js";
import { keepOwn, ownKeys, recallOwn } from "./own-pictures.js";
import { createStore } from "./state.js";

const STICKER = 8; // the size of a new sticker

/** @param {string} model the one to load first */
export function createApp(model) {
  const sample = firstSample();
  const store = createStore({
    sample,
    pending: null,
    own: recallOwn(ownKeys().at(-1)),
    damage: site.undamaged,
    model,
    models: site.models,
    params: {},
    step: 0,
    picture: sample.pixels,
    answers: {},
    settled: true,
    engine: { state: "loading", progress: 0, bytes: 0, models: [] },
    loads: [],
    notice: "",
  });
  const { state, update } = store;
  const config = { runtime: site.runtime, models: startingModels(model), headStart };
  const engine = createEngine(config, (status) => update({ engine: status }));
  watchLoads((loads) => update({ loads }));
  keepPixelsComing(store);
  const retries = [engine.retry, retryLoads];
  let sticker = STICKER;

  /** @param {string} [name] */
  const scene = (name = state.model) => ({
    original: state.sample.pixels,
    damage: state.damage,
    model: name,
  });

  /** @param {import("./types.js").Damage} changes all of them at once make a step in history */
  function setDamage(changes) {
    const whole = Object.keys(site.undamaged).every((key) => key in changes);
    update({ damage: { ...state.damage, ...changes }, step: state.step + Number(whole) });
  }

  return {
    ...store,
    ...navigation(store),
    ...keepModels(store, engine),
    engine,
    picturesOf,
    samplesOf,
    loadJson,
    loadBytes,
    setDamage,

    /** Whether a control changes the picture. The place and colour of no sticker do not. */
    isDamaged: () =>
      Object.entries(state.damage).some(([key, value]) => site.undamaged[key] === 0 && value),

    /** @param {string} [name] whether this model can be asked about the chosen picture now */
    isReady: (name = state.model) =>
      !state.pending && !state.sample.files && state.engine.models.includes(name),

    /**
     * Why a model is not ready; or, if it is, which of the figures' files is late. Null if none.
     * @param {string} [name] a model's, or the URL of the one file that the caller waits for
     */
    loading(name = state.model) {
      const files = state.loads.filter(({ what }) => what === "file" || what === "pictures");
      if (state.models.some((info) => info.name === name)) {
        const reason = mostPressing(obstacles(state, name));
        return reason ?? mostPressing(files.map(describe).reverse());
      }
      return mostPressing(files.filter((load) => load.name === name).map(describe));
    },

    /** Try again whatever has failed. */
    retry() {
      for (const retry of retries) retry();
    },

    /** @param {() => unknown} retry called whenever the reader asks to try again */
    onRetry: (retry) => void retries.push(retry),

    /** The sticker's size, or the one that it will come back with. */
    stickerSize: () => /** @type {number} */ (state.damage.sticker || sticker),

    toggleSticker() {
      sticker = state.damage.sticker || sticker;
      setDamage({ sticker: state.damage.sticker ? 0 : sticker });
    },

    /**
     * Keep a view's control in the link; `state.params` gives it back, as untrusted text.
     * @param {string} key
     * @param {string | null} text null leaves it out
     */
    setParam(key, text) {
      const { [key]: before, ...others } = state.params;
      if (text === (before ?? null)) return;
      update({ params: text === null ? others : { ...others, [key]: text } });
    },

    /** @param {Record<string, string>} [more] gives the address of the state, with these keys too */
    link(more = {}) {
      keepOwn(state.sample);
      const query = writeLink({ ...state, params: { ...state.params, ...more } }, site);
      return new URL(query, location.href).href;
    },

    /**
     * Ask a handler about the current scene. Resolves to null if a newer question came first.
     * @param {string} channel
     * @param {string} name "module.function" in the engine
     * @param {object} [args]
     * @param {{model?: string, priority?: number}} [options]
     */
    ask: (channel, name, args = {}, { model, priority = 1 } = {}) =>
      engine.ask(channel, name, { scene: scene(model), ...args }, { priority }),

    /**
     * The same for a long computation, which runs between slider moves.
     * @param {string} channel
     * @param {string} name
     * @param {object} args
     * @param {(progress: any) => void} onProgress
     */
    job: (channel, name, args, onProgress) =>
      engine.job(channel, name, { scene: scene(), ...args }, onProgress),
  };
}
