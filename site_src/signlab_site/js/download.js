// Downloads with progress, on the page's thread: it is idle while the worker starts Python.

/** @typedef {{url: string, bytes?: number}} Asset */
/**
 * @typedef {object} Failure
 * @property {"network" | "stalled" | "missing" | "damaged" | "full" | "device"} cause picks the plain words
 * @property {string} detail for whoever must mend it
 */

const PATIENCE = 15_000; // ms without a byte of any file, after which the connection counts as dead

/** @type {Set<AbortController>} */
const underWay = new Set();
let silence = 0;

/** One clock serves all files, since on a slow line one may queue for long behind the others. */
function restartClock() {
  clearTimeout(silence);
  silence = setTimeout(() => {
    for (const download of underWay) download.abort(new LoadError("stalled", "nothing arrives"));
  }, PATIENCE);
}

export class LoadError extends Error {
  /** @param {Failure["cause"]} cause @param {string} message */
  constructor(cause, message) {
    super(message);
    this.cause = cause;
  }
}

/** @param {Asset[]} assets */
export const bytesOf = (assets) => assets.reduce((sum, { bytes = 0 }) => sum + bytes, 0);

/** A group of downloads that share one progress figure. */
export class Downloads {
  /**
   * @param {Asset[]} assets every file that the progress counts
   * @param {(progress: number) => void} onProgress
   * @param {boolean} [fresh] pass by the browser's cache, which may hold a bad copy
   */
  constructor(assets, onProgress, fresh = false) {
    this.total = bytesOf(assets);
    this.received = 0;
    this.onProgress = onProgress;
    this.fresh = fresh;
    this.stopper = new AbortController();
  }

  /**
   * Sizes come from the build, since Content-Length is the compressed size on some hosts.
   * @template T
   * @param {Asset} asset
   * @param {(stream: ReadableStream<Uint8Array<ArrayBuffer>>) => Promise<T>} read
   */
  async #fetch({ url, bytes }, read) {
    const download = new AbortController();
    const stop = () => download.abort();
    let received = 0;
    let arrived = false;
    const counter = new TransformStream({
      transform: (chunk, controller) => {
        restartClock();
        received += chunk.length;
        arrived = received === bytes;
        this.received += chunk.length;
        if (this.total) this.onProgress(Math.min(1, this.received / this.total));
        controller.enqueue(chunk);
      },
      flush() {
        arrived = true;
        if (received !== (bytes ?? received)) throw new Error(`${received} of ${bytes} bytes came`);
      },
    });
    this.stopper.signal.addEventListener("abort", stop);
    underWay.add(download);
    restartClock();
    try {
      this.stopper.signal.throwIfAborted();
      const cache = this.fresh ? "reload" : "default";
      const response = await fetch(url, { cache, signal: download.signal });
      if (!response.ok || !response.body) {
        const cause = response.status === 404 ? "missing" : "network";
        throw new LoadError(cause, `HTTP ${response.status}`);
      }
      return await read(response.body.pipeThrough(counter));
    } catch (thrown) {
      const error = download.signal.reason ?? thrown;
      const cause = error instanceof LoadError ? error.cause : arrived ? "damaged" : "network";
      throw new LoadError(cause, `${url}: ${messageOf(error)}`);
    } finally {
      underWay.delete(download);
      this.stopper.signal.removeEventListener("abort", stop);
    }
  }

  /** @param {Asset} asset */
  plain(asset) {
    return this.#fetch(asset, collect);
  }

  /** @param {Asset & {zipped?: boolean}} asset a model's file, which is gzipped if it is heavy */
  model(asset) {
    return asset.zipped ? this.unzipped(asset) : this.plain(asset);
  }

  /** @param {Asset} asset */
  unzipped(asset) {
    return this.#fetch(asset, (stream) => collect(gunzip(stream)));
  }

  /**
   * @param {Asset} asset
   * @returns {Promise<any>}
   */
  json(asset) {
    const decoder = new TextDecoder();
    return this.#fetch(asset, async (stream) => JSON.parse(decoder.decode(await collect(stream))));
  }

  /**
   * Compiles while the bytes arrive.
   * @param {Asset} asset
   */
  async compiled(asset) {
    const { compileStreaming } = WebAssembly; // if there is none, the file is not to blame
    const headers = { "Content-Type": "application/wasm" };
    return this.#fetch(asset, (stream) =>
      compileStreaming(new Response(gunzip(stream), { headers })),
    );
  }

  stop() {
    this.stopper.abort();
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {unknown} error
 * @returns {Failure}
 */
export function failureOf(error) {
  return { cause: error instanceof LoadError ? error.cause : "device", detail: messageOf(error) };
}

/** @param {ReadableStream<Uint8Array<ArrayBuffer>>} stream */
const gunzip = (stream) => stream.pipeThrough(new DecompressionStream("gzip"));

/**
 * `Response.arrayBuffer` would do, but it hides the stream's own error.
 * @param {ReadableStream<Uint8Array>} stream
 */
async function collect(stream) {
  const chunks = [];
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    chunks.push(next.value);
  }
  const bytes = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}
