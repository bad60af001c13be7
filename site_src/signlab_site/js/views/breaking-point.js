// The least rotation, blur, darkening and sticker that change the answer.

import { paint } from "../lib/canvas.js";
import { find, findAll, setAttributes, setText } from "../lib/dom.js";
import { amount, answerNodes } from "../lib/opinions.js";
import { saveCsv } from "../lib/save.js";
import { site, t } from "../lib/site.js";
import { changes, createTask, whenDue } from "../lib/task.js";

/**
 * @typedef {object} Finding
 * @property {number} before the answer without damage
 * @property {import("../types.js").Damage | null} settings null if nothing changes the answer
 * @property {import("../types.js").NdArray} picture
 * @property {import("../types.js").Answer} answer
 */

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  const task = createTask(element, app, "breaking point");
  const cards = findAll(element, "[data-control]", HTMLButtonElement);
  const prove = find(element, "[data-prove]", HTMLButtonElement);
  const save = find(element, "[data-save]", HTMLButtonElement);
  const controls = cards.map((card) => card.dataset.control ?? "");
  /** @type {Record<string, Finding | undefined>} */
  let findings = {};
  let proved = false;

  /**
   * @param {string} control
   * @returns {import("../types.js").Damage}
   */
  function damageFor(control) {
    const { sticker_color } = app.state.damage;
    return { ...site.undamaged, sticker_color, ...findings[control]?.settings };
  }

  function show() {
    cards.forEach((card, index) => {
      const [control, found] = [controls[index], findings[controls[index]]];
      const size = found?.settings?.[control];
      card.disabled = !size;
      setAttributes(card, { "data-found": found && JSON.stringify(found.settings) });
      paint(
        find(card, "canvas", HTMLCanvasElement),
        size ? found.picture : app.state.sample.pixels,
      );
      setText(
        find(card, ".amount"),
        size ? amount(control, size) : found ? t("breaking.none") : "?",
      );
      const answer = size ? answerNodes(app.state.model, found.answer) : [];
      find(card, ".becomes").replaceChildren(...answer);
    });
    prove.disabled = !findings.sticker || proved;
    save.disabled = !Object.keys(findings).length;
    markShown();
  }

  function markShown() {
    cards.forEach((card, index) => {
      const wanted = Object.entries(damageFor(controls[index]));
      const shown = !card.disabled && wanted.every(([key, to]) => app.state.damage[key] === to);
      setAttributes(card, { "aria-pressed": shown });
    });
  }

  async function search() {
    const { damage } = app.state;
    [findings, proved] = [{}, false];
    show();
    for (const [index, control] of controls.entries()) {
      const found = await task.run("search.breaking_point", { control }, [index, controls.length]);
      if (!found) return;
      findings[control] = found;
      show();
    }
    /** @param {string} control */
    const share = (control) => Math.abs(damageFor(control)[control]) / site.controls[control].high;
    const [mildest] = controls.filter(share).sort((a, b) => share(a) - share(b));
    if (!mildest) return task.say(t("breaking.unbroken"));
    if (app.state.damage === damage) app.setDamage(damageFor(mildest)); // unless the reader moved on
    const [from, to] = [findings[mildest]?.before ?? 0, findings[mildest]?.answer.top[0] ?? 0];
    task.say(
      t("breaking.found", {
        control: t(`control.${mildest}`),
        amount: amount(mildest, damageFor(mildest)[mildest]),
        from: site.classes[from].label,
        to: site.classes[to].label,
      }),
    );
  }

  async function tryEverySticker() {
    const below = findings.sticker?.settings?.sticker ?? site.controls.sticker.high + 1;
    const found = await task.run("search.breaking_point", { control: "sticker", below });
    if (!found) return;
    proved = true;
    if (found.settings) {
      findings.sticker = found;
      app.setDamage(damageFor("sticker"));
    }
    show();
    task.say(t(found.settings ? "breaking.smaller" : "breaking.proved"));
  }

  find(element, "[data-search]").addEventListener("click", search);
  prove.addEventListener("click", tryEverySticker);
  cards.forEach((card, index) => {
    card.addEventListener("click", () => app.setDamage(damageFor(controls[index])));
  });
  save.addEventListener("click", () => {
    const rows = Object.entries(findings).map(([control, found]) => [
      app.state.model,
      site.classes[found?.before ?? 0].name,
      control,
      ...[control, "sticker_x", "sticker_y"].map((key) => found?.settings?.[key]),
      found?.settings ? site.classes[found.answer.top[0]].name : null,
    ]);
    saveCsv("breaking-point", [
      ["model", "before", "control", "amount", "x", "y", "after"],
      ...rows,
    ]);
  });

  const outdated = changes(() => [
    app.state.sample,
    app.state.model,
    app.state.damage.sticker_color,
  ]);
  app.watch(["sample", "model", "damage"], () => {
    if (!outdated()) return markShown();
    task.drop();
    [findings, proved] = [{}, false];
    show();
  });
  whenDue(element, app, { inputs: () => [] }, () => {});
}
