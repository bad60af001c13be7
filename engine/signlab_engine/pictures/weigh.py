"""Resizing along one axis: each new pixel is a weighted sum of a few neighbouring old ones."""

from typing import NamedTuple

import numpy as np

from .. import routines
from ..arrays import Array, Pictures

ONE = 2**routines.WEIGHT_BITS  # Pillow's precision for weights; with it, our pixels equal Pillow's
PIXELS_AT_ONCE = 2**18  # a large photo is never copied whole
SHORT = 96  # pixels in a line, up to which BLAS is as quick as the routine


class Filter(NamedTuple):
    firsts: Array  # (size,) int32: the first old pixel that counts towards each new one
    weights: Array  # (size, taps) int32: how much it and the next ones count, where ONE is 1

    def matrix(self, length: int) -> Array:
        """(size, length): how much every old pixel counts towards each new one."""
        size, taps = self.weights.shape
        matrix = np.zeros((size, length))
        matrix[np.arange(size)[:, None], self.firsts[:, None] + np.arange(taps)] = self.weights
        return matrix / ONE


def weigh(lines: Pictures, by: Filter) -> Pictures:
    """(count, length, channels) to (size, count, channels). Done twice, that is upright again."""
    count, length, channels = lines.shape
    step = max(1, PIXELS_AT_ONCE // length)
    bands = (lines[at : at + step] for at in range(0, max(count, 1), step))
    suits = lines.dtype == np.uint8 and channels == 3 and (routines.IN_BROWSER or length > SHORT)
    if routines.run and suits:
        parts = [_by_routine(np.ascontiguousarray(band), by) for band in bands]
    else:
        matrix = by.matrix(length)
        parts = [_plainly(band, matrix) for band in bands]
    return np.concatenate(parts, axis=1)


def _plainly(lines: Pictures, matrix: Array) -> Pictures:
    count, length, channels = lines.shape
    sums = matrix @ lines.swapaxes(0, 1).reshape(length, count * channels)
    return (sums + 0.5).clip(0, 255).astype(np.uint8).reshape(len(matrix), count, channels)


def _by_routine(lines: Pictures, by: Filter) -> Pictures:
    assert routines.run
    (count, length, _), (size, taps) = lines.shape, by.weights.shape
    tables = by.firsts, size, by.weights, taps
    return routines.run("weigh", lines, (size, count, 3), count, length, *tables)
