"""A photo at its own size, at half of it, at a quarter, and so on."""

import math

import numpy as np

from .. import routines
from ..arrays import Array, Pictures
from .grid import GREY

SHORTEST_SIDE = 10  # of the last level: a sign that fills the photo is small enough there


def halve(picture: Pictures) -> Pictures:
    """(H, W, 3 or 4) to (H // 2, W // 2, 3): each pixel is the mean of four."""
    height, width = picture.shape[0] // 2 * 2, picture.shape[1] // 2 * 2
    if routines.IN_BROWSER and routines.run:
        x, size = np.ascontiguousarray(picture, np.uint8), (height // 2, width // 2)
        channels = x.shape[2]
        return routines.run("halve", x, (*size, 3), *size, x.shape[1] * channels, channels)
    half = np.empty((height // 2, width // 2, 3), np.uint8)
    rows = np.add(picture[0:height:2], picture[1:height:2], dtype=np.uint16)
    for channel in range(3):  # NumPy is slow along an axis as short as this one
        sums = rows[:, 0:width:2, channel] + rows[:, 1:width:2, channel]
        sums += 2
        np.right_shift(sums, 2, out=half[..., channel], casting="unsafe")
    return half


def pyramid(photo: Pictures) -> list[Pictures]:
    """Level k is 2**k times smaller than the photo. An alpha channel is ignored."""
    levels = [photo]
    while min(levels[-1].shape[:2]) >= (2 * SHORTEST_SIDE if len(levels) > 1 else 2):
        levels.append(halve(levels[-1]))
    return levels


def cut_out(levels: list[Pictures], box: Array, size: int, framed: bool = False) -> Pictures:
    """What is in a box of the photo, stretched to (size, size, 3).

    Beyond the photo's edge lies more of the edge's colour or, if `framed`, plain grey.
    """
    left, top, right, bottom = box.tolist()
    step = max(right - left, bottom - top) / size
    level = min(max(math.floor(math.log2(step) + 0.4), 0), len(levels) - 1)
    picture, shares = levels[level], (np.arange(size) + 0.5) / size
    ys = (top + shares * (bottom - top)) / 2**level
    xs = (left + shares * (right - left)) / 2**level
    (above, below, down), (before, after, across) = map(_neighbours, (ys, xs), picture.shape)
    part = picture[:, before[0] : after[-1] + 1]
    upper = part[above].astype(np.float32)
    rows = (upper + (part[below] - upper) * down[:, None, None]).swapaxes(0, 1)
    first = rows[before - before[0]]
    mixed = first + (rows[after - before[0]] - first) * across[:, None, None]
    result = (mixed + 0.5).astype(np.uint8).swapaxes(0, 1)[..., :3]
    if framed:
        result[(ys < 0) | (ys > picture.shape[0])] = GREY
        result[:, (xs < 0) | (xs > picture.shape[1])] = GREY
    return result


def _neighbours(places: Array, length: int) -> tuple[Array, Array, Array]:
    """For each place along an axis: the pixels on its two sides, and the second one's share."""
    places = np.minimum(np.maximum(places - 0.5, 0), length - 1)
    first = places.astype(np.intp)
    return first, np.minimum(first + 1, length - 1), (places - first).astype(np.float32)
