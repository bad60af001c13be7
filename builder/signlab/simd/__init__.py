"""The WebAssembly routines that do a network's heavy arithmetic, written in Python.

NumPy's WebAssembly build handles one number at a time, and these handle four. They know nothing of
models: `signlab_engine.network.fast` lays out the arrays and calls them.
"""

from typing import Any

from signlab_engine import routines
from signlab_engine.arrays import Array


def lend_to_engine() -> None:
    """Let the engine call routines outside a browser."""
    routines.run = _run


def _run(*arguments: Any) -> Array:
    """The first call imports wasmtime, so a model that needs no routine never waits for it."""
    from .desk import empty, run

    routines.run, routines.empty = run, empty
    return run(*arguments)
