"""Runs in the shipped runtime's worker, as a module of the engine."""

from time import perf_counter
from typing import Any

import numpy as np

from signlab_engine.network.fast.network import FastNetwork
from signlab_engine.packing import pack, unpack

_loaded: dict[str, Any] = {}


def load(name: str, content: bytes) -> None:
    spec = unpack(content)
    _loaded[name] = FastNetwork(spec), spec["inputs"]


def trial(name: str) -> bytes:
    network, inputs = _loaded[name]
    start = perf_counter()
    rows = [network.logits(x[None]) for x in inputs]
    return pack({"ms": 1000 * (perf_counter() - start) / len(rows), "scores": np.concatenate(rows)})
