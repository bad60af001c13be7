// The reader's work, kept in this browser. Where storage is refused, it lasts for the visit.

/** @param {string} key other sites may share the origin, so the site's folder is part of it */
const place = (key) => `signlab ${new URL(".", location.href).pathname} ${key}`;

/**
 * @param {string} key
 * @returns {Record<string, any>}
 */
export function recall(key) {
  try {
    return { ...JSON.parse(localStorage.getItem(place(key)) ?? "{}") };
  } catch {
    return {};
  }
}

/** @param {string} key @param {Record<string, any>} value */
export function remember(key, value) {
  try {
    localStorage.setItem(place(key), JSON.stringify(value));
  } catch {}
}
