// One Python interpreter in a worker, as the page sees it.

import { LoadError } from "./download.js";

/** @typedef {import("./download.js").Asset} Asset */
/** @typedef {import("./download.js").Downloads} Downloads */
/** @typedef {Record<"wasm" | "scripts" | "standard" | "numpy" | "engine" | "rest", Asset>} RuntimeConfig */

/**
 * What `Python.start` downloads.
 * @param {RuntimeConfig} runtime
 */
export const startAssets = ({ rest, ...others }) => Object.values(others);

export class Python {
  /** @type {{resolve: (reply: any) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  /** @type {Error | undefined} */
  #end;
  #worker;
  /** @type {Promise<{started: Promise<void>}> | undefined} */
  #begun;
  /** @type {((text: string) => void) | undefined} hears what Python prints, piece by piece */
  onPrint;

  /** @param {(error: Error) => void} onCrash called if the interpreter dies */
  constructor(onCrash) {
    this.onCrash = onCrash;
    /** @param {string | undefined} message a worker whose script did not arrive gives none */
    const crash = (message) => {
      const error = message
        ? new Error(message)
        : new LoadError("network", "worker.js did not load");
      this.onCrash(error);
      this.stop(error);
    };
    this.#worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    this.#worker.onerror = (event) => crash(event.message);
    // The worker answers every message once, in order.
    this.#worker.onmessage = ({ data }) => {
      if (data?.crash !== undefined) crash(data.crash);
      else if (data?.printed !== undefined) this.onPrint?.(data.printed);
      else if (typeof data === "string") this.#waiting.shift()?.reject(new Error(data));
      else this.#waiting.shift()?.resolve(data);
    };
  }

  /**
   * The first wave of `start`, for a caller that cannot say yet what else it needs.
   * @param {RuntimeConfig} runtime
   * @param {Downloads} downloads
   */
  begin(runtime, downloads) {
    this.#begun ??= Promise.all([
      downloads.unzipped(runtime.scripts).then((bytes) => this.#send("scripts", bytes)),
      downloads.unzipped(runtime.standard),
      downloads.compiled(runtime.wasm),
    ]).then(([, standard, wasm]) => {
      const started = this.#send("start", wasm, standard);
      started.catch(() => {}); // `start` reports it
      return { started };
    });
    return this.#begun;
  }

  /**
   * Downloads come in three waves, and the worker runs each while the next one arrives.
   * @template T
   * @param {RuntimeConfig} runtime
   * @param {Downloads} downloads
   * @param {() => Promise<T>} further the caller's own download, whose result is returned
   */
  async start(runtime, downloads, further) {
    const { started } = await this.begin(runtime, downloads);
    const layers = [downloads.unzipped(runtime.numpy), downloads.unzipped(runtime.engine)];
    const installed = Promise.all(layers.map((layer) => this.install(layer)));
    const [result] = await Promise.all([
      Promise.all(layers).then(further),
      started,
      installed.then(() => this.#send("import", "numpy")),
    ]);
    return result;
  }

  /** @param {Promise<Uint8Array>} layer modules and files to add to the library */
  async install(layer) {
    await this.#send("install", await layer);
  }

  /**
   * Arrays among the arguments are handed over, and are empty afterwards.
   * @param {string} name the engine's "module.function"
   * @param {...(string | Uint8Array)} args
   * @returns {Promise<Uint8Array>}
   */
  call(name, ...args) {
    return this.#send("call", name, ...args);
  }

  /** @param {Error} reason given to every call that has no answer yet */
  stop(reason) {
    this.#end ??= reason;
    this.#worker.onmessage = null;
    this.#worker.onerror = null;
    this.#worker.terminate();
    for (const { reject } of this.#waiting.splice(0)) reject(reason);
  }

  /**
   * @param {...unknown} message
   * @returns {Promise<any>}
   */
  #send(...message) {
    if (this.#end) return Promise.reject(this.#end);
    const buffers = message.flatMap((part) => (part instanceof Uint8Array ? [part.buffer] : []));
    this.#worker.postMessage(message, buffers);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }
}
