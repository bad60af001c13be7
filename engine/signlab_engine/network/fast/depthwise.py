"""A depthwise convolution is no matrix product, so a routine does it on every machine."""

from functools import lru_cache

import numpy as np

from ... import routines
from ...arrays import Array
from ..window import Shape, Window
from .tiles import TABLES_KEPT

OUTSIDE = 2**30  # bytes into a line; a strip that starts here meets nothing


@lru_cache(TABLES_KEPT)
def _plan(window: Window, batch: Shape) -> tuple[str, Shape, tuple[Array | int, ...]]:
    """The routine, its result's shape, and its arguments that say where the window goes."""
    count, height, width, channels = batch
    rows, columns = window.stops(height, width)
    (high, wide), (down, across), ((top, _), (left, _)), (apart_down, apart_across) = window
    by_lines = apart_across == 1 and (wide, across) in routines.STRIPS
    cells, stride = (wide, across) if by_lines else (1, 1)  # if need be, each cell is a strip

    counts = count, rows, high, wide // cells
    picture, row, i, j = np.indices(counts, np.int32, sparse=True)
    y = row * down + i * apart_down - top
    strips = np.empty((*counts, 2), np.int32)
    strips[..., 0] = 4 * channels * width * (picture * height + y)
    first = 4 * channels * (j * apart_across - left)
    strips[..., 1] = np.where((y >= 0) & (y < height), first, OUTSIDE)
    sizes = count * rows, high * wide // cells, columns, channels, width, across // stride
    return f"depthwise{cells}by{stride}", (count, rows, columns, channels), (strips, *sizes)


def depthwise(
    window: Window, kernel: Array, bias: Array, low: float, high: float, x: Array
) -> Array:
    """`kernel` has a float32 for each of the window's cells and each channel."""
    assert routines.run
    if x.shape[3] != len(bias):
        raise ValueError(f"a kernel of {kernel.shape} does not fit {x.shape}")
    name, shape, places = _plan(window, x.shape)
    return routines.run(name, routines.floats(x), shape, low, high, kernel, bias, *places)
