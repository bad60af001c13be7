// Keeps the address bar, and links to the site's other pages, in step with the state.

import { site } from "./lib/site.js";
import { writeLink } from "./link.js";

const PAUSE = 300; // Safari refuses more than 100 changes of address in 30 seconds

/** @param {import("./types.js").App} app */
export function followState(app) {
  const first = writeLink(app.state, site);
  let touched = false;
  let timer = 0;
  const write = () => {
    timer = 0;
    history.replaceState(null, "", writeLink(app.state, site) + location.hash);
  };
  app.watch(["sample", "model", "damage", "params"], () => {
    touched ||= writeLink(app.state, site) !== first;
    if (touched && !timer) timer = setTimeout(write, PAUSE);
  });

  /** @param {Event} event */
  const carry = ({ target }) => {
    const anchor = target instanceof Element ? target.closest("a") : null;
    const written = anchor?.getAttribute("href") ?? "";
    if (!anchor || !(touched || location.search)) return;
    if (anchor.dataset.carries || /^[^/?#:]+\.html(#|$)/.test(written)) {
      anchor.dataset.carries = "state";
      anchor.search = writeLink(app.state, site);
    }
  };
  for (const type of ["click", "auxclick", "contextmenu"]) document.addEventListener(type, carry);
}
