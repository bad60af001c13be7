// The published test pictures. They travel as raw bytes, so no canvas or decoder can alter them.

import { item, unpack } from "./lib/packing.js";
import { site } from "./lib/site.js";

/** @typedef {import("./types.js").Sample} Sample */
/** @typedef {{offered: Sample[], all: Sample[]}} Pack those in the picker; and the mistakes too */

/** @type {Map<number, Promise<Pack>>} */
const packs = new Map();

/** @returns {Sample} the picture that came with the page */
export function firstSample() {
  const { id, sign, shape, pixels, answers } = site.first;
  const data = Uint8Array.from(atob(pixels), (character) => character.charCodeAt(0));
  return { id, sign, answers, pixels: { shape, data } };
}

/** @param {number} sign a class id */
export function picturesOf(sign) {
  const pack = packs.get(sign) ?? download(sign);
  packs.set(sign, pack);
  pack.catch(() => packs.delete(sign));
  return pack;
}

/**
 * @param {number} sign
 * @returns {Promise<Pack>}
 */
async function download(sign) {
  const url = site.classes[sign].pack;
  if (!url) return { offered: [], all: [] };
  const response = await fetch(url, { priority: "high" });
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  const stream = response.body?.pipeThrough(new DecompressionStream("gzip"));
  const pack = unpack(new Uint8Array(await new Response(stream).arrayBuffer()));
  /** @type {Sample[]} */
  const all = pack.ids.map((/** @type {string} */ id, /** @type {number} */ index) => ({
    id,
    sign,
    pixels: item(pack.pictures, index),
    answers: pack.answers[index],
  }));
  return { offered: all.slice(0, pack.samples), all };
}
