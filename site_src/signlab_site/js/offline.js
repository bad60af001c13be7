// Has the service worker store the whole site.

// There is none on plain HTTP or in some private windows, and a sandboxed frame may not even ask.
const workers = origin === "null" ? undefined : navigator.serviceWorker;
const servedBy = workers?.controller;

/**
 * Call it once the page is live, since it downloads everything.
 * @param {() => void} onReady called when the site works without a network
 */
export function watchOffline(onReady) {
  if (!workers) return;
  const attempt = () =>
    storeSite(workers).then(onReady, () => addEventListener("online", attempt, { once: true }));
  attempt();
}

/** @param {ServiceWorkerContainer} workers */
async function storeSite(workers) {
  const registration = await workers.register("service-worker.js");
  // This fails without a network, and then the version that is stored is the one on the screen.
  if (!registration.installing) await registration.update().catch(() => {});
  const newest = registration.installing ?? registration.waiting ?? registration.active;
  if (!newest) throw new Error("the service worker was not installed");
  while (newest.state !== "activated") {
    if (newest.state === "redundant") throw new Error("the site could not be stored");
    await new Promise((changed) => newest.addEventListener("statechange", changed, { once: true }));
  }
  const { port1, port2 } = new MessageChannel();
  newest.postMessage({ pageIsCurrent: newest === servedBy }, [port2]);
  await new Promise((stored) => {
    port1.onmessage = stored;
  });
}
