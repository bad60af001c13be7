// `signlab serve` adds this to the pages it sends. No built site holds it.

/**
 * @param {string} url answers with the version of the latest build
 * @param {string} version the one that this page came from
 */
export function reloadOnChange(url, version) {
  setInterval(async () => {
    const response = await fetch(url).catch(() => null);
    if (response?.ok && (await response.text()) !== version) location.reload();
  }, 700);
}
