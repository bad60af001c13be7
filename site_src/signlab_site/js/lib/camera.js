// The camera: a live view, and one frame of it on request.

import { find } from "./dom.js";
import { t } from "./site.js";

/**
 * @param {HTMLElement} element holds the camera's button and its viewfinder
 * @param {(photo: ImageBitmap) => void} onPhoto
 * @param {(text: string) => void} say
 * @returns {() => void} turns the camera off
 */
export function createCamera(element, onPhoto, say) {
  const finder = find(element, "[data-finder]");
  const video = find(finder, "video", HTMLVideoElement);
  const opener = find(element, "[data-camera]");
  const shutter = find(finder, "[data-shutter]", HTMLButtonElement);
  /** @type {MediaStream | undefined} */
  let stream;
  let request = 0;

  /** @param {MediaStream | undefined} source */
  function release(source) {
    for (const track of source?.getTracks() ?? []) track.stop();
  }

  function close() {
    request++;
    release(stream);
    video.srcObject = null;
    if (finder.contains(document.activeElement)) opener.focus();
    finder.hidden = shutter.disabled = true;
  }

  // The request may never be answered, so the viewfinder and its Close button open at once.
  async function open() {
    close();
    if (!navigator.mediaDevices?.getUserMedia) return say(t("camera.unsupported"));
    const mine = request;
    finder.hidden = false;
    say(t("camera.asking"));
    try {
      const wanted = { facingMode: "environment", width: { ideal: 1920 } };
      const granted = await navigator.mediaDevices.getUserMedia({ video: wanted });
      if (mine !== request) return release(granted);
      video.srcObject = stream = granted;
      await video.play();
      shutter.disabled = false;
      shutter.focus();
      say("");
    } catch (error) {
      if (mine !== request) return;
      close();
      const name = error instanceof Error ? error.name : "";
      const cause = { NotAllowedError: "denied", NotFoundError: "absent" }[name] ?? "busy";
      say(t(`camera.${cause}`));
    }
  }

  opener.addEventListener("click", open);
  find(finder, "[data-close]").addEventListener("click", () => {
    close();
    say("");
  });
  shutter.addEventListener("click", async () => {
    const photo = await createImageBitmap(video).catch(() => null);
    close();
    if (photo) onPhoto(photo);
    else say(t("camera.busy"));
  });
  return close;
}
