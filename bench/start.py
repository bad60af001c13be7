"""How long a reader waits: bytes and seconds until the page is live, and a slider's delay."""

import json
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from playwright.sync_api import Browser, Page

import signlab_engine
from signlab.output.runtime.stock import NUMPY, stock_folder
from signlab_engine.arrays import Tree
from signlab_engine.packing import pack

from .forward import plain_javascript_ms
from .harness import FOLDER, Bench, Row, chromium, interleave
from .pages_host import PagesHost
from .release import python_path, released

STOCK = "stock Pyodide and NumPy, same engine"
RELEASE = "the first release"
SLOW_LINK, SLOW_LATENCY, SLOWDOWN = 10e6, 0.04, 4  # bits a second, seconds, times
PATIENCE = 300_000  # ms
ANGLES = [*range(1, 40), *range(40, 0, -1)] * 2


def run(bench: Bench) -> list[Row]:
    sites = {"ours": bench.site, "stock": _stock_site(bench), "release": _released_site(bench)}
    with PagesHost(**sites) as host, chromium() as browser:

        def race(rounds: int, slow: bool = False) -> dict[str, float]:
            trials = {name: lambda n=name: _start(browser, host.url(n), slow) for name in sites}
            return interleave(trials, rounds)

        race(1)  # the host gzips each file once
        stock_bytes = sum(sent.size for sent in host.sent if sent.path.startswith("/stock/"))
        quick = race(11)
        sliders = {n: lambda n=n: _slider_ms(browser, host, n) for n in ("ours", "release")}
        slider = interleave(sliders, 3)
        host.bits_per_second, host.latency = SLOW_LINK, SLOW_LATENCY
        slow = race(1, slow=True)

    return [
        Row(
            "start_vs_stock_pyodide",
            "Navigation to the first live prediction, cold, on loopback",
            *(quick["ours"], "s", STOCK, quick["stock"]),
            must=0.35,
            aim=0.25,
        ),
        Row("start_vs_release", "The same", quick["ours"], "s", RELEASE, quick["release"], 1),
        Row(
            "throttled_start_vs_stock_pyodide",
            "The same at 10 Mbit/s, 40 ms a request and a quarter of the CPU",
            *(slow["ours"], "s", STOCK, slow["stock"]),
        ),
        Row("throttled_start_vs_release", "The same", slow["ours"], "s", RELEASE, slow["release"]),
        Row(
            "megabytes_until_live",
            f"Bytes until live, as GitHub Pages sends them (stock: {stock_bytes / 1e6:.1f} MB)",
            *(bytes_until_live(bench.site) / 1e6, "MB"),
            must=6,
        ),
        Row(
            "kilobytes_until_first_screen",
            "Bytes until the first screen shows a sign and its precomputed answer",
            *(bytes_until_first_screen(bench.site) / 1e3, "kB"),
            must=250,
            aim=120,
        ),
        Row(
            "slider_vs_plain_javascript",
            "Slider input to updated answer, on the finished page",
            *(
                slider["ours"],
                "ms",
                "plain JavaScript, forward pass alone",
                plain_javascript_ms(bench),
            ),
            must=0.25,
            aim=0.1,
        ),
        Row("slider_vs_release", "The same", slider["ours"], "ms", RELEASE, slider["release"], 1.1),
    ]


def bytes_until_live(site: Path) -> int:
    """All that a visit downloads, except the further models and the offline copy."""
    later = [model["url"] for model in _site_data(site)["models"][1:]]
    return _bytes_without(site, later, "#demo[data-engine=live]")


def bytes_until_first_screen(site: Path) -> int:
    """All that a visit downloads without scrolling, except Python and the models."""
    data = _site_data(site)
    later = [asset["url"] for asset in (*data["runtime"].values(), *data["models"])]
    return _bytes_without(site, later, "#demo[data-engine=failed]")


def _bytes_without(site: Path, withheld: list[str], finished: str) -> int:
    with PagesHost(site=site) as host, chromium() as browser:
        host.faults = dict.fromkeys(withheld, lambda _: None)
        with visit(browser, host.url("site")) as page:
            page.wait_for_selector(finished, state="attached")
            count = 0
            while count < len(host.sent):
                count = len(host.sent)
                page.wait_for_timeout(500)
        return sum(sent.size for sent in host.sent)


def _site_data(site: Path) -> Tree:
    html = (site / "index.html").read_text("utf-8")
    return json.loads(re.findall(r'id="site-data">(.*?)</script>', html, re.DOTALL)[0])


@contextmanager
def visit(browser: Browser, url: str | None = None) -> Iterator[Page]:
    """A new profile, so nothing is cached."""
    with browser.new_context(service_workers="block") as context:
        context.set_default_timeout(PATIENCE)
        context.add_init_script(path=FOLDER / "start_page" / "probe.js")
        page = context.new_page()
        if url:
            page.goto(url)
        yield page


def _start(browser: Browser, url: str, slow: bool) -> float:
    with visit(browser) as page:
        page.wait_for_timeout(1000)  # opening a window keeps the browser busy for a moment
        with _slowed(browser) if slow else nullcontext():
            page.goto(url, wait_until="commit")
            return page.wait_for_function("window.firstLiveAnswer").json_value() / 1000


@contextmanager
def _slowed(browser: Browser) -> Iterator[None]:
    """Pause this browser's pages most of the time. DevTools' CPU throttle spares workers."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    renderers = [process["id"] for process in processes if process["type"] == "renderer"]
    done = threading.Event()

    def stutter() -> None:
        while not done.is_set():
            for number, share in ((signal.SIGSTOP, SLOWDOWN - 1), (signal.SIGCONT, 1)):
                for renderer in renderers:
                    with suppress(ProcessLookupError):
                        os.kill(renderer, number)
                time.sleep(0.004 * share)

    thread = threading.Thread(target=stutter)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _slider_ms(browser: Browser, host: PagesHost, name: str) -> float:
    models = len(_site_data(host.sites[name])["models"])
    with visit(browser, host.url(name)) as page:
        page.wait_for_selector(f'#demo[data-loaded="{models}"][data-settled="true"]')
        return statistics.median(page.evaluate("angles => timeSlider('rotate', angles)", ANGLES))


def _released_site(bench: Bench) -> Path:
    tree, site = released(bench.scratch / "start-release"), bench.scratch / "released-site"
    env = os.environ | {"PYTHONPATH": python_path(tree)}
    env["SIGNLAB_CACHE"] = str(bench.new_cache("downloads"))
    command = [sys.executable, "-m", "signlab", "build", "--out", site, *bench.data_option]
    subprocess.run(command, cwd=bench.scratch, env=env, check=True, capture_output=True)
    return site


def _stock_site(bench: Bench) -> Path:
    folder = bench.scratch / "stock"
    shutil.copytree(stock_folder(), folder)
    shutil.copytree(FOLDER / "start_page", folder, dirs_exist_ok=True)
    lock = json.loads((folder / "pyodide-lock.json").read_bytes())
    lock["packages"]["numpy"] |= {"file_name": NUMPY.filename, "sha256": NUMPY.sha256}
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))

    engine = Path(signlab_engine.__file__).parent
    sources = bench.scratch / "sources"
    shutil.copytree(engine, sources / engine.name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.make_archive(str(folder / "engine"), "zip", sources)

    shutil.copy(bench.site / _site_data(bench.site)["models"][0]["url"], folder / "model.bin")
    scene = {"original": bench.dataset.split("test").images[0], "damage": {}, "model": "model"}
    (folder / "request.bin").write_bytes(pack({"name": "scene.look", "args": {"scene": scene}}))
    return folder
