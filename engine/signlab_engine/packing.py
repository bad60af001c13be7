"""JSON with arrays in it, as bytes: the body of model files and of messages to the page.

The layout is a little-endian uint32 length, that much JSON, then the arrays' bytes, each starting
at a multiple of eight. In the JSON an array stands as {"$array": [dtype, shape, offset]}.
"""

import json
import math
from typing import Any

import numpy as np

from .arrays import Array, Tree

DTYPES = ("uint8", "int8", "int16", "int32", "float16", "float32", "float64")
_NAMES = {np.dtype(name): name for name in DTYPES}
_NAMES |= {np.dtype(bool): "uint8", np.dtype("int64"): "int32"}


def pack(tree: Tree) -> bytes:
    body = bytearray()

    def store(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        name, offset = _NAMES[value.dtype], len(body)
        body.extend(value.astype(name, copy=False).tobytes())
        body.extend(bytes(-len(body) % 8))
        return {"$array": [name, value.shape, offset]}

    text = json.dumps(tree, default=store, separators=(",", ":"), allow_nan=False).encode()
    return _joined(text, body)


def with_entries(content: bytes, entries: dict[str, float]) -> bytes:
    """A packed dict, with these keys set."""
    start = 4 + int.from_bytes(content[:4], "little")
    text = json.dumps(json.loads(content[4:start]) | entries, separators=(",", ":")).encode()
    return _joined(text, content[start:])


def _joined(text: bytes, body: bytes | bytearray) -> bytes:
    text += b" " * (-(4 + len(text)) % 8)
    return len(text).to_bytes(4, "little") + text + body


def unpack(content: bytes | memoryview) -> Tree:
    """The tree that was packed, with quantised arrays as float32. The arrays are read-only."""
    start = 4 + int.from_bytes(content[:4], "little")

    def restore(node: dict[str, Any]) -> Any:
        if "$quantized" in node:
            levels, step = node["$quantized"]
            weights = levels.astype(np.float32)
            weights *= step
            return weights
        if "$array" not in node:
            return node
        name, shape, offset = node["$array"]
        if name not in DTYPES or min([offset, *shape]) < 0:
            raise ValueError("not an array")
        return np.frombuffer(content, name, math.prod(shape), start + offset).reshape(shape)

    return json.loads(bytes(content[4:start]), object_hook=restore)


def quantize(array: Array) -> Tree:
    """A leaf of one byte a weight, with one step size for each index of the last axis."""
    largest = np.abs(array).max(axis=tuple(range(array.ndim - 1)))
    step = (np.where(largest > 0, largest, 1) / 127).astype(np.float32)
    return {"$quantized": [np.rint(array / step).astype(np.int8), step]}
