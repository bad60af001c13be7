"""The browser's routines on an ordinary computer, run by wasmtime, where NumPy has no quick way.

WebAssembly reaches no memory but its own. Results are therefore made inside it, where the next
routine finds them, and other arrays are copied in. Each thread has its own memory.
"""

import math
import struct
import sys
import threading
from functools import cache
from weakref import ref

import numpy as np
import wasmtime

from signlab_engine.arrays import Array
from signlab_engine.routines import FLOAT, SPARE

from .assembler import assemble
from .catalogue import ROUTINES

PAGE, LINE = 2**16, 64  # bytes: WebAssembly's unit of memory, and a line of the processor's cache
ARGUMENTS = 2 * LINE  # bytes at the start of a memory
USUAL_SIZE = 2**26  # bytes; the system hands over a memory's pages only as they are used
SMALL = 2**17  # bytes; such an array is quick to copy, and might hold on to a memory for long


def _make_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.parallel_compilation = False  # it would leave idle threads behind
    if sys.platform != "win32":
        import resource

        # To spare itself checking each address, wasmtime reserves 4 GB of them for every memory.
        # Shared computers often limit a program's addresses, and there it has to check.
        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            config.memory_reservation = config.memory_reservation_for_growth = 0
            config.memory_guard_size = PAGE
    return wasmtime.Engine(config)


_engine = _make_engine()
_thread = threading.local()


@cache
def _compiled(name: str) -> wasmtime.Module:
    """wasmtime copies a register for each fused multiply-add, so it is quicker without them."""
    binary = assemble({name: ROUTINES[name]}, fused=False, in_browser=False)
    return wasmtime.Module(_engine, binary)


def _room(size: int) -> int:
    return math.ceil((size + SPARE * FLOAT.itemsize) / LINE) * LINE


class Block:
    """The part of a memory that holds one array, for as long as any view of that array lives."""

    def __init__(self, memory: "Memory", start: int, size: int) -> None:
        self.memory, self.start, self.end = memory, start, start + _room(size)
        data = memory.address + start, False
        self.__array_interface__ = {"version": 3, "shape": (size,), "typestr": "|u1", "data": data}


class Memory:
    def __init__(self, size: int) -> None:
        self.store = wasmtime.Store(_engine)
        pages = wasmtime.Limits(math.ceil(size / PAGE), None)
        try:
            self.imported = wasmtime.Memory(self.store, wasmtime.MemoryType(pages))
        except wasmtime.WasmtimeError as error:
            raise MemoryError(f"no {size:,} bytes for the routines") from error
        self.bytes = np.asarray(self.imported.get_buffer_ptr(self.store))
        self.address: int = self.bytes.ctypes.data
        self.taken: list[ref[Block]] = []  # in the order of their places
        self.functions: dict[str, wasmtime.Func] = {}

    def gap(self, size: int) -> int | None:
        """Where so many bytes are free. The first gap is the likeliest to be in the cache."""
        start = ARGUMENTS
        for block in self._blocks():
            if start + size <= block.start:
                break
            start = block.end
        return start if start + size <= len(self.bytes) else None

    def take(self, start: int, size: int) -> Array:
        block = Block(self, start, size)
        self.taken = [*map(ref, sorted([*self._blocks(), block], key=lambda each: each.start))]
        return np.asarray(block)

    def _blocks(self) -> list[Block]:
        return [block for each in self.taken if (block := each())]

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
    """Floats inside this thread's memory, if it has one with room."""
    memory, size = getattr(_thread, "memory", None), math.prod(shape) * FLOAT.itemsize
    if memory and size > SMALL and (start := memory.gap(_room(size))):
        return memory.take(start, size).view(FLOAT).reshape(shape)
    return np.empty(shape, FLOAT)


def _memory_with_room(size: int) -> tuple[Memory, int]:
    """A memory, and a gap in it. A full one is replaced, and lasts as long as its arrays do."""
    memory = getattr(_thread, "memory", None)
    if memory and (start := memory.gap(size)):
        return memory, start
    if ARGUMENTS + size > USUAL_SIZE:
        return Memory(ARGUMENTS + size), ARGUMENTS
    _thread.memory = Memory(USUAL_SIZE)
    return _thread.memory, ARGUMENTS


def run(name: str, x: Array, shape: tuple[int, ...], *arguments: float | Array) -> Array:
    """As `signlab_engine.routines.run`."""
    size = math.prod(shape) * x.itemsize
    arrays = [each for each in (x, *arguments) if isinstance(each, np.ndarray)]
    memory, start = _memory_with_room(_room(size) + sum(_room(each.nbytes) for each in arrays))
    y = memory.take(start, size).view(x.dtype).reshape(shape)
    free = start + _room(size)
    values: list[float] = []
    for argument in (memory.place_of(x) or x, start, *arguments):
        if isinstance(argument, np.ndarray):
            np.ndarray(argument.shape, argument.dtype, memory.bytes, free)[...] = argument
            values.append(free)
            free += _room(argument.nbytes)
        else:
            values.append(argument)
    memory.call(name, values)
    return y if size > SMALL else y.copy()
