// `app`: the state, the engine, and the actions that views may take.

import { createEngine } from "./client.js";
import { firstSample, picturesOf, samplesOf } from "./gallery.js";
import { site, t } from "./lib/site.js";
import { createStore } from "./state.js";

/** @typedef {import("./types.js").State} State */

/** @param {Pick<State, "model" | "damage" | "params">} start */
export function createApp({ model, damage, params }) {
  const sample = firstSample();
  const store = createStore({
    sample,
    damage,
    model,
    params,
    picture: sample.pixels,
    answers: {},
    settled: true,
    engine: { state: "loading", progress: 0, models: [] },
    notice: "",
  });
  const { state, update } = store;
  const models = [...site.models].sort((a, b) => +(b.name === model) - +(a.name === model));
  const engine = createEngine({ runtime: site.runtime, models }, (status) =>
    update({ engine: status }),
  );
  let choice = 0;

  /** @param {string} [name] */
  const scene = (name = state.model) => ({
    original: state.sample.pixels,
    damage: state.damage,
    model: name,
  });

  return {
    ...store,
    engine,
    picturesOf,
    samplesOf,

    /** Whether a control changes the picture. The place and colour of no sticker do not. */
    isDamaged: () =>
      Object.entries(state.damage).some(([key, value]) => site.undamaged[key] === 0 && value),

    /** @param {string} [name] whether this model can be asked now */
    isReady: (name = state.model) =>
      state.engine.state === "live" && state.engine.models.includes(name),

    /** @param {import("./types.js").Damage} changes */
    setDamage: (changes) => update({ damage: { ...state.damage, ...changes } }),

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

    /**
     * Show a published picture: the one with this id, or else the first of its class.
     * @param {number} sign
     * @param {string | null | ((offered: State["sample"][]) => State["sample"])} [which]
     * @param {Partial<State>} [patch] to apply in the same moment
     */
    async showPicture(sign, which = null, patch = {}) {
      const mine = ++choice;
      try {
        const offered = await samplesOf(sign);
        /** @param {State["sample"]} sample */
        const named = ({ id }) => id === which;
        let found = typeof which === "function" ? which(offered) : offered.find(named);
        if (which && !found) found = (await picturesOf(sign)).find(named);
        const notice = which && !found ? t("notice.picture_gone") : "";
        if (mine === choice) update({ sample: found ?? offered[0], notice, ...patch });
      } catch {
        update({ notice: t("notice.pictures") });
      }
    },

    /**
     * Show the reader's own picture. It never enters the link.
     * @param {import("./types.js").NdArray} pixels of the same shape as the site's pictures
     * @param {number | null} [sign] its true class, if the reader says
     */
    showOwn(pixels, sign = null) {
      choice++;
      update({ sample: { id: null, sign, pixels, answers: {} }, notice: "" });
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
