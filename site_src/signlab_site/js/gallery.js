// The published test pictures. They travel as raw bytes, so no canvas or decoder can alter them.

import { item, unpack } from "./lib/packing.js";
import { site } from "./lib/site.js";

/** @typedef {import("./types.js").Sample} Sample */

/** @type {Map<string, Promise<Sample[]>>} by URL */
const packs = new Map();

/** @returns {Sample} the picture that came with the page */
export function firstSample() {
  const { id, sign, shape, pixels, answers } = site.first;
  const data = Uint8Array.from(atob(pixels), (character) => character.charCodeAt(0));
  return { id, sign, answers, pixels: { shape, data } };
}

/** @param {number} sign a class id */
export const samplesOf = (sign) => load(sign, site.classes[sign].pack);

/** @param {number} sign its samples, and the pictures of it that some model gets wrong */
export async function picturesOf(sign) {
  return (await Promise.all([samplesOf(sign), load(sign, site.classes[sign].mistakes)])).flat();
}

/**
 * @param {number} sign
 * @param {string | null} url
 */
async function load(sign, url) {
  if (!url) return [];
  const pack = packs.get(url) ?? download(sign, url);
  packs.set(url, pack);
  pack.catch(() => packs.delete(url));
  return pack;
}

/**
 * @param {number} sign
 * @param {string} url
 * @returns {Promise<Sample[]>}
 */
async function download(sign, url) {
  const response = await fetch(url, { priority: "high" });
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  const stream = response.body?.pipeThrough(new DecompressionStream("gzip"));
  const pack = unpack(new Uint8Array(await new Response(stream).arrayBuffer()));
  return pack.ids.map((/** @type {string} */ id, /** @type {number} */ index) => ({
    id,
    sign,
    pixels: item(pack.pictures, index),
    answers: pack.answers[index],
  }));
}
