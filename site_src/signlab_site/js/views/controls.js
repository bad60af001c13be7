// Step 2 of the demo: the sliders, the sticker's switch and colour, reset, and the link.

import { find, findAll, setAttributes, setText } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { site, t } from "../lib/site.js";
import { writeLink } from "../link.js";

/**
 * @param {HTMLElement} element
 * @param {import("../types.js").App} app
 */
export function mount(element, app) {
  const sliders = findAll(element, "input[type=range]", HTMLInputElement);
  const sticker = find(element, "[data-sticker]", HTMLInputElement);
  const color = find(element, "input[type=color]", HTMLInputElement);
  const more = find(element, "details", HTMLDetailsElement);

  for (const slider of sliders) {
    slider.addEventListener("input", () => app.setDamage({ [slider.name]: slider.valueAsNumber }));
  }
  sticker.addEventListener("change", () => {
    app.setDamage({ sticker: sticker.checked ? Number(sticker.value) : 0 });
  });
  color.addEventListener("input", () => app.setDamage({ sticker_color: color.value.slice(1) }));
  find(element, "[data-reset]").addEventListener("click", () => app.setDamage(site.undamaged));

  for (const button of findAll(element, "[data-copy]")) {
    button.addEventListener("click", async () => {
      const params = {
        ...app.state.params,
        ...(button.dataset.copy === "embed" && { embed: "1" }),
      };
      const url = new URL(writeLink({ ...app.state, params }, site), location.href).href;
      const copied = await navigator.clipboard?.writeText(url).then(
        () => true,
        () => false,
      );
      const message = app.state.sample.id === null ? "notice.copied_own" : "notice.copied";
      app.update({ notice: copied ? t(message) : url });
    });
  }

  // Damage that a link brings must not hide behind "more".
  more.open = sliders.some(
    (slider) => more.contains(slider) && slider.name !== "sticker" && app.state.damage[slider.name],
  );
  app.watch(["damage"], () => {
    const { damage } = app.state;
    for (const slider of sliders) {
      const value = damage[slider.name];
      const digits = site.controls[slider.name].step < 1 ? 1 : 0;
      const text = t(`unit.${slider.name}`, { value: number(value, digits) });
      if (slider.valueAsNumber !== value) slider.value = value;
      setAttributes(slider, { "aria-valuetext": text });
      setText(find(element, `[data-value=${slider.name}]`), text);
    }
    sticker.checked = damage.sticker > 0;
    color.value = `#${damage.sticker_color}`;
  });
}
