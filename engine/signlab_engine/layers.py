"""The layers of a network. Each takes and gives float32 (N, height, width, channels)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Array, Tree


def windows(x: Array, size: Tree, layer: Tree, fill: float) -> Array:
    """(N, rows, columns, C, size[0], size[1]): the patch under each output position."""
    padded = np.pad(x, [(0, 0), *layer["padding"], (0, 0)], constant_values=fill)
    down, across = layer["stride"]
    return sliding_window_view(padded, size, axis=(1, 2))[:, ::down, ::across]


def conv(layer: Tree, x: Array) -> Array:
    patches = windows(x, layer["kernel"].shape[:2], layer, 0)
    return np.tensordot(patches, layer["kernel"], ([4, 5, 3], [0, 1, 2])) + layer["bias"]


def avg_pool(layer: Tree, x: Array) -> Array:
    total, count = (windows(v, layer["size"], layer, 0).sum((4, 5)) for v in (x, np.ones_like(x)))
    return total / count


LAYERS = {
    "conv": conv,
    "dense": lambda layer, x: x @ layer["kernel"] + layer["bias"],
    "max_pool": lambda layer, x: windows(x, layer["size"], layer, -np.inf).max((4, 5)),
    "avg_pool": avg_pool,
    "global_avg_pool": lambda layer, x: x.mean((1, 2)),
    "global_max_pool": lambda layer, x: x.max((1, 2)),
    "flatten": lambda layer, x: x.reshape(len(x), -1),
    "pad": lambda layer, x: np.pad(x, [(0, 0), *layer["padding"], (0, 0)]),
    "affine": lambda layer, x: x * layer["scale"] + layer["offset"],
    "add": lambda layer, *xs: sum(xs),
    "dropout": lambda layer, x: x,
    "activation": lambda layer, x: x,
}

ACTIVATIONS = {
    "linear": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "sigmoid": lambda x: 0.5 + 0.5 * np.tanh(x / 2),
}
