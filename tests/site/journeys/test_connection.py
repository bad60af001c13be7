"""On a bad connection the page says what is wrong where the reader is, and Try again mends it."""

import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

TECHNICAL = re.compile(r"HTTP|assets/|WebAssembly|TypeError")


def try_again(reader, place):
    reader.mend()
    place.get_by_role("button", name="Try again").first.click()


def test_what_came_before_the_pages_scripts_counts_as_progress(reader):
    reader.host.stalls |= {"wasm.bin", "main.js"}
    page = reader.context.new_page()
    with page.expect_response("**/wasm.bin"):
        page.goto(reader.host.url(*reader.host.sites), wait_until="commit")
    page.wait_for_timeout(500)
    reader.host.stalls.remove("main.js")
    page.wait_for_function("document.querySelector('.status progress').value > 0.3")
    reader.host.stalls.clear()
    page.wait_for_selector("#demo[data-engine=live]")
    assert sum(sent.path.endswith("wasm.bin") for sent in reader.host.sent) == 1


def test_silence_becomes_a_failure_and_a_silent_model_holds_up_no_other(reader, models):
    reader.host.stalls.add("wasm.bin")
    tab = reader.tab("compare.html")
    tab.page.wait_for_function("document.querySelector('.status progress').value > 0")
    tab.lose_patience()
    expect(tab.demo).to_have_attribute("data-engine", "failed")
    expect(tab.status).to_contain_text("gone silent")

    reader.host.stalls = {"models/robust"}
    tab.status.get_by_role("button", name="Try again").click()
    expect(tab.demo).to_have_attribute("data-loaded", str(len(models) - 1))
    expect(tab.status.get_by_role("status")).to_contain_text("Loading robust")
    tab.lose_patience()
    expect(tab.status.get_by_role("status")).to_contain_text("robust did not load")
    try_again(reader, tab.status)
    tab.live().slide(rotate=20)
    tab.assert_answers(models, tab.expected_picture())


def test_far_down_the_page_progress_failure_and_retry_are_in_view(reading):
    reader = reading(viewport={"width": 390, "height": 800})
    reader.host.stalls.add("numpy.bin")
    tab = reader.tab("classic.html?rotate=10")
    figure = tab.figure("classic")
    for place in figure, tab.status:
        expect(place.locator("progress").first).to_be_in_viewport()
        expect(place).to_contain_text(re.compile(r"\d% of [\d.]+ MB"))
    tab.lose_patience()
    for place in figure, tab.status:
        expect(place.get_by_role("button", name="Try again")).to_be_in_viewport()
        assert not TECHNICAL.search(place.inner_text())
    try_again(reader, figure)
    expect(figure).to_have_attribute("data-result", "fresh")
    asked = [sent.path for sent in reader.host.sent if "/models/" in sent.path]
    assert f"/{figure.get_attribute('data-follows')}-" in asked[0]


@pytest.mark.slow
def test_a_figure_whose_script_failed_comes_back(reader):
    tab = reader.tab("lab.html").live()
    reader.fail("views/saliency.js")
    figure = tab.figure("saliency", awake="failed")
    tab.pick(14)
    expect(figure.locator(".view-note")).to_contain_text("could not be loaded")
    tab.page.evaluate("window.isSamePage = true")
    try_again(reader, figure)
    expect(figure.locator("[data-summary]")).to_contain_text("Stop")
    assert tab.page.evaluate("window.isSamePage")


def test_so_does_one_whose_script_needs_a_module_that_failed(reader):
    reader.do_without_python()
    reader.fail("lib/editor.js")
    tab = reader.tab("lab.html?rotate=12")
    figure = tab.figure("cell", awake="failed")
    del reader.host.faults["lib/editor.js"]
    figure.locator(".view-note [data-retry]").click()
    expect(figure).to_have_attribute("data-awake", "yes")
    assert tab.link()["rotate"] == "12"


@pytest.mark.parametrize("by_link", [False, True])
@pytest.mark.slow
def test_pictures_that_are_late_leave_no_answer_for_another(reader, by_link):
    reader.host.stalls.add("pictures/14-")
    tab = reader.tab("?sign=Stop" if by_link else "")
    expect(tab.demo).to_have_attribute("data-engine", "live")
    if not by_link:
        tab.pick(14)
    expect(tab.status).to_contain_text("Loading the pictures")
    expect(tab.page.locator("#demo [data-class-id]")).to_have_count(0)
    assert tab.link()["sign"] == "Stop"
    tab.lose_patience()
    expect(tab.status).to_contain_text("The pictures could not be loaded")
    expect(tab.page.locator("#demo .verdict")).not_to_contain_text("Right")
    try_again(reader, tab.status)
    assert np.array_equal(tab.live().pixels(), tab.pack(14)["pictures"][0])


def test_the_matrix_says_that_its_file_failed(reader):
    reader.fail("assets/matrix-")
    tab = reader.tab("")
    figure = tab.figure("matrix")
    expect(figure).to_contain_text("could not be loaded")
    assert "no test picture" not in figure.inner_text()
    try_again(reader, figure)
    expect(figure).to_have_attribute("data-shows", "lenet")


@pytest.mark.slow
def test_an_offline_copy_that_failed_is_said_and_mended(reading):
    reader = reading(service_workers="allow")
    reader.context.add_init_script("navigator.storage.persist = async () => !(window.asked = true)")
    reader.fail("rest.bin")
    tab = reader.tab("")
    expect(tab.status).to_contain_text("offline copy is not whole")
    assert sum(sent.path.endswith("rest.bin") for sent in reader.host.sent) >= 3
    try_again(reader, tab.status)
    expect(tab.status).to_contain_text("Ready to use offline")
    expect(tab.status).to_contain_text("the browser may clear it")
    assert tab.page.evaluate("window.asked")
    files = [path for path in tab.folder.rglob("*") if path.is_file() and "heavy" not in path.parts]
    stated = float(re.search(r"([\d.]+) MB", tab.status.inner_text())[1])
    assert stated == pytest.approx(sum(path.stat().st_size for path in files) / 1e6, abs=0.2)


@pytest.mark.slow
def test_pages_that_arrive_before_their_assets(reading, built_site, tmp_path):
    """A reader who has the site stored gets that version, and another is offered a reload."""
    folder = shutil.copytree(built_site, tmp_path / "site")
    tab = reading(folder, service_workers="allow").tab("")
    tab.page.wait_for_selector('[data-offline="ready"]', state="attached")
    html = (folder / "index.html").read_text()
    (folder / "index.html").write_text(re.sub(r"(js|style)-[0-9a-f]{10}", r"\1-0123456789", html))
    tab.page.reload()
    expect(tab.page.locator("#demo .picker")).to_have_attribute("data-awake", "yes")

    newcomer = reading(folder)
    newcomer.do_without_python()
    page = newcomer.tab("").page
    expect(page.get_by_role("alert")).to_contain_text("being updated")
    (folder / "index.html").write_text(html)
    page.get_by_role("alert").get_by_role("button", name="Reload").click()
    expect(page.locator("#demo .picker")).to_have_attribute("data-awake", "yes")
    # Its Python is missing too, as it is for a tab that was open during the redeploy.
    expect(page.locator("#demo .status").get_by_role("button", name="Reload")).to_be_visible()
