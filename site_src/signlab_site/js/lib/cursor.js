// Choosing a cell of a picture by mouse, touch or arrow keys.

import { find } from "./dom.js";

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Lay an element over part of its parent.
 * @param {HTMLElement} box
 * @param {number[]} area left, top, width and height
 * @param {number[]} whole the parent's width and height in the same units
 */
export function cover(box, area, whole) {
  const [left, top, width, height] = area.map((length, i) => `${(100 * length) / whole[i % 2]}%`);
  Object.assign(box.style, { left, top, width, height });
}

/**
 * @param {HTMLElement} element made by the `cells` macro
 * @param {(column: number, row: number) => void} onPick
 */
export function createCursor(element, onPick) {
  const box = find(element, ".cursor");
  let grid = { columns: 1, rows: 1, column: 0, row: 0 };

  /** @param {Partial<typeof grid>} change */
  function show(change) {
    grid = { ...grid, ...change };
    cover(box, [grid.column, grid.row, 1, 1], [grid.columns, grid.rows]);
    element.style.setProperty("--columns", String(grid.columns));
    element.style.setProperty("--rows", String(grid.rows));
  }

  /** @param {number} x @param {number} y */
  function pick(x, y) {
    show({ column: clamp(x, 0, grid.columns - 1), row: clamp(y, 0, grid.rows - 1) });
    onPick(grid.column, grid.row);
  }

  /** @param {MouseEvent} event */
  function point({ clientX, clientY }) {
    const { left, top, width, height } = element.getBoundingClientRect();
    const [x, y] = [(clientX - left) / width, (clientY - top) / height];
    pick(Math.floor(x * grid.columns), Math.floor(y * grid.rows));
  }

  // A finger taps, so that it can still scroll the page; a mouse may also drag.
  element.addEventListener("click", point);
  element.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1) point(event);
  });
  element.addEventListener("keydown", (event) => {
    const arrow = ["Enter", " "].includes(event.key) ? [0, 0] : ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    const stride = event.shiftKey ? 4 : 1;
    pick(grid.column + stride * arrow[0], grid.row + stride * arrow[1]);
  });
  return show;
}
