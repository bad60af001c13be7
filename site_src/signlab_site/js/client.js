// The engine, as the views see it: ask a question, or step through a long job.

import { bytesOf, Downloads, failureOf, LoadError, messageOf } from "./download.js";
import { pack, unpack } from "./lib/packing.js";
import { Python, startAssets } from "./python.js";
import { Scheduler } from "./scheduler.js";

/** @typedef {{name: string, url: string, bytes: number}} Model */
/**
 * @typedef {object} EngineConfig
 * @property {import("./python.js").RuntimeConfig} runtime
 * @property {Model[]} models those needed to go live
 * @property {import("./head-start.js").HeadStart} [headStart]
 */
/**
 * @typedef {object} Status
 * @property {"loading" | "live" | "failed"} state
 * @property {number} progress of the downloads needed to go live, from 0 to 1
 * @property {number} bytes of those downloads
 * @property {string[]} models those loaded so far
 * @property {import("./download.js").Failure} [failure]
 */
/** @typedef {ReturnType<typeof createEngine>} Engine */

const MODEL_PRIORITY = 100;
const JOB_PRIORITY = 101;
const PATIENCE = 60_000; // ms for which a start may show no sign of life
const MISSING_MODULE = /^(ModuleNotFound|Import)Error/;

/**
 * @param {EngineConfig} config
 * @param {(status: Status) => void} onStatus
 */
export function createEngine({ runtime, models, headStart }, onStatus) {
  const scheduler = new Scheduler();
  const bytes = bytesOf([...startAssets(runtime), ...models]);
  const progress = (headStart?.downloads.received ?? 0) / bytes;
  /** @type {Status} */
  let status = { state: "loading", progress, bytes, models: [] };
  /** @type {Python} */
  let python;
  /** @type {Promise<void> | undefined} */
  let rest;
  let hasRest = false;

  /** @param {Partial<Status>} change */
  function report(change) {
    status = { ...status, ...change };
    scheduler.setOpen(status.state === "live");
    onStatus(status);
  }

  /**
   * @param {Downloads} downloads
   * @param {Python} [begun] an interpreter that those downloads are already feeding
   */
  async function start(downloads, begun) {
    let watchdog = 0;
    /** @param {number} progress */
    const advance = (progress) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(fail, PATIENCE, new LoadError("stalled", "Python does not answer"));
      const shown = progress === 1 || progress - status.progress >= 0.01;
      if (shown && status.state === "loading") report({ progress });
    };
    downloads.total = bytes;
    downloads.onProgress = advance;
    /** @param {unknown} error */
    const fail = (error) => {
      if (downloads.stopper.signal.aborted) return;
      clearTimeout(watchdog);
      downloads.stop();
      report({ state: "failed", models: [], failure: failureOf(error) });
      python?.stop(new Error(messageOf(error)));
    };
    try {
      advance(0);
      rest = undefined;
      hasRest = false;
      python = begun ?? new Python(fail);
      python.onCrash = fail;
      const contents = await python.start(runtime, downloads, () =>
        Promise.all(models.map((model) => downloads.model(model))),
      );
      await Promise.all(models.map((model, index) => install(model, contents[index])));
      clearTimeout(watchdog);
      report({ state: "live", progress: 1, models: models.map(({ name }) => name) });
    } catch (error) {
      fail(error);
    }
  }

  /**
   * @param {Model} model
   * @param {Uint8Array} content
   */
  const install = ({ name, url }, content) =>
    python.call("bridge.add_model", name, content).catch((error) => {
      throw new LoadError("damaged", `${url}: ${error.message}`);
    });

  /** The library is trimmed. A request that imports a module left out gets the rest of it. */
  function loadRest() {
    const owner = python;
    rest ??= owner.install(new Downloads([], () => {}).unzipped(runtime.rest)).then(
      () => {
        hasRest = owner === python;
      },
      (error) => {
        rest = undefined;
        throw error;
      },
    );
    return rest;
  }

  /**
   * @param {string} name
   * @param {unknown} args
   */
  async function send(name, args) {
    const reply = unpack(await python.call("bridge.call", pack({ name, args })));
    if ("error" in reply) throw new Error(reply.error);
    return reply;
  }

  /**
   * @param {string} channel
   * @param {string} name
   * @param {unknown} args
   * @param {{priority: number, finishes: boolean, onProgress?: (progress: any) => void}} options
   * @returns {Promise<any>}
   */
  function request(channel, name, args, { priority, finishes, onProgress }) {
    return new Promise((resolve, reject) => {
      /** @type {{id: number, owner: Python} | undefined} */
      let job;
      let dropped = false;
      const release = () => {
        if (job?.owner === python) send("cancel", { job: job.id }).catch(() => {});
        job = undefined;
      };
      const drop = () => {
        dropped = true;
        release();
        resolve(null);
      };
      const step = async () => {
        try {
          const reply = await (job?.owner === python
            ? send("step", { job: job.id })
            : send(name, args));
          if ("result" in reply) {
            resolve(reply.result);
            return false;
          }
          if ("job" in reply) job = { id: reply.job, owner: python };
          if (dropped) release();
          else if ("progress" in reply) onProgress?.(reply.progress);
          return true;
        } catch (error) {
          release();
          if (!hasRest && MISSING_MODULE.test(messageOf(error))) {
            return { after: loadRest(), otherwise: reject };
          }
          reject(error);
          return false;
        }
      };
      scheduler.add(channel, { priority, finishes, step, drop });
    });
  }

  start(headStart?.downloads ?? new Downloads([], () => {}), headStart?.python);
  queueMicrotask(() => report({})); // once the caller has its engine

  return {
    /**
     * The handler's result, or null if a newer request on the channel replaced this one first.
     * @param {string} channel
     * @param {string} name "module.function"
     * @param {unknown} args
     * @param {{priority?: number}} [options] 0 goes first
     */
    ask: (channel, name, args, { priority = 1 } = {}) =>
      request(channel, name, args, { priority, finishes: true }),

    /**
     * Steps a generator whenever nothing else waits. Null if it is cancelled or replaced.
     * @param {string} channel
     * @param {string} name "module.function"
     * @param {unknown} args
     * @param {(progress: any) => void} [onProgress]
     */
    job: (channel, name, args, onProgress) =>
      request(channel, name, args, { priority: JOB_PRIORITY, finishes: false, onProgress }),

    /** @param {string} channel */
    cancel: (channel) => scheduler.cancel(channel),

    /**
     * @param {Model} model
     * @param {Uint8Array} content its file; the array is empty afterwards
     */
    addModel: (model, content) =>
      scheduler.turn(MODEL_PRIORITY, async () => {
        await install(model, content);
        report({ models: [...new Set([...status.models, model.name])] });
      }),

    /** @param {string} name */
    removeModel(name) {
      if (!status.models.includes(name)) return;
      python.call("bridge.remove_model", name).catch(() => {}); // a crash is reported anyway
      report({ models: status.models.filter((each) => each !== name) });
    },

    /** After a failure, starts again. Waiting requests are then answered. */
    retry() {
      if (status.state !== "failed") return;
      report({ state: "loading", progress: 0, failure: undefined });
      start(new Downloads([], () => {}, true));
    },
  };
}
