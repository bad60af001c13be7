"""How weights and windows are laid out for the routines."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np

from ...arrays import Array
from ...routines import ALIGNED, WIDTHS, offsets, result
from ..window import Shape, Window

TABLES_KEPT = 96  # enough for every shape in a large network, forwards and backwards


@cache
def width_for(channels: int, widths: tuple[int, ...] = WIDTHS) -> int:
    """The width that covers the channels at least cost. Each block costs about two vectors more."""
    return min(widths, key=lambda width: -(-channels // (4 * width)) * (width + 2))


def repeater(vector: Array) -> Callable[[int], Array]:
    """A number for each channel, repeated for so many pixels: short rows are slow to work along."""
    return lru_cache(4)(partial(np.tile, vector))


def in_blocks(weights: Array, width: int) -> Array:
    """(terms, outputs) to (blocks, terms, 4 * width), so that a routine reads straight on."""
    terms, outputs = weights.shape
    count = -(-outputs // (4 * width))
    blocks = result((count, terms, 4 * width), max(count * terms * 4 * width, ALIGNED))
    blocks[-1] = 0
    for block, start in zip(blocks, range(0, outputs, 4 * width), strict=True):
        part = weights[:, start : start + 4 * width]
        block[:, : part.shape[1]] = part
    return blocks


def patch_offsets(window: Window, padded: Shape) -> tuple[Array, Array]:
    """In bytes, for a padded batch: where each stop's patch starts, and each number in a patch."""
    count, height, width, channels = padded
    rows, columns = window._replace(padding=((0, 0), (0, 0))).stops(height, width)
    pixel, line = 4 * channels, 4 * channels * width
    (down, across), (apart_down, apart_across) = window.stride, window.dilation
    return (
        offsets((count, rows, columns), (line * height, line * down, pixel * across)),
        offsets((*window.size, channels), (line * apart_down, pixel * apart_across, 4)),
    )


def window_runs(window: Window, batch: Shape) -> Array:
    """(stops, runs, 3): the pixels under each stop, as runs of neighbours that leave out padding.

    A run is its first pixel, the pixel after its last, and the window's cell over the first.
    """
    count, height, width, _ = batch
    rows, columns = window.stops(height, width)
    (high, wide), ((top, _), (left, _)) = window.size, window.padding
    length = wide if window.dilation[1] == 1 else 1
    counts = count, rows, columns, high, wide // length
    picture, row, column, i, j = np.indices(counts, np.int32, sparse=True)
    y = row * window.stride[0] + i * window.dilation[0] - top
    x = column * window.stride[1] + j * window.dilation[1] - left
    first, end = np.clip(x, 0, width), np.clip(x + length, 0, width)
    inside = (y >= 0) & (y < height)
    line = (picture * height + y * inside) * width
    runs = np.empty((*counts, 3), np.int32)
    runs[..., 0] = line + first
    runs[..., 1] = runs[..., 0] + (end - first) * inside
    runs[..., 2] = i * wide + j + first - x
    return runs.reshape(count * rows * columns, -1, 3)


def paired_runs(window: Window, batch: Shape) -> tuple[Array, Array, int]:
    """For stops that go in twos: the pairs of pixels that a cell meets, the runs of those pairs
    under each two stops, and the number of stops in a row.

    A pair is the offsets of its two pixels in bytes, or -1 in the padding.
    """
    count, height, width, channels = batch
    if window == Window((1, 1)):  # any two pixels will do, and each is in one pair only
        pixels = count * height * width
        pairs = np.arange(pixels + pixels % 2, dtype=np.int32).reshape(-1, 2) * (4 * channels)
        pairs.flat[pixels:] = -1
        return pairs, window_runs(window, (1, 1, len(pairs), channels)), pixels
    (down, across), (above_and_below, (left, right)) = window.stride, window.padding
    # A line has a pair for each of its pixels, and a few before them whose first is padding.
    line, place, side = np.indices((count * height, across + width, 2), np.int32, sparse=True)
    x = place + (side - 1) * across
    pairs = np.where((x >= 0) & (x < width), (line * width + x) * (4 * channels), -1)
    padding = above_and_below, (left - across, right)
    twos = window._replace(stride=(down, 2 * across), padding=padding)
    runs = window_runs(twos, (count, height, across + width, channels))
    return pairs.reshape(-1, 2), runs, window.stops(height, width)[1]
