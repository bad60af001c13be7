import numpy as np
import pytest
from playwright.sync_api import expect

from signlab_engine.pictures.preprocess import equalize, grayscale

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def live(visiting):
    with visiting() as visit:
        yield visit.open("compare.html")


@pytest.fixture
def demo(live):
    live.page.evaluate("scrollTo(0, 0)")
    live.page.get_by_role("button", name="Reset").click()
    live.page.locator('[data-model="lenet"] input').check()
    live.settle()
    return live


def test_every_class_has_several_pictures_and_one_can_be_picked(demo, models):
    page = demo.page
    assert page.locator(".signs input").count() == 43
    assert all(demo.pack(class_id)["samples"] == 8 for class_id in range(43))
    page.get_by_role("radio", name="Yield", exact=True).check()
    page.get_by_role("radio", name="Yield, picture 3").check()
    assert demo.link()["picture"] == demo.pack(13)["ids"][2]
    assert np.array_equal(demo.pixels(), demo.pack(13)["pictures"][2])
    demo.settle()
    demo.assert_answers(models, demo.pixels())

    before = demo.link()["picture"]
    page.get_by_role("button", name="Random").click()
    expect(page.locator(f'.samples input[value="{before}"]:checked')).to_have_count(0)
    assert np.array_equal(demo.expected_picture(), demo.pixels())


@pytest.mark.parametrize(
    "damage",
    [
        {"rotate": -37},
        {"darken": 85, "blur": 1.5},
        {"rotate": 25, "sticker": 9, "noise": 12, "fog": 50},
        {"motion": 3, "shift_x": 1.5, "shift_y": -2, "zoom": 30},
    ],
)
def test_chromium_matches_cpython_under_damage(demo, models, damage):
    demo.slide(**damage)
    picture = demo.expected_picture()
    assert demo.scene()[1].settings.items() >= damage.items()
    assert np.array_equal(demo.pixels(), picture)
    demo.assert_answers(models, picture)
    best = np.argsort(-models["lenet"].predict(picture[None]).scores[0])[:5]
    listed = demo.page.locator(".ranking .sign").all_inner_texts()
    assert listed == [models["lenet"].classes[class_id] for class_id in best]


def test_right_and_wrong_are_plain_and_reset_mends(demo):
    demo.page.get_by_role("radio", name="Stop", exact=True).check()
    verdict = demo.page.locator("#demo .verdict")
    expect(verdict).to_contain_text("Right lenet says “Stop”")
    demo.page.get_by_role("slider", name="Darken").fill("100")
    expect(verdict).to_contain_text("Wrong")
    expect(demo.page.locator("#demo .answer [aria-live]")).to_contain_text("not “Stop”")
    demo.page.get_by_role("button", name="Reset").click()
    expect(verdict).to_contain_text("Right")
    demo.page.locator('[data-model="hog-svm-paper"] input').check()
    expect(verdict).to_contain_text("Outside its classes")


def test_the_sticker_follows_the_mouse_and_the_arrow_keys(demo):
    demo.page.evaluate("scrollTo(0, 0)")
    page, box = demo.page, demo.page.locator("#demo .picture").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + box["height"] * 3 / 4, steps=5)
    page.mouse.up()
    for key in ("ArrowRight", "ArrowRight", "ArrowUp"):
        page.keyboard.press(key)
    demo.settle()
    rows, columns = np.nonzero((demo.pixels() == (255, 221, 0)).all(axis=2))
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (6, 13, 19, 26)


@pytest.mark.slow
def test_what_the_model_sees(visit):
    demo = visit.open()
    demo.slide(rotate=20, darken=60)
    demo.page.locator(".stages").scroll_into_view_if_needed()
    picture = demo.expected_picture()
    gray = grayscale(picture[None])
    expected = {"picture": picture, "grayscale": gray[0], "equalize": equalize(gray)[0]}
    demo.page.wait_for_selector("[data-stage=equalize]")
    demo.page.wait_for_timeout(500)
    for stage, pixels in expected.items():
        assert (demo.pixels(f"[data-stage={stage}]") == pixels).all()


def test_nothing_comes_from_another_origin(live):
    assert all(url.startswith((live.base, "data:", "blob:")) for url in live.requests)


def test_on_a_phone_the_demo_fits_the_first_screen_and_takes_touch(visiting):
    with visiting(**PHONE) as visit:
        page = visit.open().page
        for selector in (".picture", "#control-blur", ".verdict", ".ranking"):
            expect(page.locator(f"#demo {selector}")).to_be_in_viewport(ratio=1)
        box = page.locator("#demo .picture").bounding_box()
        touch = page.context.new_cdp_session(page)
        for kind, share in (("touchStart", 0.5), ("touchMove", 0.75), ("touchEnd", None)):
            x, y = (box[a] + box[b] * (share or 0) for a, b in (("x", "width"), ("y", "height")))
            points = [{"x": x, "y": y}] if share else []
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        damage = visit.scene()[1]
        assert (damage.sticker, damage.sticker_x, damage.sticker_y) == (8, 24, 24)


def test_stored_answers_fill_the_demo_until_it_is_live(visit, models):
    visit.page.route("**/runtime-*/**", lambda route: None)  # never answered
    page = visit.open(live=False).page
    page.get_by_role("radio", name="No entry", exact=True).check()
    page.get_by_role("radio", name="No entry, picture 2").check()
    visit.assert_answers(models, visit.expected_picture())
    assert page.get_attribute("#demo", "data-engine") == "loading"
    page.get_by_role("slider", name="Rotate").fill("40")
    expect(page.locator("#demo .verdict")).to_contain_text("Waiting for Python")
    assert page.locator("#demo [data-class-id]").count() == 0
    page.unroute_all(behavior="ignoreErrors")


def test_the_keyboard_keeps_its_place_while_a_figure_is_worked_out_again(visit):
    page = visit.open().page
    overview = page.locator(".overview")
    overview.evaluate("e => e.scrollIntoView()")
    expect(overview).to_have_attribute("data-result", "fresh")
    overview.locator(".flow button").first.focus()
    focused = page.evaluate_handle("document.activeElement")
    hold = """app => {
      const { ask, job } = app, released = new Promise((resolve) => (window.release = resolve));
      app.ask = (...args) => released.then(() => ask(...args));
      app.job = (...args) => released.then(() => job(...args));
      app.setDamage({ rotate: 30 });
    }"""
    page.evaluate(hold, visit.app_handle())
    expect(overview).to_have_attribute("data-stale", "")
    expect(overview).to_be_focused()
    page.evaluate("release()")
    expect(overview).to_have_attribute("data-result", "fresh")
    assert focused.evaluate("e => e === document.activeElement")

    page.evaluate("app => app.update({ model: 'robust' })", visit.app_handle())
    page.wait_for_function("control => !control.isConnected", arg=focused)
    expect(overview).to_be_focused()
