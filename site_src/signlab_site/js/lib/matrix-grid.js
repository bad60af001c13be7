// Draws a confusion matrix as SVG, one unit a cell.

import { setAttributes } from "./dom.js";
import { site } from "./site.js";

/** @typedef {[truth: number, answer: number, count: number]} Cell */

const MOST_ICONS = 60; // past this many classes an icon would be a speck
const COUNT = site.classes.length;
const MARGIN = COUNT <= MOST_ICONS ? 1.25 : 0;

/**
 * @param {string} tag
 * @param {Parameters<typeof setAttributes>[1]} attributes
 */
const shape = (tag, attributes) =>
  setAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);

/** @param {SVGSVGElement} svg */
export function createGrid(svg) {
  const cells = shape("g", { "shape-rendering": "crispEdges" });
  const row = shape("rect", { class: "guide", x: -MARGIN, width: COUNT + MARGIN, height: 1 });
  const column = shape("rect", { class: "guide", y: -MARGIN, width: 1, height: COUNT + MARGIN });
  const cursor = shape("rect", { class: "cursor", width: 1, height: 1 });
  const icons = site.classes.flatMap(({ id, icon }) => {
    const common = { href: icon, width: 0.94, height: 0.94 };
    if (!MARGIN || !icon) return [];
    return [
      shape("image", { ...common, x: -MARGIN + 0.1, y: id + 0.03 }),
      shape("image", { ...common, x: id + 0.03, y: -MARGIN + 0.1 }),
    ];
  });
  svg.setAttribute("viewBox", `${-MARGIN} ${-MARGIN} ${COUNT + MARGIN} ${COUNT + MARGIN}`);
  const ground = shape("rect", { class: "ground", width: COUNT, height: COUNT });
  svg.append(ground, row, column, ...icons, cells, cursor);

  return {
    /**
     * @param {Cell[]} filled
     * @param {(cell: Cell) => number} depth from 0 to 1
     */
    fill(filled, depth) {
      const drawn = document.createDocumentFragment();
      for (const cell of filled) {
        const [y, x, count] = cell;
        const attributes = { x, y, width: 1, height: 1, class: x === y ? "hit" : "miss" };
        drawn.append(
          shape("rect", { ...attributes, opacity: 0.2 + 0.8 * depth(cell), "data-count": count }),
        );
      }
      cells.replaceChildren(drawn);
    },

    /** @param {number} truth @param {number} answer */
    point(truth, answer) {
      setAttributes(row, { y: truth });
      setAttributes(column, { x: answer });
      setAttributes(cursor, { x: answer, y: truth });
    },

    /**
     * The pointer's row and column, as fractions, and the size of a cell in CSS pixels.
     * @param {MouseEvent} event
     */
    locate({ clientX, clientY }) {
      const { left, top, width } = ground.getBoundingClientRect();
      const size = width / COUNT;
      return { y: (clientY - top) / size, x: (clientX - left) / size, size };
    },
  };
}
