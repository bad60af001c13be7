"""From a picture to a model's input."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Pictures
from .weigh import ONE, Filter, weigh


def _tent(x: Array) -> Array:
    return np.maximum(0, 1 - x)


def _cubic(x: Array) -> Array:
    return np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, (((5 - x) * x - 8) * x + 4) / 2 * (x < 2))


def _lanczos(x: Array) -> Array:
    return np.sinc(x) * np.sinc(x / 3) * (x < 3)


# How much a pixel counts at a distance x. These three are Pillow's: they widen as a picture
# shrinks, so that every pixel is averaged in.
FILTERS = {"bilinear": _tent, "bicubic": _cubic, "lanczos": _lanczos}
REACH = {"bilinear": 1, "bicubic": 2, "lanczos": 3}  # the distance from which each gives zero
# "aliased" mixes only the four nearest pixels, as TensorFlow's and OpenCV's bilinear resizes do.
RESIZES = (*FILTERS, "aliased", "nearest")


class Span(NamedTuple):
    """Along one axis, `start` to `end` is resized to `length` pixels, and `skip` are cut off."""

    start: float
    end: float
    length: int
    skip: int


class Fit(NamedTuple):
    """How a picture of any shape becomes the square that a model takes."""

    size: int
    resize: str = "bilinear"
    crop: float | None = None  # a centre square of this share of the short side; None stretches

    def plan(self, height: int, width: int) -> tuple[Span, Span]:
        """What happens to a picture's rows, and to its columns."""
        short = min(height, width)
        return self._span(height, short), self._span(width, short)

    def _span(self, length: int, short: int) -> Span:
        if self.crop is None:
            return Span(0, length, self.size, 0)
        if self.crop < 1:  # as torchvision does: resize it all, then cut out whole pixels
            resized = int(self.size / self.crop + 0.01) * length // short
            return Span(0, length, resized, round((resized - self.size) / 2))
        margin = (length - short) / 2 if self.resize in FILTERS else (length - short) // 2
        return Span(margin, margin + short, self.size, 0)


@lru_cache(maxsize=64)
def _filter(source: int, span: Span, fit: Fit) -> Filter:
    """How much the nearby source pixels count towards each of the result's."""
    scale = (span.end - span.start) / span.length
    if fit.resize == "nearest":
        # Pillow adds up its steps, which decides between two pixels that are equally near.
        steps = np.cumsum([span.start + scale / 2] + [scale] * (span.skip + fit.size - 1))
        nearest = np.minimum(steps[span.skip :], source - 1).astype(np.int32)
        return Filter(nearest, np.full((fit.size, 1), ONE, np.int32))
    centres = span.start + (span.skip + np.arange(fit.size)[:, None] + 0.5) * scale
    widening = max(scale, 1) if fit.resize in FILTERS else 1
    reach = REACH.get(fit.resize, 1) * widening
    taps = min(math.ceil(2 * reach), source)
    firsts = np.floor(centres - reach + 0.5).clip(0, source - taps)
    distances = np.abs(firsts + np.arange(taps) + 0.5 - centres)
    weights = FILTERS.get(fit.resize, _tent)(distances / widening)
    weights = np.floor(weights / weights.sum(axis=1, keepdims=True) * ONE + 0.5)
    return Filter(firsts.ravel().astype(np.int32), weights.astype(np.int32))


def fit_filters(height: int, width: int, fit: Fit) -> tuple[Array, Array]:
    """The matrices (size, height) and (size, width) that fit a picture's rows and columns."""
    rows, columns = fit.plan(height, width)
    return _filter(height, rows, fit).matrix(height), _filter(width, columns, fit).matrix(width)


def fit_picture(pictures: Pictures, fit: Fit) -> Pictures:
    """(..., H, W, 3) to (..., size, size, 3)."""
    height, width = pictures.shape[-3:-1]
    if (height, width) == (fit.size, fit.size) and fit.crop in (None, 1):
        return pictures
    rows, columns = fit.plan(height, width)
    down, across = _filter(height, rows, fit), _filter(width, columns, fit)
    # Pillow shrinks a tall picture's height first.
    if fit.resize in FILTERS and height - rows.length > max(0, 2 * (width - columns.length)):
        return _resample(pictures.swapaxes(-2, -3), across, down).swapaxes(-2, -3).copy()
    return _resample(pictures, down, across).copy()


def resize(pictures: Pictures, size: int) -> Pictures:
    """Stretch to a square, averaging every pixel in when it shrinks."""
    return fit_picture(pictures, Fit(size))


def _resample(pictures: Pictures, down: Filter, across: Filter) -> Pictures:
    *batch, _, width, channels = pictures.shape
    size, taps = down.weights.shape
    top, bottom = int(down.firsts[0]), int(down.firsts[-1]) + taps  # other rows count for nothing
    narrow = weigh(pictures[..., top:bottom, :, :].reshape(-1, width, channels), across)
    small = weigh(
        narrow.reshape(-1, bottom - top, channels), Filter(down.firsts - top, down.weights)
    )
    small = small.reshape(size, size, math.prod(batch), channels)
    return np.moveaxis(small, 2, 0).reshape(*batch, size, size, channels)


def grayscale(pictures: Pictures) -> Array:
    """(N, H, W, 3) to (N, H, W, 1): 30% red, 59% green and 11% blue, as the eye weighs them."""
    rgb = pictures.astype(np.int32)
    gray = rgb[..., 0] * 19595 + rgb[..., 1] * 38470 + rgb[..., 2] * 7471
    return ((gray + 32768) >> 16).astype(np.uint8)[..., None]


def equalize(pixels: Array) -> Array:
    """Even out the contrast: each value becomes its rank in the picture, over all channels."""
    count = len(pixels)
    bins = pixels.reshape(count, -1) + 256 * np.arange(count)[:, None]  # (N, values)
    histogram = np.bincount(bins.ravel(), minlength=256 * count)
    darkest = histogram[bins.min(axis=1)][:, None]  # these pixels become black
    rank = histogram.reshape(count, 256).cumsum(axis=1) - darkest  # (N, 256)
    levels = np.maximum(rank, 0) * 255.0 / np.maximum(rank[:, -1:], 1)
    return (levels + 0.5).astype(np.uint8).ravel()[bins].reshape(pixels.shape)


def scale(pixels: Array) -> Array:
    """0..255 to 0..1."""
    return pixels.astype(np.float32) / np.float32(255)


def signed(pixels: Array) -> Array:
    """0..255 to -1..1."""
    return 2 * scale(pixels) - 1


STEPS: dict[str, Callable[[Array], Array]] = {
    "grayscale": grayscale,
    "equalize": equalize,
    "scale": scale,
    "signed": signed,
}


def prepare(pictures: Pictures, steps: Sequence[str]) -> Array:
    """Run the named steps on a batch, and give float32 (N, H, W, channels)."""
    for step in steps:
        pictures = STEPS[step](pictures)
    return pictures.astype(np.float32, copy=False)
