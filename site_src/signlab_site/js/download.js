// Downloads with progress, on the page's thread: it is idle while the worker starts Python.

/** @typedef {{url: string, bytes: number}} Asset */

/** A group of downloads that share one progress figure. */
export class Downloads {
  /**
   * @param {Asset[]} assets every file that the progress counts
   * @param {(progress: number) => void} onProgress
   * @param {boolean} [fresh] pass by the browser's cache, which may hold a bad copy
   */
  constructor(assets, onProgress, fresh = false) {
    this.total = assets.reduce((sum, { bytes }) => sum + bytes, 0);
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
    let received = 0;
    const counter = new TransformStream({
      transform: (chunk, controller) => {
        received += chunk.length;
        this.received += chunk.length;
        this.onProgress(Math.min(1, this.received / this.total));
        controller.enqueue(chunk);
      },
      flush() {
        if (received !== bytes) throw new Error(`${received} of ${bytes} bytes arrived`);
      },
    });
    try {
      const cache = this.fresh ? "reload" : "default";
      const response = await fetch(url, { cache, signal: this.stopper.signal });
      if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
      return await read(response.body.pipeThrough(counter));
    } catch (error) {
      throw new Error(`${url}: ${messageOf(error)}`);
    }
  }

  /** @param {Asset} asset */
  plain(asset) {
    return this.#fetch(asset, collect);
  }

  /** @param {Asset} asset */
  unzipped(asset) {
    return this.#fetch(asset, (stream) => collect(gunzip(stream)));
  }

  /**
   * Compiles while the bytes arrive.
   * @param {Asset} asset
   */
  compiled(asset) {
    const headers = { "Content-Type": "application/wasm" };
    return this.#fetch(asset, (stream) =>
      WebAssembly.compileStreaming(new Response(gunzip(stream), { headers })),
    );
  }

  stop() {
    this.stopper.abort();
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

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
