from pathlib import Path

import pytest
from playwright.sync_api import expect

from signlab.project.project import BUILT_IN

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
PAGES = [
    "index.html",
    "compare.html",
    "classic.html",
    "lab.html",
    "train.html",
    "street.html",
    "notices.html",
]

SHEETS = [path.read_text() for path in (BUILT_IN / "css").glob("*.css")]
# Selectors that match something on the page, though the build did not give it their sheet.
RULES_LEFT_OUT = """(texts) => {
  const selectors = ({ cssRules = [] }) =>
    [...cssRules].flatMap((rule) => rule.selectorText ?? selectors(rule));
  const plain = (selector) => selector.replace(/\\s/g, "");
  const given = new Set([...document.styleSheets].flatMap(selectors).map(plain));
  return texts.flatMap((text) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    return selectors(sheet).filter((one) => !given.has(plain(one)) && document.querySelector(one));
  });
}"""


def violations(page, part="html"):
    options = {"runOnly": RULES, "resultTypes": ["violations"]}
    found = page.evaluate("(args) => axe.run(...args)", [part, options])
    return [(v["id"], [n["html"][:150] for n in v["nodes"][:3]]) for v in found["violations"]]


SLOW = ("lab.html", "compare.html", "classic.html")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in PAGES]
)
def test_wcag_aa_in_both_themes_and_no_sideways_scrolling(visit, name):
    page = visit.open(f"{name}?rotate=70&sticker=8", live=name != "notices.html").page
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    for view in page.locator("main > [data-view]").all():
        view.evaluate("e => e.scrollIntoView()")
        expect(view).to_have_attribute("data-awake", "yes")
    page.evaluate("scrollTo(0, 0)")
    assert page.evaluate(RULES_LEFT_OUT, SHEETS) == []
    page.add_script_tag(path=AXE)
    for theme, width in (("light", 1440), ("dark", 360)):
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size({"width": width, "height": 800})
        assert violations(page) == []
    for width in (320, 768, 1440):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator(".chart").count() == page.locator(".chart:has(table)").count()


def test_the_docked_demo_is_accessible_and_unfolds(visit):
    page = visit.open(live=False).page
    page.locator("#mistakes").evaluate("e => e.scrollIntoView()")
    expect(page.locator("#demo .verdict")).to_be_in_viewport()
    page.add_script_tag(path=AXE)
    assert violations(page, "#demo") == []
    page.get_by_role("button", name="All controls").press("Enter")
    expect(page.get_by_role("button", name="Random")).to_be_in_viewport()


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.slow
def test_the_first_screen_does_not_shift_while_it_loads(visiting, width):
    with visiting(viewport={"width": width, "height": 800}) as visit:
        visit.page.add_init_script(
            """window.shift = 0;
            new PerformanceObserver((list) => list.getEntries().forEach((e) => shift += e.value))
              .observe({type: 'layout-shift', buffered: true})"""
        )
        assert visit.open().page.evaluate("shift") < 0.01


def test_the_article_reads_without_javascript(visiting):
    with visiting(java_script_enabled=False) as visit:
        page = visit.open(live=False).page
        expect(page.locator("#demo .picture img")).to_be_visible()
        expect(page.locator("#demo .verdict")).to_contain_text("Right")
        expect(page.locator("#demo .status")).to_contain_text("Without JavaScript")
        assert page.locator("input[type=range]:visible").count() == 0
        assert page.locator(".chart svg:visible").count() == 3
        page.get_by_text("Every mistake, as a table").first.click()
        assert page.locator("#matrix tr:visible").count() > 10
