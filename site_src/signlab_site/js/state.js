// The page's one state object. Views read it, watch it, and change it through `update`.

/** @typedef {import("./types.js").State} State */

/** @param {State} state */
export function createStore(state) {
  /** @type {[(keyof State)[], () => void][]} */
  const watchers = [];

  /**
   * Replace values; they are never changed in place.
   * @param {Partial<State>} patch
   */
  function update(patch) {
    const keys = /** @type {(keyof State)[]} */ (Object.keys(patch));
    const changed = keys.filter((key) => state[key] !== patch[key]);
    Object.assign(state, patch);
    for (const [watched, react] of watchers) {
      if (watched.some((key) => changed.includes(key))) react();
    }
  }

  /**
   * Call `react` now, and whenever one of the keys changes.
   * @param {(keyof State)[]} keys
   * @param {() => void} react
   */
  function watch(keys, react) {
    watchers.push([keys, react]);
    react();
  }

  /**
   * The same, but while the element is off screen the work waits.
   * @param {Element} element
   * @param {(keyof State)[]} keys
   * @param {() => void} react
   */
  function watchVisible(element, keys, react) {
    let visible = false;
    let due = false;
    const catchUp = () => {
      if (!visible || !due) return;
      due = false;
      react();
    };
    const observer = new IntersectionObserver((entries) => {
      visible = entries[entries.length - 1].isIntersecting;
      catchUp();
    });
    observer.observe(element);
    watch(keys, () => {
      due = true;
      catchUp();
    });
  }

  return { state, update, watch, watchVisible };
}
