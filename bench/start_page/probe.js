// Runs in a page before its own scripts.

const failure = new Promise((_, reject) => addEventListener("error", (e) => reject(e.error)));

/** Milliseconds from navigation until the live engine's answer is on the page. */
window.firstLiveAnswer = new Promise((resolve) => {
  new MutationObserver(() => {
    const { engine, settled } = document.getElementById("demo").dataset;
    if (engine === "live" && settled === "true") resolve(performance.now());
  }).observe(document, { subtree: true, attributeFilter: ["data-engine", "data-settled"] });
});

/** Milliseconds from each move of a slider until the picture and its answer have been redrawn. */
window.timeSlider = async (name, values) => {
  const slider = document.getElementById(`control-${name}`);
  const context = document.querySelector("#demo .picture canvas").getContext("2d");
  const times = [];
  for (const value of values) {
    // The answer is written in the same task as the picture, so it is there when this resumes.
    const redrawn = new Promise((resolve) => {
      context.putImageData = (...args) => {
        delete context.putImageData;
        resolve(context.putImageData(...args));
      };
    });
    slider.value = value;
    const start = performance.now();
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    await Promise.race([redrawn, failure]);
    times.push(performance.now() - start);
    await new Promise(requestAnimationFrame); // a hand moves a slider once a frame at most
    await new Promise((resolve) => setTimeout(resolve));
  }
  return times;
};
