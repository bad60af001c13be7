// Keeps a copy of the whole site. The builder fills in FILES and writes this beside the pages.
//
// Versions cannot mix: a page names its assets by their hashes, and pages come from the network
// while there is one. A new version is stored beside the old one, sharing unchanged files, and the
// old one is deleted only when no open page can need it.

/** @type {Record<string, string>} path -> subresource integrity */
const FILES = {};

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const ROOT = worker.registration.scope;
const CACHE = `signlab ${new URL(ROOT).pathname}`; // other sites of this origin share the storage
const HASHED = /^assets\/.*-[0-9a-f]{10}[./]/;
const PARALLEL_DOWNLOADS = 4;
const PATIENCE = 4000; // ms before a network that does not answer counts as none

/** @param {string} path */
const urlOf = (path) => ROOT + path.split("/").map(encodeURIComponent).join("/");

/** @param {string} path */
const keyOf = (path) =>
  HASHED.test(path) ? urlOf(path) : `${urlOf(path)}?${encodeURIComponent(FILES[path])}`;

/** @param {string} path */
async function download(path) {
  /** @type {RequestInit} */
  const options = { integrity: FILES[path], priority: "low" };
  // The browser's own cache saves a download, unless it holds an older file of this name.
  const response = await fetch(urlOf(path), options).catch(() =>
    fetch(urlOf(path), { ...options, cache: "reload" }),
  );
  if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
  // A bare copy, since a response that was redirected cannot answer a navigation.
  const headers = { "Content-Type": response.headers.get("Content-Type") ?? "" };
  return new Response(await response.arrayBuffer(), { headers });
}

/** Stores what is missing, so an interrupted run is continued by the next. */
async function store() {
  const cache = await caches.open(CACHE);
  const present = new Set((await cache.keys()).map(({ url }) => url));
  const missing = Object.keys(FILES).filter((path) => !present.has(keyOf(path)));
  const work = async () => {
    for (let path = missing.pop(); path; path = missing.pop()) {
      await cache.put(keyOf(path), await download(path));
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_DOWNLOADS }, work));
}

async function deleteOlderVersions() {
  const cache = await caches.open(CACHE);
  const stored = await cache.keys();
  const { installing, waiting } = worker.registration;
  if (installing || waiting || (await worker.clients.matchAll()).length > 1) return;
  const wanted = new Set(Object.keys(FILES).map(keyOf));
  await Promise.all(stored.filter(({ url }) => !wanted.has(url)).map((old) => cache.delete(old)));
}

/** @param {string} path */
const storedCopy = (path) => caches.match(keyOf(path), { cacheName: CACHE }).catch(() => undefined);

/**
 * @param {Request} request
 * @param {string} path
 */
async function networkFirst(request, path) {
  const fresh = fetch(new Request(request, { cache: "no-cache" }));
  /** @type {Promise<undefined>} */
  const tooLate = new Promise((resolve) => setTimeout(resolve, PATIENCE));
  const response = await Promise.race([fresh.catch(() => undefined), tooLate]);
  if (response && response.status < 500) return response;
  return (await storedCopy(path)) ?? fresh;
}

worker.addEventListener("install", (event) => {
  event.waitUntil(store().then(() => worker.skipWaiting()));
});

worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

// From js/offline.js. The answer means that every file is there.
worker.addEventListener("message", (event) => {
  const work = store().then(() => (event.data.pageIsCurrent ? deleteOlderVersions() : undefined));
  event.waitUntil(work.then(() => event.ports[0].postMessage("stored")));
});

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(ROOT)) return;
  const asked = decodeURIComponent(request.url.slice(ROOT.length).split(/[?#]/)[0]);
  const path = [asked, `${asked}index.html`, `${asked}.html`].find((name) =>
    Object.hasOwn(FILES, name),
  );
  if (HASHED.test(asked)) {
    event.respondWith(storedCopy(asked).then((copy) => copy ?? fetch(request)));
  } else if (path) {
    event.respondWith(networkFirst(request, path));
  }
});
