import io

import numpy as np
import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect

from signlab.datasets.images import read_image
from signlab_engine.pictures.preprocess import resize

PIXELS = np.random.default_rng(4).integers(0, 256, (9, 15, 3), np.uint8).repeat(8, 0).repeat(8, 1)

# Records the largest canvas, and lets a test stand in for the camera.
WATCH = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (...args) {
  window.largest = Math.max(window.largest ?? 0, this.width * this.height);
  return getContext.apply(this, args);
};
navigator.mediaDevices.getUserMedia = () => window.camera();
"""


@pytest.fixture(scope="module")
def panel(lab):
    lab.page.add_init_script(WATCH)
    return lab.open("blur=2").panel("photo")


def encoded(image, kind="PNG", **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def choose(panel, content, name="photo"):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    panel.locator("input[type=file]").set_input_files(file)


def cropped(lab, panel):
    """The demo's picture once the crop has arrived, and the box as slices."""
    expect(panel.locator(".drop [role=status]")).to_contain_text("pixels. Drag")
    lab.idle("photo")
    left, top, width, height = map(
        int, panel.locator("[data-stage]").get_attribute("data-area").split(",")
    )
    return lab.visit.pixels().astype(int), np.s_[top : top + height, left : left + width]


def test_a_crop_by_touch_and_keys_reaches_every_model_and_no_server(lab, panel, models):
    requests = len(lab.visit.requests)
    choose(panel, encoded(Image.fromarray(PIXELS)))
    cropped(lab, panel)
    panel.get_by_role("slider").fill("50")
    lab.tap(panel.locator("[data-stage]"), 0.25, 0.5)
    _, touched = cropped(lab, panel)
    for key in ("ArrowRight", "ArrowUp", "+"):
        lab.page.keyboard.press(key)
    picture, box = cropped(lab, panel)
    assert (touched[1].start + touched[1].stop) / 2 == pytest.approx(30, abs=1) and box != touched
    assert np.array_equal(picture, resize(PIXELS[box], 32))
    lab.visit.settle()
    lab.visit.assert_answers(models, resize(PIXELS[box], 32))
    sent = [url for url in lab.visit.requests[requests:] if not url.startswith("data:")]
    assert [url for url in sent if not url.endswith(".svg")] == []  # only class icons
    lab.assert_accessible(panel)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_with_an_off_centre_crop(lab, panel, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = encoded(Image.fromarray(PIXELS), "JPEG", exif=exif, quality=98, subsampling=0)
    choose(panel, content)
    expect(panel.locator(".drop [role=status]")).to_contain_text(
        "120 × 72" if orientation < 5 else "72 × 120"
    )
    panel.get_by_role("slider").fill("55")
    panel.locator("[data-stage]").press("Shift+ArrowLeft")
    panel.locator("[data-stage]").press("Shift+ArrowUp")
    picture, box = cropped(lab, panel)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(content))))
    assert np.abs(picture - resize(upright[box], 32)).max() <= 2


@pytest.mark.parametrize("event", ["drop", "paste"])
def test_a_dropped_or_pasted_transparent_picture_lies_on_white(lab, panel, event):
    rgba = Image.fromarray(np.dstack([PIXELS, PIXELS[..., int(event == "drop")]]))
    panel.evaluate(
        """(panel, [type, bytes]) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes)], "a.png"));
            const options = {bubbles: true, dataTransfer: data, clipboardData: data};
            panel.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
        }""",
        [event, list(encoded(rgba))],
    )
    picture, box = cropped(lab, panel)
    flat = Image.alpha_composite(Image.new("RGBA", rgba.size, "white"), rgba).convert("RGB")
    assert np.abs(picture - resize(np.asarray(flat)[box], 32)).max() <= 1


@pytest.mark.parametrize("size", [(333, 333), (8000, 6001)])
def test_a_fine_checkerboard_becomes_grey_without_a_huge_canvas(lab, panel, size):
    board = (np.arange(size[1]) % 2 == 0)[:, None] ^ (np.arange(size[0]) % 2 == 0)
    choose(panel, encoded(Image.fromarray(board)))
    picture, _ = cropped(lab, panel)
    assert np.abs(picture - 127.5).max() <= 1.5
    assert lab.page.evaluate("largest") <= 2048**2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\0\0\0\x18ftypheic" + bytes(99), "HEIC"),
        (encoded(Image.fromarray(PIXELS))[:300], "cut short"),
        (encoded(Image.fromarray(PIXELS), "JPEG")[:1500], "cut short"),
        (b"words", "not a picture"),
    ],
    ids=["empty", "heic", "png", "jpeg", "text"],
)
def test_a_file_that_cannot_be_read_names_the_cause_and_loses_nothing(lab, panel, content, cause):
    before, name = lab.visit.pixels(), f"<b>{len(content)}"
    choose(panel, content, name)
    expect(panel.locator(".drop [role=status]")).to_contain_text(name)
    assert cause in panel.locator(".drop [role=status]").inner_text()
    assert np.array_equal(lab.visit.pixels(), before)


@pytest.mark.parametrize(
    ("camera", "words"),
    [
        ("Promise.reject(new DOMException('', 'NotAllowedError'))", "blocked"),
        ("Promise.reject(new DOMException('', 'NotFoundError'))", "No camera"),
        ("new Promise(() => {})", "Waiting for your permission"),
    ],
)
def test_a_camera_that_is_denied_absent_or_never_answers(lab, panel, camera, words):
    lab.page.evaluate(f"() => {{ window.camera = () => {camera} }}")
    panel.locator("[data-camera]").tap()
    expect(panel.locator(".drop [role=status]")).to_contain_text(words)
    choose(panel, encoded(Image.fromarray(PIXELS)))
    cropped(lab, panel)
    expect(panel.locator("video")).to_be_hidden()


def test_the_camera_takes_a_picture_and_is_turned_off(lab, panel):
    lab.page.evaluate(
        """() => { window.camera = async () => {
            const context = document.createElement("canvas").getContext("2d");
            window.stream = context.canvas.captureStream();
            context.fillStyle = "rgb(200 40 90)";
            context.fillRect(0, 0, 300, 150);
            return stream;
        } }"""
    )
    panel.locator("[data-camera]").press("Enter")
    expect(panel.locator("[data-shutter]")).to_be_focused()
    lab.page.keyboard.press("Enter")
    picture, _ = cropped(lab, panel)
    assert np.abs(picture - [200, 40, 90]).max() <= 4
    assert lab.page.evaluate("stream.getTracks()[0].readyState") == "ended"


def test_real_files_give_what_the_command_line_reads(lab, panel, shared_data):
    formats = shared_data / "image-formats"
    names = ["basn0g16", "basi3p04", "basn4a08", "basn6a16", "tbbn3p08", "g25n2c08"]
    paths = [next(formats.rglob(f"{name}.png")) for name in names]
    for path in [*paths, shared_data / "street-scenes" / "00002.jpg"]:
        panel.locator("input[type=file]").set_input_files(path)
        picture, box = cropped(lab, panel)
        assert np.abs(picture - resize(read_image(path)[box], 32)).max() <= 3, path.name
    panel.locator("input[type=file]").set_input_files(next(formats.rglob("*.hei[cf]")))
    expect(panel.locator(".drop [role=status]")).to_contain_text("HEIC")
