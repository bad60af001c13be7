// The state as a URL's query, and back. docs/formats.md describes it; old links must keep working.

/** @typedef {import("./types.js").SiteData} SiteData */

/**
 * Read a query. A value that cannot be used is left out, and its key is listed in `faults`.
 * @param {string} query
 * @param {SiteData} site
 */
export function readLink(query, site) {
  const link = {
    sign: /** @type {number | null} */ (null),
    picture: /** @type {string | null} */ (null),
    model: site.models[0].name,
    damage: { ...site.undamaged },
    /** @type {Record<string, string>} */
    params: Object.create(null),
    /** @type {string[]} */
    faults: [],
  };
  for (const [key, text] of new URLSearchParams(query)) {
    if (key === "sign") {
      const info = site.classes.find(({ name, pack }) => name === text && pack);
      if (info) link.sign = info.id;
      else link.faults.push(key);
    } else if (key === "picture") {
      link.picture = text;
    } else if (key === "model") {
      if (site.models.some(({ name }) => name === text)) link.model = text;
      else link.faults.push(key);
    } else if (Object.hasOwn(site.undamaged, key)) {
      const value = readControl(text, site.controls[key]);
      if (value === null) link.faults.push(key);
      else link.damage[key] = value;
    } else {
      link.params[key] = text;
    }
  }
  return link;
}

/**
 * @param {string} text
 * @param {SiteData["controls"][string] | undefined} range a control without one is a colour
 */
function readControl(text, range) {
  if (!range) return /^[0-9a-f]{6}$/i.test(text) ? text.toLowerCase() : null;
  const value = /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : Number.NaN;
  if (!(value >= range.low && value <= range.high)) return null;
  return Number((Math.round(value / range.step) * range.step).toFixed(3));
}

/**
 * @param {Pick<import("./types.js").State, "sample" | "model" | "damage" | "params">} state
 * @param {SiteData} site
 */
export function writeLink({ sample, model, damage, params }, site) {
  const query = new URLSearchParams();
  if (sample.id !== null && sample.sign !== null) {
    query.set("sign", site.classes[sample.sign].name);
    query.set("picture", sample.id);
  }
  query.set("model", model);
  for (const [key, value] of Object.entries(damage)) {
    if (value !== site.undamaged[key]) query.set(key, String(value));
  }
  for (const [key, text] of Object.entries(params)) query.set(key, text);
  return `?${query}`;
}
