"""A layer's arithmetic on an ordinary computer, where NumPy's `@` calls a fast BLAS library."""

import math
from functools import lru_cache, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ... import routines
from ...arrays import Array
from ..combining import Affine
from ..convolution import Conv
from ..layer import Layer
from ..pooling import MaxPool
from ..window import NO_PADDING, Window, pad
from . import Method, fourier
from .tiles import repeater

PATCH_NUMBERS = 2**17  # copied at a time, so that they are still in the cache when multiplied
SHORTEST_RUN = 16  # numbers side by side, below which NumPy is slow to copy them


def _clamp(low: float, high: float, y: Array, out: Array | None = None) -> Array:
    return y if low == -math.inf else y.clip(low, high, out=out)


def _patches(window: Window, x: Array) -> Array:
    """A view (N, rows, columns, h, w, C) of what the window covers at each stop."""
    covered = sliding_window_view(pad(x, window.padding), window.span, axis=(1, 2))
    (down, across), (apart_down, apart_across) = window.stride, window.dilation
    return covered[:, ::down, ::across, :, ::apart_down, ::apart_across].transpose(0, 1, 2, 4, 5, 3)


def convolution(layer: Conv) -> Method:
    """For one group."""
    window, outputs = layer.window._replace(padding=NO_PADDING), len(layer.bias)
    by_fourier = lru_cache(1)(partial(fourier.convolution, layer.kernel))
    biases = repeater(layer.bias)

    def run(low: float, high: float, x: Array) -> Array:
        x = np.asarray(x, np.float32)
        if x.shape[3] != layer.kernel.shape[2]:
            raise ValueError(f"a kernel of {layer.kernel.shape} does not fit {x.shape}")
        x = pad(x, layer.padding)
        if window == Window((1, 1)):
            y = routines.empty((*x.shape[:3], outputs))
            np.matmul(x.reshape(-1, x.shape[3]), layer.kernel[0, 0], out=y.reshape(-1, outputs))
        elif fourier.pays(layer, x.shape):
            y = by_fourier(*x.shape[1:3])(_without_silent_channels(x))
        else:
            y = _by_patches(window, layer.kernel, _without_silent_channels(x))
        rows = y.reshape(-1, y.shape[2] * outputs)
        rows += biases(y.shape[2])
        return _clamp(low, high, y, y)

    return run


def _without_silent_channels(x: Array) -> Array:
    """Drop the last channels if they are zero in a whole batch. Training puts the quietest last."""
    if len(x) < 8 or x[0, ..., -1].any():
        return x
    lines = x.reshape(-1, x.shape[2] * x.shape[3]).view(np.int32)
    (live,) = np.bitwise_or.reduce(lines).reshape(x.shape[2:]).any(axis=0).nonzero()
    return x[..., : live.max(initial=0) + 1]


def _by_patches(window: Window, kernel: Array, x: Array) -> Array:
    """As defined: each patch of the picture, times the filters."""
    patches, outputs = _patches(window, x), kernel.shape[3]
    weights = kernel[:, :, : x.shape[3]].reshape(-1, outputs)
    y = routines.empty((*patches.shape[:3], outputs))
    for band in _bands(patches.shape):
        if window.size[1] * x.shape[3] < SHORTEST_RUN:  # copy along the picture, not the patch
            rows = patches[band].transpose(3, 4, 5, 0, 1, 2).reshape(len(weights), -1).T
        else:
            rows = patches[band].reshape(-1, len(weights))
        np.matmul(rows, weights, out=y[band].reshape(-1, outputs))
    return y


def _bands(shape: tuple[int, ...]) -> list[tuple[slice, ...]]:
    """A batch of patches in parts: several small pictures, or some rows of a large one."""
    count, rows, columns = shape[:3]
    step = max(PATCH_NUMBERS // math.prod(shape[2:]), -(-256 // columns))
    if step >= rows:
        return [(slice(at, at + step // rows),) for at in range(0, count, step // rows)]
    return [np.s_[n : n + 1, at : at + step] for n in range(count) for at in range(0, rows, step)]


def _affine(layer: Affine) -> Method:
    scales, offsets = repeater(layer.scale), repeater(layer.offset)

    def run(low: float, high: float, x: Array) -> Array:
        repeats = x.shape[2] if x.ndim == 4 else 1
        rows = x.reshape(-1, repeats * x.shape[-1]) * scales(repeats)
        rows += offsets(repeats)
        return _clamp(low, high, rows, rows).reshape(x.shape)

    return run


def other(layer: Layer) -> Method:
    if isinstance(layer, Affine):
        return _affine(layer)
    return lambda low, high, *inputs: _clamp(low, high, layer.forward(*inputs))


def bend(layer: Layer, y: Array) -> Array:
    return layer.bend.apply(y)


def between(low: float, high: float, gradient: Array, output: Array) -> Array:
    return gradient * ((output > low) & (output < high))


def to_largest(layer: MaxPool, gradient: Array, largest: Array, x: Array) -> Array:
    return layer.backward(gradient, x)[0]


def to_kernel(window: Window, gradient: Array, x: Array) -> Array:
    """A kernel's gradient (terms, out), from that at each stop (stops, out)."""
    return _patches(window, x).reshape(len(gradient), -1).T @ gradient
