// Begins to start Python while the browser is still reading the page and laying it out.

import { Downloads } from "./download.js";
import { Python } from "./python.js";

/** @typedef {{python: Python, downloads: Downloads}} HeadStart */

/** @returns {HeadStart | undefined} what the engine takes over, along with any failure */
function begin() {
  const runtime = document.getElementById("runtime-data")?.textContent;
  if (!runtime) return; // a project has its own layout or scripts
  try {
    const [python, downloads] = [new Python(() => {}), new Downloads([], () => {})];
    python.begin(JSON.parse(runtime), downloads).catch(() => {});
    return { python, downloads };
  } catch {
    return; // a browser without workers: the engine meets the same error, and tells the reader
  }
}

export const headStart = begin();
