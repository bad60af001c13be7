"""The engine's `fit_picture` done by Pillow: the same pixels, without copying a photo first."""

import numpy as np
from PIL import Image

from signlab_engine.arrays import Pictures
from signlab_engine.pictures.preprocess import FILTERS, Fit, fit_picture

QUICK_TO_COPY = 2_000_000  # pixels


def as_fit(size: int | Fit) -> Fit:
    """A plain size stands for a bilinear stretch to that square."""
    return size if isinstance(size, Fit) else Fit(size)


def fit_image(image: Image.Image, fit: Fit) -> Pictures:
    """(size, size, 3) from an RGB image."""
    width, height = image.size
    # Pillow would also work out the part that a crop then throws away.
    wasteful = (fit.crop or 1) < 1 and width * height <= QUICK_TO_COPY
    if fit.resize not in FILTERS or wasteful or width == height == fit.size:
        return fit_picture(np.asarray(image), fit)
    method = Image.Resampling[fit.resize.upper()]
    rows, columns = fit.plan(height, width)

    def across(image: Image.Image) -> Image.Image:
        box = (columns.start, 0, columns.end, image.height)
        image = image.resize((columns.length, image.height), method, box)
        return image.crop((columns.skip, 0, columns.skip + fit.size, image.height))

    def down(image: Image.Image) -> Image.Image:
        box = (0, rows.start, image.width, rows.end)
        image = image.resize((image.width, rows.length), method, box)
        return image.crop((0, rows.skip, image.width, rows.skip + fit.size))

    # One axis at a time, in the engine's order: Pillow's own order depends on its version.
    tall = height - rows.length > max(0, 2 * (width - columns.length))
    return np.asarray(across(down(image)) if tall else down(across(image)))
