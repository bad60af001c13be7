// The engine, as the views see it: ask a question, or step through a long job.

import { Downloads, messageOf } from "./download.js";
import { pack, unpack } from "./lib/packing.js";
import { Python, startAssets } from "./python.js";
import { Scheduler } from "./scheduler.js";

/** @typedef {{name: string, url: string, bytes: number}} Model */
/**
 * @typedef {object} EngineConfig
 * @property {import("./python.js").RuntimeConfig} runtime
 * @property {Model[]} models the first is needed to go live
 */
/**
 * @typedef {object} Status
 * @property {"loading" | "live" | "failed"} state
 * @property {number} progress of the downloads needed to go live, from 0 to 1
 * @property {string[]} models those loaded so far
 * @property {string} [error] what failed; while live, a further model that `retry` may yet load
 */
/** @typedef {ReturnType<typeof createEngine>} Engine */

const MODEL_PRIORITY = 100;
const JOB_PRIORITY = 101;
const MISSING_MODULE = /^(ModuleNotFound|Import)Error/;

/**
 * @param {EngineConfig} config
 * @param {(status: Status) => void} onStatus
 */
export function createEngine({ runtime, models }, onStatus) {
  const scheduler = new Scheduler();
  /** @type {Status} */
  let status = { state: "loading", progress: 0, models: [] };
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

  /** @param {boolean} fresh */
  async function start(fresh) {
    const [first] = models;
    const downloads = new Downloads(
      [...startAssets(runtime), first],
      (progress) => {
        const shown = progress === 1 || progress - status.progress >= 0.01;
        if (shown && status.state === "loading") report({ progress });
      },
      fresh,
    );
    /** @param {unknown} error */
    const fail = (error) => {
      downloads.stop();
      if (status.state !== "failed") report({ state: "failed", error: messageOf(error) });
    };
    try {
      rest = undefined;
      hasRest = false;
      python = new Python(fail);
      const model = await python.start(runtime, downloads, () => downloads.plain(first));
      await addModel(first, model);
    } catch (error) {
      fail(error);
      python?.stop(new Error(status.error));
      return;
    }
    report({ state: "live", progress: 1, models: [first.name] });
    await loadOtherModels(fresh);
  }

  /**
   * @param {Model} model
   * @param {Uint8Array} bytes
   */
  const addModel = ({ name, url }, bytes) =>
    python.call("bridge.add_model", name, bytes).catch((error) => {
      throw new Error(`${url}: ${error.message}`);
    });

  /** @param {boolean} fresh */
  async function loadOtherModels(fresh) {
    const owner = python;
    for (const model of models.filter(({ name }) => !status.models.includes(name))) {
      try {
        const bytes = await new Downloads([model], () => {}, fresh).plain(model);
        await scheduler.turn(MODEL_PRIORITY, () => addModel(model, bytes));
        if (owner !== python) return;
        report({ models: [...new Set([...status.models, model.name])] });
      } catch (error) {
        if (owner === python && status.state === "live") report({ error: messageOf(error) });
      }
    }
  }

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

  start(false);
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

    /** After a failure, loads again whatever is missing. Waiting requests are then answered. */
    retry() {
      if (status.error === undefined) return;
      if (status.state === "live") {
        report({ error: undefined });
        loadOtherModels(true);
      } else {
        report({ state: "loading", progress: 0, models: [], error: undefined });
        start(true);
      }
    },
  };
}
