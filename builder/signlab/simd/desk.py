"""The browser's routines on an ordinary computer, run by wasmtime, where NumPy has no quick way.

WebAssembly reaches no memory but its own. Results are therefore made inside it, where the next
routine finds them, and other arrays are copied in. Each thread has its own memory.
"""

import math
import struct
import threading
from functools import cache
from weakref import WeakSet

import numpy as np
import wasmtime

from signlab_engine.arrays import Array
from signlab_engine.routines import FLOAT, SPARE

from .assembler import assemble
from .catalogue import ROUTINES

PAGE, LINE = 2**16, 64  # bytes: WebAssembly's unit of memory, and a line of the processor's cache
ARGUMENTS = 2 * LINE  # bytes at the start of a memory
USUAL_SIZE = 2**26  # bytes; the system hands over a memory's pages only as they are used

_config = wasmtime.Config()
_config.parallel_compilation = False  # it would leave idle threads behind
_engine = wasmtime.Engine(_config)
_thread = threading.local()


@cache
def _compiled(name: str) -> wasmtime.Module:
    return wasmtime.Module(_engine, assemble({name: ROUTINES[name]}, True, in_browser=False))


def _room(size: int) -> int:
    return math.ceil((size + SPARE * FLOAT.itemsize) / LINE) * LINE


class Block:
    """The part of a memory that holds one array, for as long as any view of that array lives."""

    def __init__(self, memory: "Memory", start: int, shape: tuple[int, ...]) -> None:
        self.memory, self.start = memory, start
        self.end = start + _room(math.prod(shape) * FLOAT.itemsize)
        data = memory.address + start, False
        self.__array_interface__ = {"version": 3, "shape": shape, "typestr": "<f4", "data": data}


class Memory:
    def __init__(self, size: int) -> None:
        self.store = wasmtime.Store(_engine)
        pages = wasmtime.Limits(math.ceil(size / PAGE), None)
        self.imported = wasmtime.Memory(self.store, wasmtime.MemoryType(pages))
        self.bytes = np.frombuffer(self.imported.get_buffer_ptr(self.store), np.uint8)
        self.address: int = self.bytes.ctypes.data
        self.taken: WeakSet[Block] = WeakSet()
        self.functions: dict[str, wasmtime.Func] = {}

    def gap(self, size: int) -> int | None:
        """Where so many bytes are free. The first gap is the likeliest to be in the cache."""
        start = ARGUMENTS
        for block in sorted(self.taken, key=lambda block: block.start):
            if start + size <= block.start:
                break
            start = block.end
        return start if start + size <= len(self.bytes) else None

    def take(self, start: int, shape: tuple[int, ...]) -> Array:
        self.taken.add(block := Block(self, start, shape))
        return np.asarray(block)

    def place_of(self, array: Array) -> int | None:
        place = array.__array_interface__["data"][0] - self.address
        return place if 0 <= place < len(self.bytes) else None

    def call(self, name: str, arguments: list[float]) -> None:
        if name not in self.functions:
            instance = wasmtime.Instance(self.store, _compiled(name), [self.imported])
            function = instance.exports(self.store)[name]
            assert isinstance(function, wasmtime.Func)
            self.functions[name] = function
        kinds = "".join("f" if isinstance(value, float) else "i" for value in arguments)
        struct.pack_into(f"<{kinds}", self.bytes.data, 0, *arguments)
        self.functions[name](self.store)


def empty(shape: tuple[int, ...]) -> Array:
    """Inside this thread's memory, if it has one with room."""
    memory = getattr(_thread, "memory", None)
    start = memory and memory.gap(_room(math.prod(shape) * FLOAT.itemsize))
    return memory.take(start, shape) if memory and start else np.empty(shape, FLOAT)


def run(name: str, x: Array, shape: tuple[int, ...], *arguments: float | Array) -> Array:
    """As `signlab_engine.routines.run`."""
    memory = getattr(_thread, "memory", None)
    output = _room(math.prod(shape) * FLOAT.itemsize)
    size = output + sum(_room(each.nbytes) for each in arguments if isinstance(each, np.ndarray))
    place = memory and memory.place_of(x)
    start = memory and memory.gap(size if place else size + _room(x.nbytes))
    if not memory or not start:  # the old one lasts as long as any array in it
        needed = ARGUMENTS + size + _room(x.nbytes)
        memory, start, place = Memory(max(needed, USUAL_SIZE)), ARGUMENTS, None
        _thread.memory = memory if needed <= USUAL_SIZE else None

    y, free, values = memory.take(start, shape), start + output, []
    for argument in (place or x, start, *arguments):
        if isinstance(argument, np.ndarray):
            np.ndarray(argument.shape, argument.dtype, memory.bytes, free)[...] = argument
            argument, free = free, free + _room(argument.nbytes)
        values.append(argument)
    memory.call(name, values)
    return y
