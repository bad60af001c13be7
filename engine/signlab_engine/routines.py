"""The one door to the WebAssembly routines, which `signlab.simd` writes.

In the browser they share Python's memory, and work on NumPy's arrays where they lie. Whoever calls
one must know:

- An array is passed as its `id`. A variable must hold it for as long as the call takes.
- No bound is checked, so every size must come from the shape of the array itself.
- They work on whole tiles of vectors, four floats each, and a tile may reach past the end of a row.
  What spills over is overwritten by a later tile, or lands in the spare room after a `result`.
"""

import math
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from .arrays import Array

_MODULE = "signlab_routines"  # added by the page's worker
IN_BROWSER = _MODULE in sys.modules

FLOAT = np.dtype(np.float32)
TILE_ROWS, TILE_WIDTH = 5, 2  # the rows, and the vectors in each, that `product` sums at once
WIDTHS = (1, 2, 4, 6, 8, 10, 12)  # routines that take one pixel at a time come in these widths
PAIR_WIDTHS = (1, 2, 4, 5)  # and `sparse`, which takes two, in these
STRIPS = ((1, 1), (3, 1), (3, 2), (5, 1), (5, 2))  # the cells and strides that `depthwise` comes in
WEIGHT_BITS = 22  # after the point, in the whole numbers that `weigh` takes as weights
SPARE = 4 * max(WIDTHS)
ALIGNED = 30_000  # floats, from which a result is worth aligning


@cache
def routine(name: str) -> Callable[..., None]:
    return getattr(sys.modules[_MODULE], name)


def _run_in_browser(name: str, x: Array, shape: tuple[int, ...], *arguments: Any) -> Array:
    size = math.prod(shape) * x.itemsize // FLOAT.itemsize + 1
    y: Array = np.ndarray(shape, x.dtype, result((size,), size))
    passed = [id(each) if isinstance(each, np.ndarray) else each for each in arguments]
    routine(name)(id(x), id(y), *passed)
    return y


# run(name, x, shape, *arguments) gives a routine's result, of that shape and x's type. Outside the
# browser that takes a library, which the engine does not import: see `signlab.simd.lend_to_engine`.
run: Callable[..., Array] | None = _run_in_browser if IN_BROWSER else None
# empty(shape) gives a float32 array where a routine could read it without a copy.
empty: Callable[[tuple[int, ...]], Array] = partial(np.empty, dtype=FLOAT)


def floats(x: Array) -> Array:
    """The same numbers as float32, one after the other in memory."""
    return np.ascontiguousarray(x, FLOAT)


def result(shape: tuple[int, ...], size: int) -> Array:
    """An empty array with room for `size` floats and `SPARE` more.

    A large one starts on a line of the processor's cache, so that no vector lies across two.
    """
    room = np.empty(size + SPARE + 16, FLOAT)
    skip = -room.__array_interface__["data"][0] % 64 if size >= ALIGNED else 0
    return np.ndarray(shape, FLOAT, room, skip)


def offsets(shape: tuple[int, ...], strides: tuple[int, ...]) -> Array:
    """At which byte each number of such an array lies. Zeros follow, to fill a last tile."""
    table = np.zeros(1, np.int32)
    for length, stride in zip(shape, strides, strict=True):
        table = (table[:, None] + np.arange(length, dtype=np.int32) * stride).ravel()
    return np.concatenate([table, np.zeros(TILE_ROWS, np.int32)])[: len(table)]
