// The code cell. Only the Run button starts code; a link can choose an example and no more.

import { paint } from "../lib/canvas.js";
import { find, findAll, setText } from "../lib/dom.js";
import { createEditor } from "../lib/editor.js";
import { percent } from "../lib/format.js";
import { opinionRows, showOpinions } from "../lib/opinions.js";
import { oneOf, param } from "../lib/params.js";
import { saveCsv, savePicture } from "../lib/save.js";
import { site, t } from "../lib/site.js";
import { recall, remember } from "../lib/stored.js";
import { failure } from "../lib/task.js";
import { createSandbox } from "../sandbox.js";

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  const menu = find(element, "select", HTMLSelectElement);
  const [before, after] = findAll(element, "canvas", HTMLCanvasElement);
  const [stop, ...saves] = findAll(element, "[data-stop], .saves button", HTMLButtonElement);
  const editor = createEditor(find(element, ".editor"), () => run(editor.code));
  const starter = () => menu.selectedOptions[0].dataset.code ?? "";
  const drafts = recall("cell");
  /** @type {string | null} code that has worked, and so follows the demo's picture */
  let trusted = null;
  /** @type {any} */
  let result = null;
  let [round, busy] = [0, false];

  /** @param {string} text */
  const say = (text) => setText(find(element, "[role=status]"), text);
  const sandbox = createSandbox(site.runtime, ({ state, progress }) => {
    const loading = t("cell.loading", { share: percent(progress, 0) });
    setText(find(element, "[data-progress]"), state === "loading" ? loading : "");
  });

  /** @param {boolean} now */
  function setBusy(now) {
    if (!now && document.activeElement === stop) find(element, "[data-run]").focus();
    busy = now;
    stop.disabled = !now;
    element.dataset.task = now ? "busy" : "idle";
  }

  /** @param {any} found every model's answers, with the picture; null for none */
  function show(found) {
    result = found;
    for (const button of saves) button.disabled = !found;
    if (found) paint(after, found.picture);
    else after.getContext("2d")?.clearRect(0, 0, after.width, after.height);
    showOpinions(element, found ?? { before: app.state.answers, after: null });
  }

  /** @param {string} code @param {boolean} [quiet] */
  async function run(code, quiet = false) {
    const [mine, { picture }] = [++round, app.state];
    trusted = null;
    setBusy(true);
    if (!quiet) say(t("cell.running"));
    try {
      const reply = await sandbox.run(code, picture);
      if (!reply || mine !== round) return;
      setText(find(element, "[data-output]"), reply.output);
      setText(find(element, "[data-error]"), reply.error ?? "");
      editor.mark(code === editor.code ? reply.line : null);
      if (reply.error) {
        show(null);
        say(reply.line ? t("cell.error_line", { line: reply.line }) : t("cell.error"));
      } else {
        const answers = await app.job(
          "cell",
          "photo.opinions",
          { picture: reply.picture },
          () => {},
        );
        if (!answers || mine !== round) return;
        show({ ...answers, picture: reply.picture });
        const count = findAll(element, "[data-changed=true]").length;
        say(t("cell.done", { count, all: Object.keys(answers.after).length }));
        trusted = code;
      }
    } catch (error) {
      say(failure(error));
    }
    setBusy(false);
    if (trusted && app.state.picture !== picture) run(trusted, true);
  }

  find(element, "[data-run]").addEventListener("click", () => run(editor.code));
  stop.addEventListener("click", () => {
    round++;
    sandbox.stop();
    app.engine.cancel("cell");
    setBusy(false);
    say(t("cell.stopped"));
  });
  saves[0].addEventListener("click", () => savePicture("distorted", result.picture));
  saves[1].addEventListener("click", () => saveCsv("distorted", opinionRows(result)));

  // Each example keeps its own edits, so choosing another loses nothing.
  const load = () => {
    editor.code = String(drafts[menu.value] ?? starter());
  };
  element.addEventListener("input", ({ target }) => {
    if (target !== menu) remember("cell", Object.assign(drafts, { [menu.value]: editor.code }));
  });
  find(element, "[data-restore]").addEventListener("click", () => {
    delete drafts[menu.value];
    remember("cell", drafts);
    load();
  });
  menu.addEventListener("change", () => {
    app.setParam("example", menu.value);
    load();
  });
  const names = [...menu.options].map(({ value }) => value);
  menu.value = param(app, "example", oneOf(names))() ?? names[0];
  load();

  app.watchVisible(element, ["picture", "answers"], () => {
    paint(before, app.state.picture);
    if (!trusted && !busy) show(null);
  });
  app.watchVisible(element, ["picture"], () => {
    if (trusted && !busy) run(trusted, true);
  });
}
