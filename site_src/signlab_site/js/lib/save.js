// Files for the reader to keep. They are made on the device.

import { paint } from "./canvas.js";
import { csv } from "./csv.js";
import { make } from "./dom.js";

/** @param {string} name @param {Blob} content */
function save(name, content) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} name @param {import("./csv.js").Rows} rows */
export function saveCsv(name, rows) {
  save(`${name}.csv`, new Blob([csv(rows)], { type: "text/csv" }));
}

/** @param {string} name @param {import("./packing.js").NdArray} picture */
export function savePicture(name, picture) {
  paint(make("canvas"), picture).toBlob((png) => png && save(`${name}.png`, png));
}
