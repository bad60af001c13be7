"""Each part of the lab in Chromium, from the reader's action to the result on the page."""

import io
import statistics
import time
from collections.abc import Callable, Iterator

from PIL import Image
from playwright.sync_api import Locator, Page

from .harness import Bench, Row, chromium
from .pages_host import PagesHost

# Click, or move a slider to `value`; give the milliseconds until an attribute is as wanted.
TIMED = """([target, value, watched, name, wanted]) => new Promise((resolve) => {
  const [control, panel] = [target, watched].map((selector) => document.querySelector(selector));
  const start = performance.now();
  new MutationObserver((_, observer) => {
    if (wanted !== null && panel.getAttribute(name) !== wanted) return;
    observer.disconnect();
    resolve(performance.now() - start);
  }).observe(panel, { attributeFilter: [name] });
  if (value === null) return control.click();
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
})"""
# A figure that is off screen says "working" while it waits to be seen.
AT_REST = """() => [...document.querySelectorAll('.lab[data-result="working"]')]
  .map((figure) => figure.getBoundingClientRect())
  .every(({ top, bottom }) => bottom < 0 || top > innerHeight)"""


def run(bench: Bench) -> list[Row]:
    with PagesHost(site=bench.site) as host, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 700}, service_workers="block")
        page.set_default_timeout(120_000)
        page.goto(host.url("site") + "lab.html")
        page.wait_for_selector(f'#demo[data-loaded="{page.locator("#demo [data-model]").count()}"]')
        return list(_in_the_browser(page))


def _in_the_browser(page: Page) -> Iterator[Row]:
    def timed(
        target: str,
        value: int | None,
        watched: str,
        name: str = "data-result",
        to: str | None = "fresh",
    ) -> float:
        return float(page.evaluate(TIMED, [target, value, watched, name, to]))

    def panel(name: str, ready: str = "") -> Locator:
        """Bring a panel on screen with an undamaged picture, and let its first work end."""
        page.locator("[data-reset]").dispatch_event("click")
        page.locator(f".lab.{name}").evaluate("element => element.scrollIntoView()")
        page.wait_for_selector(f'.lab.{name}[data-awake="yes"]{ready}')
        page.wait_for_function("document.querySelectorAll('.strip[data-result=fresh]').length >= 3")
        page.wait_for_timeout(100)
        page.wait_for_function(AT_REST)
        return page.locator(f".lab.{name}")

    def row(key: str, what: str, trial: Callable[[int], float], rounds: int = 3) -> Row:
        median = statistics.median(trial(turn) for turn in range(1, rounds + 1))
        return Row(f"lab_{key}_ms", f"Lab: {what}", median, "ms")

    def slide(turn: int) -> float:
        return timed("#control-rotate", turn, "#demo", "data-settled", "true")

    panel("breaking-point")
    yield row(
        "strips",
        "strips after a slider rests, 250 ms of waiting included",
        lambda turn: timed("#control-blur", turn, "[data-strip=rotate]"),
    )
    breaking = panel("breaking-point")
    timed("[data-search]", None, ".breaking-point")
    breaking.locator("[data-prove]").click()
    yield row("slider_in_job", "slider to every model's answer during a long search", slide, 15)
    breaking.locator(".task button").dispatch_event("click")

    panel("inside", "[data-shown]")
    yield row(
        "inside",
        "a layer's maps and a unit's arithmetic",
        lambda turn: timed(
            f".inside label:nth-child({turn + 1}) input", None, ".inside", "data-shown", None
        ),
    )
    panel("saliency")
    yield row(
        "saliency",
        "slider to saliency map",
        lambda turn: timed("#control-rotate", turn, ".saliency"),
    )
    panel("challenges")
    first = page.locator(".challenges details").first
    first.locator("summary").click()
    first.locator("[data-guess]").fill("1")
    first.locator("[data-start]").click()
    page.wait_for_selector("[data-passing]")
    yield row(
        "challenge",
        "slider to a challenge's verdict",
        lambda turn: timed(".challenges .dial input", turn, ".challenges [data-play]"),
    )

    panel("cell")
    for key, what in (("cell_first", "code cell's first run"), ("cell", "code cell's later runs")):
        yield row(key, what, lambda _: timed("[data-run]", None, ".cell"), rounds=1)

    photo, jpeg = panel("photo"), io.BytesIO()
    Image.effect_mandelbrot((4000, 3000), (-2, -1, 1, 1), 9).convert("RGB").save(jpeg, "JPEG")
    start = time.perf_counter()
    photo.locator("input[type=file]").set_input_files(
        {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": jpeg.getvalue()}
    )
    page.wait_for_selector('.photo[data-result="fresh"]')
    yield row(
        "photo",
        "12-megapixel photo to the demo's picture",
        lambda _: 1000 * (time.perf_counter() - start),
        1,
    )
