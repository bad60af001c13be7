// Step 1 of the demo: choose a class, then one of its pictures.

import { paint } from "../lib/canvas.js";
import { find, findAll, make } from "../lib/dom.js";
import { site, t } from "../lib/site.js";

/** @template T @param {T[]} items */
const anyOf = (items) => items[Math.floor(Math.random() * items.length)];

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  const signs = find(element, ".signs");
  const radios = findAll(signs, "input", HTMLInputElement);
  const samples = find(element, ".samples");

  for (const radio of radios) {
    radio.addEventListener("click", () => app.showPicture(Number(radio.value)));
  }
  find(element, "[data-random]").addEventListener("click", () => {
    const sign = anyOf(site.classes.filter(({ pack }) => pack)).id;
    app.showPicture(sign, (offered) => {
      return anyOf(offered.filter(({ id }) => id !== app.state.sample.id)) ?? offered[0];
    });
  });

  /** @type {number | null} */
  let listed = null;
  /** @param {number} sign */
  async function listSamples(sign) {
    const offered = await app.samplesOf(sign);
    if (app.state.sample.sign !== sign || listed === sign) return;
    listed = sign;
    samples.replaceChildren(
      ...offered.map(({ id, pixels }, index) => {
        const name = t("demo.sample", { number: index + 1, sign: site.classes[sign].label });
        const radio = make("input", { type: "radio", name: "sample", "aria-label": name });
        radio.value = id ?? "";
        radio.addEventListener("click", () => app.showPicture(sign, id));
        return make("label", { class: "tile" }, radio, paint(make("canvas"), pixels));
      }),
    );
  }

  app.watch(["sample"], async () => {
    const { sign, id } = app.state.sample;
    for (const radio of radios) radio.checked = id !== null && Number(radio.value) === sign;
    const chosen = radios.find((radio) => radio.checked)?.parentElement;
    if (chosen) reveal(signs, chosen);
    // Without its pack the row stays as it is; choosing the class again reports the failure.
    if (id !== null && sign !== null) await listSamples(sign).catch(() => {});
    for (const radio of findAll(samples, "input", HTMLInputElement)) {
      radio.checked = radio.value === app.state.sample.id;
    }
  });
}

/**
 * Scroll a strip, and never the page, until the tile is in view.
 * @param {HTMLElement} strip
 * @param {HTMLElement} tile
 */
function reveal(strip, tile) {
  const outer = strip.getBoundingClientRect();
  const inner = tile.getBoundingClientRect();
  if (inner.left < outer.left || inner.right > outer.right) {
    strip.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }
  if (inner.top < outer.top || inner.bottom > outer.bottom)
    strip.scrollTop += inner.top - outer.top;
}
