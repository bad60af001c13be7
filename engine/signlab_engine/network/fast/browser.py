"""A layer's arithmetic in the browser, by WebAssembly routines."""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...products import tabled_product
from ...routines import FLOAT, PAIR_WIDTHS, SPARE, TILE_ROWS, TILE_WIDTH, floats, result, routine
from ..combining import Add, Affine, Multiply
from ..convolution import Conv
from ..layer import Layer
from ..pooling import AvgPool, GlobalAvgPool, MaxPool
from ..window import Shape, Window, pad
from . import Method
from .depthwise import depthwise
from .tiles import (
    TABLES_KEPT,
    in_blocks,
    paired_runs,
    patch_offsets,
    repeater,
    width_for,
    window_runs,
)

SPARSE_BELOW = 0.7  # the share of inputs that are not zero
POINT = Window((1, 1))
# For each pattern of four inputs, the shuffle of bytes that moves those marked 1 to the front.
ORDERS = np.array(
    [
        [4 * lane + byte for lane in lanes for byte in range(4)]
        for lanes in (sorted(range(4), key=lambda lane: ~bits >> lane & 1) for bits in range(16))
    ],
    np.uint8,
)


@lru_cache(TABLES_KEPT)
def _patches(window: Window, shape: Shape) -> tuple[Shape, Array, Array]:
    """For a batch of this shape: the stops, and the tables of `patch_offsets`."""
    padded = (shape[0], shape[1] + sum(window.padding[0]), shape[2] + sum(window.padding[1]))
    return (shape[0], *window.stops(*shape[1:3])), *patch_offsets(window, (*padded, shape[3]))


@lru_cache(TABLES_KEPT)
def _runs(window: Window, shape: Shape) -> tuple[Shape, Array]:
    return (shape[0], *window.stops(*shape[1:3])), window_runs(window, shape)


@lru_cache(TABLES_KEPT)
def _pairs(window: Window, shape: Shape) -> tuple[Shape, Array, Array, int]:
    return (shape[0], *window.stops(*shape[1:3])), *paired_runs(window, shape)


class Call(NamedTuple):
    """A routine with all its arguments but the input, the result and the clamp."""

    routine: Callable[..., None]
    arguments: tuple[int, ...]
    shape: Shape  # of the result
    room: int  # floats that the routine may write
    held: tuple[Array, ...]  # the arrays among the arguments


def _product(layer: Conv, weights: Array, shape: Shape) -> Call:
    """A convolution of any input, which must be padded first."""
    (stops, rows, columns), outputs = _patches(layer.window, shape), len(layer.bias)
    tables = id(rows), len(rows), id(columns), len(columns)
    laid_out = id(weights), 16 * TILE_WIDTH, len(columns), id(layer.bias)
    room, held = (len(rows) + TILE_ROWS) * outputs, (rows, columns, weights)
    return Call(routine("product"), (outputs, *tables, *laid_out), (*stops, outputs), room, held)


def _sparse(layer: Conv, weights: Array, shape: Shape) -> Call:
    """A convolution that skips the zeros in its input."""
    (stops, pairs, runs, columns), outputs = _pairs(layer.window, shape), len(layer.bias)
    (_, terms, across), entries = weights.shape, len(pairs) * shape[3] + 4
    scratch = _scratch((len(pairs) + 3 * entries + SPARE).bit_length())
    places = id(runs), *runs.shape[:2], columns, id(pairs), len(pairs), shape[3]
    lists = id(scratch), entries, id(ORDERS)
    arguments = outputs, *places, id(weights), terms, id(layer.bias), *lists
    room, held = (math.prod(stops) + 1) * outputs, (runs, pairs, weights, scratch)
    return Call(routine(f"sparse{across // 4}"), arguments, (*stops, outputs), room, held)


@cache
def _scratch(bits: int) -> Array:
    """Layers share it, since only one routine runs at a time."""
    return np.empty(2**bits, FLOAT)


def _pool(name: str, window: Window, low: float, high: float, x: Array) -> Array:
    (stops, runs), channels = _runs(window, x.shape), x.shape[3]
    x, y = floats(x), result((*stops, channels), len(runs) * channels)
    arguments = channels, id(runs), len(runs), runs.shape[1]
    routine(f"{name}{width_for(channels)}")(id(x), id(y), low, high, *arguments)
    return y


def _each(name: str, x: Array, *arguments: float) -> Array:
    """Run a routine that treats each number by itself."""
    x, y = floats(x), result(x.shape, x.size)
    routine(name)(id(x), id(y), x.size, *arguments)
    return y


