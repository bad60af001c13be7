import io
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from signlab.datasets import SPLITS, fitting, images, lazy, open_dataset
from signlab.datasets.dataset import join_splits
from signlab.datasets.fitting import fit_image
from signlab_engine.errors import SignlabError
from signlab_engine.pictures.preprocess import RESIZES, Fit, fit_picture


@pytest.fixture
def folder(write, picture):
    return write("data", {f"{c}/{n}.png": picture((c, n)) for c in "ab" for n in range(20)})


@pytest.mark.parametrize("method", RESIZES)
@pytest.mark.parametrize("crop", [None, 1.0, 0.875])
def test_pillow_gives_the_engines_pixels(method, crop, monkeypatch):
    monkeypatch.setattr(fitting, "QUICK_TO_COPY", 0)
    random = np.random.default_rng(0)
    for height, width, size in random.integers(4, [200, 200, 64], (20, 3)).tolist():
        pixels, fit = random.integers(0, 256, (height, width, 3), np.uint8), Fit(size, method, crop)
        assert np.array_equal(fit_image(Image.fromarray(pixels), fit), fit_picture(pixels, fit))


@pytest.mark.parametrize("fit", [Fit(8, "nearest"), Fit(32, "bicubic", 1.0), Fit(512, crop=0.875)])
def test_any_choice_of_pictures_is_fitted_from_the_originals(folder, fit):
    dataset = open_dataset(folder)
    chosen = join_splits([dataset.split(name) for name in SPLITS]).take(np.array([39, 2, 2, 30]))
    fitted = chosen.fitted(fit)
    expected = [fit_picture(images.read_image(folder / name), fit) for name in chosen.names]
    assert np.array_equal(fitted.images, expected)
    assert fitted.names == chosen.names and fitted.fingerprint != chosen.fingerprint
    assert np.array_equal(fitted.fitted(Fit(32)).images, chosen.images)


def test_large_pictures_are_decoded_once_and_never_held_together(folder, monkeypatch):
    opened, open_image = [], images.open_image
    monkeypatch.setattr(images, "open_image", lambda *file: opened.append(1) or open_image(*file))
    monkeypatch.setattr(lazy, "MOST_BYTES", 10**6)
    open_dataset(None), __import__("tqdm")  # so that no import is counted
    tracemalloc.start()
    dataset = open_dataset(folder, size=512)
    everything = join_splits([dataset.split(name) for name in SPLITS]).take(np.arange(40))
    brightest = [picture.max() for picture in everything.images]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(opened) == len(brightest) == 40
    assert peak < everything.images.nbytes / 3


def test_an_original_keeps_its_shape(write):
    file = io.BytesIO()
    photo = Image.fromarray(np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8))
    photo.resize((1600, 1200)).save(file, "JPEG")
    dataset = open_dataset(write("data", dict.fromkeys(["a/1.jpg", "b/1.jpg"], file.getvalue())))
    expected = Image.fromarray(dataset.original("a/1.jpg")).resize((200, 150))
    assert np.abs(dataset.original("a/1.jpg", 200).astype(int) - expected).mean() < 1


def test_every_broken_picture_is_named_at_once(write, folder, picture):
    write("data", {"a/empty.jpg": "", "b/empty.jpg": "", "b/cut.jpg": picture(1, "JPEG")[:-20]})
    with pytest.raises(SignlabError, match=r"^.*a.empty\.jpg is empty.*b/cut\.jpg.*b/empty.*$"):
        open_dataset(folder)
