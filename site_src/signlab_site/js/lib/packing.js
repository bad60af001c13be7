// The page's side of signlab_engine/packing.py: JSON with arrays in it, as bytes.

/** @typedef {Uint8Array | Int8Array | Int16Array | Int32Array | Float32Array | Float64Array} Numbers */
/** @typedef {{shape: number[], data: Numbers}} NdArray */

const TYPES = {
  uint8: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** @param {number} length */
const aligned = (length) => Math.ceil(length / 8) * 8;

/**
 * @param {any} tree JSON values, with `{shape, data}` arrays as leaves
 * @returns {Uint8Array<ArrayBuffer>}
 */
export function pack(tree) {
  /** @type {[Uint8Array, number][]} */
  const parts = [];
  let size = 0;
  const json = JSON.stringify(tree, (_, value) => {
    if (!value?.shape || !ArrayBuffer.isView(value.data)) return value;
    const { buffer, byteOffset, byteLength } = value.data;
    // Canvas pixels are a Uint8ClampedArray, which is uint8 too.
    const name = Object.entries(TYPES).find(([, type]) => value.data instanceof type)?.[0];
    const offset = size;
    parts.push([new Uint8Array(buffer, byteOffset, byteLength), offset]);
    size += aligned(byteLength);
    return { $array: [name ?? "uint8", value.shape, offset] };
  });
  const text = encoder.encode(json);
  const start = aligned(4 + text.length);
  const bytes = new Uint8Array(start + size).fill(32, 4, start);
  new DataView(bytes.buffer).setUint32(0, start - 4, true);
  bytes.set(text, 4);
  for (const [part, offset] of parts) bytes.set(part, start + offset);
  return bytes;
}

/**
 * @param {Uint8Array} bytes starting at a multiple of eight in their buffer
 * @returns {any} the tree; its arrays are views of `bytes`
 */
export function unpack(bytes) {
  const buffer = /** @type {ArrayBuffer} */ (bytes.buffer);
  const start = 4 + new DataView(buffer, bytes.byteOffset).getUint32(0, true);
  return JSON.parse(decoder.decode(bytes.subarray(4, start)), (_, value) => {
    if (!value?.$array) return value;
    /** @type {[keyof typeof TYPES, number[], number]} */
    const [name, shape, offset] = value.$array;
    const length = shape.reduce((product, side) => product * side, 1);
    return { shape, data: new TYPES[name](buffer, bytes.byteOffset + start + offset, length) };
  });
}

/**
 * One item of a batch, without a copy.
 * @param {NdArray} batch
 * @param {number} index
 * @returns {NdArray}
 */
export function item({ shape, data }, index) {
  const length = data.length / shape[0];
  return { shape: shape.slice(1), data: data.subarray(index * length, (index + 1) * length) };
}
