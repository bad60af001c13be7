// A plain text area, with line numbers and Python's indentation. Tab still leaves it.

import { find, make } from "./dom.js";

/**
 * @param {HTMLElement} element holds the text area and its gutter
 * @param {() => void} onSubmit for Ctrl+Enter
 */
export function createEditor(element, onSubmit) {
  const area = find(element, "textarea", HTMLTextAreaElement);
  const gutter = find(element, ".gutter");

  /** @param {number | null} [faulty] the number of a line to mark */
  function number(faulty = null) {
    const lines = area.value.split("\n");
    area.rows = Math.max(lines.length, 9);
    gutter.replaceChildren(
      ...lines.map((_, i) =>
        make("span", { class: i + 1 === faulty ? "faulty" : null }, `${i + 1}`),
      ),
    );
  }

  area.addEventListener("input", () => number());
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey) {
      event.preventDefault();
      return onSubmit();
    }
    const line = area.value.slice(0, area.selectionStart).split("\n").at(-1) ?? "";
    const depth = line.length - line.trimStart().length + (line.trimEnd().endsWith(":") ? 4 : 0);
    // The one way to insert text that keeps the browser's undo history.
    if (document.execCommand("insertText", false, `\n${" ".repeat(depth)}`)) event.preventDefault();
  });

  return {
    mark: number,
    get code() {
      return area.value;
    },
    set code(text) {
      area.value = text;
      number();
    },
  };
}
