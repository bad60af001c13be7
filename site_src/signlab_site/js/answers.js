// Keeps `state.picture` and `state.answers` true to the sample and its damage.

import { site, t } from "./lib/site.js";

/** @param {import("./types.js").App} app */
export function keepAnswering(app) {
  const { state } = app;
  let shown = state.sample;
  let round = 0;
  let loaded = 0;

  async function refresh() {
    const mine = ++round;
    const { sample, model } = state;
    const ready = state.engine.state === "live" ? state.engine.models : [];
    loaded = ready.length;

    // The build's answers stand in for models that have yet to load, on an undamaged picture.
    const pristine = !app.isDamaged();
    const known = pristine ? sample.answers : {};
    const answers = Object.fromEntries(
      site.models.map(({ name }) => {
        const recent = ready.includes(name) && sample === shown ? state.answers[name] : undefined;
        return [name, known[name] ?? recent];
      }),
    );
    const picture = pristine || sample !== shown || !loaded ? sample.pixels : state.picture;
    shown = sample;
    app.update({ answers, picture, settled: !loaded });
    if (!loaded) return;

    // The chosen model goes first and brings the picture; the others follow while input rests.
    const [lead, ...others] = [...ready].sort((a, b) => +(b === model) - +(a === model));
    const current = () => state.sample === sample && (mine === round || app.isDamaged());
    for (const name of others) app.engine.cancel(`answer ${name}`);
    const look = await app.ask("look", "scene.look", {}, { model: lead, priority: 0 });
    if (!look || !current()) return;
    app.update({ picture: look.picture, answers: { ...state.answers, [lead]: look.answer } });
    for (const name of others) {
      if (mine !== round) return;
      const answer = await app.ask(`answer ${name}`, "scene.answer", {}, { model: name });
      if (!answer || !current()) return;
      app.update({ answers: { ...state.answers, [name]: answer } });
    }
    if (mine === round) app.update({ settled: true });
  }

  const tryRefresh = () =>
    refresh().catch((error) => {
      app.update({ answers: {}, notice: t("notice.engine", { error: error.message }) });
    });
  app.watch(["sample", "damage", "model"], tryRefresh);
  app.watch(["engine"], () => {
    if ((state.engine.state === "live" ? state.engine.models.length : 0) !== loaded) tryRefresh();
  });
}