def convolution(layer: Conv) -> Method:
    """For one group. The weights are laid out for a routine when it is first needed."""
    (h, w, inputs, outputs), padding = layer.kernel.shape, layer.padding
    laid_out = cache(partial(in_blocks, layer.kernel.reshape(-1, outputs)))
    # Listing the inputs that are not zero pays better the more outputs each of them feeds.
    fed = h * w * outputs / math.prod(layer.stride)
    limit = SPARSE_BELOW if fed >= 64 else SPARSE_BELOW / 2

    @lru_cache(8)
    def plan(shape: Shape, skip_zeros: bool) -> Call:
        if shape[3] != inputs:
            raise ValueError(f"a kernel of {layer.kernel.shape} does not fit {shape}")
        if skip_zeros:
            return _sparse(layer, laid_out(width_for(outputs, PAIR_WIDTHS)), shape)
        return _product(layer, laid_out(TILE_WIDTH), shape)

    def run(low: float, high: float, x: Array) -> Array:
        x = floats(x)
        skip_zeros = x.size < TILE_ROWS * inputs or _share_not_zero(x) < limit
        call, arguments, shape, room, _ = plan(x.shape, skip_zeros)
        x, y = x if skip_zeros else pad(x, padding), result(shape, room)
        call(id(x), id(y), low, high, *arguments)
        return y

    return run


def _share_not_zero(x: Array) -> float:
    sample = x.ravel()[:: _sampling_step(x.size, x.shape[3])]
    return len(sample.nonzero()[0]) / len(sample)


@lru_cache(256)
def _sampling_step(size: int, channels: int) -> int:
    """A step that meets about a hundred numbers, and not the same few channels again and again."""
    return next(step for step in count(size // 100 + 1) if math.gcd(step, channels) == 1)


def _affine(layer: Affine) -> Method:
    """With few channels, a whole row of pixels is taken as one."""
    scales, offsets = repeater(layer.scale), repeater(layer.offset)

    def run(low: float, high: float, x: Array) -> Array:
        repeats = x.shape[2] if x.ndim == 4 and x.shape[3] < 16 else 1
        return _scaled(low, high, x, scales(repeats), offsets(repeats))

    return run


def _scaled(low: float, high: float, x: Array, scale: Array, offset: Array) -> Array:
    """x * scale + offset."""
    rows = x.reshape(1, 1, -1, len(scale))
    return depthwise(POINT, floats(scale), offset, low, high, rows).reshape(x.shape)


def other(layer: Layer) -> Method:
    """The arithmetic of any layer that is no convolution. The light ones stay with NumPy."""

    def plain(low: float, high: float, *inputs: Array) -> Array:
        y = layer.forward(*inputs)
        return y if low == -math.inf else _each("clamp", y, low, high)

    def add(low: float, high: float, first: Array, second: Array) -> Array:
        if first.shape != second.shape:
            return plain(low, high, first, second)
        second = floats(second)
        return _each("add", first, low, high, id(second))

    def multiply(low: float, high: float, *inputs: Array) -> Array:
        gate, x = sorted(inputs, key=np.size)
        if len(x) > 1 or gate.size != x.shape[-1] or gate.shape[-1] != gate.size or x.ndim < 4:
            return plain(low, high, *inputs)
        return _scaled(low, high, x, gate.ravel(), np.zeros(gate.size, FLOAT))

    def global_mean(low: float, high: float, x: Array) -> Array:
        sums = _pool("total", Window(x.shape[1:3]), -math.inf, math.inf, x)
        return _each("clamp", sums[:, 0, 0] / (x.shape[1] * x.shape[2]), low, high)

    match layer:
        case MaxPool(window=window):
            return lambda low, high, x: _pool("largest", window, low, high, x)
        case AvgPool(window=window, counts=counts):
            return lambda low, high, x: _each(
                "clamp", _pool("total", window, -math.inf, math.inf, x) / counts(x), low, high
            )
        case GlobalAvgPool():
            return global_mean
        case Affine():
            return _affine(layer)
        case Add(inputs=[_, _]):
            return add
        case Multiply(inputs=[_, _]):
            return multiply
    return plain


def bend(layer: Layer, y: Array) -> Array:
    """An activation that is more than a clamp."""
    if layer.activation in ("hard_swish", "silu"):
        return _each(layer.activation, y)
    return layer.bend.apply(y)


def between(low: float, high: float, gradient: Array, output: Array) -> Array:
    """The gradient where a clamp let the output through, and zero elsewhere."""
    output = floats(output)
    return _each("between", np.broadcast_to(gradient, output.shape), low, high, id(output))


def to_largest(layer: MaxPool, gradient: Array, largest: Array, x: Array) -> Array:
    """A max pool's gradient."""
    stops, runs = _runs(layer.window, x.shape)
    shape = (*stops, x.shape[3])
    x, largest, gradient = map(floats, (x, largest.reshape(shape), gradient.reshape(shape)))
    out = np.zeros(x.size + SPARE, FLOAT)
    arrays = id(x), id(largest), id(gradient), id(out)
    routine("to_largest")(*arrays, shape[3], id(runs), *runs.shape[:2])
    return out[: x.size].reshape(x.shape)


def to_kernel(window: Window, gradient: Array, x: Array) -> Array:
    """A kernel's gradient (terms, out), from that at each stop (stops, out)."""
    _, stops, terms = _patches(window, x.shape)
    return tabled_product(pad(floats(x), window.padding), terms, stops, gradient)
