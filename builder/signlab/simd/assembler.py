"""Write WebAssembly by running Python.

A routine is a Python function. Arithmetic on its arguments computes nothing: it spells out the
instruction that would. `for i in code.loop(...)` writes a loop, so Python runs its body once. A
plain `for` writes its body again and again, which is how a routine keeps many sums in registers.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, ClassVar, Self, TypeVar, get_type_hints

FLOAT, VECTOR = 4, 16  # bytes
DATA_OFFSET = 8  # where a NumPy array keeps its data's address; part of NumPy's stable C interface


class Value:
    stored: ClassVar[str]  # WebAssembly's name for the type
    lanes: ClassVar[str]  # and for arithmetic on it

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of(cls, value: Self | float) -> Self:
        return value if isinstance(value, Value) else cls.constant(value)

    @classmethod
    def constant(cls, value: float) -> Self:
        raise NotImplementedError

    def do(self, instruction: str, *others: Self | float) -> Self:
        name = instruction if "." in instruction else f"{self.lanes}.{instruction}"
        return type(self)(f"({name} {self} {' '.join(str(self.of(each)) for each in others)})")

    def __add__(self, other: Self | float) -> Self:
        return self.do("add", other)

    def __sub__(self, other: Self | float) -> Self:
        return self.do("sub", other)

    def __mul__(self, other: Self | float) -> Self:
        return self.do("mul", other)


class Whole(Value):
    """A whole number, or an address in memory."""

    stored = lanes = "i32"

    @classmethod
    def constant(cls, value: float) -> Self:
        return cls(f"(i32.const {value})")

    def whole(self, offset: int = 0) -> "Whole":
        """The whole number at this address."""
        return Whole(f"(i32.load offset={offset} {self})")

    def at_most(self, limit: "Whole") -> "Whole":
        return Whole(f"(select {self} {limit} {self.do('lt_u', limit)})")

    def byte(self, offset: int = 0) -> "Whole":
        return Whole(f"(i32.load8_u offset={offset} {self})")

    def vector(self, index: int = 0) -> "Vector":
        """The four floats at this address, or a later four."""
        return Vector(f"(v128.load offset={index * VECTOR} {self})")

    def spread(self) -> "Vector":
        """The one float at this address, four times."""
        return Vector(f"(v128.load32_splat {self})")

    def repeated(self) -> "Vector":
        return Vector(f"(i32x4.splat {self})")


# As an argument: Python passes `id(array)`, and the routine gets the address of the array's data.
Array = Annotated[Whole, "array"]


class Vector(Value):
    """Four floats. As an argument: one float, four times."""

    stored, lanes = "v128", "f32x4"

    @classmethod
    def constant(cls, value: float) -> Self:
        return cls(f"(v128.const f32x4 {value} {value} {value} {value})")

    @classmethod
    def wholes(cls, *values: int) -> Self:
        return cls(f"(v128.const i32x4 {' '.join(map(str, values))})")

    def __and__(self, mask: Self) -> Self:
        return self.do("v128.and", mask)

    def clamp(self, low: Self | float, high: Self | float) -> Self:
        """As in NumPy, what is not a number stays so."""
        return self.do("pmax", low).do("pmin", high)


Kind = TypeVar("Kind", bound=Value)


class Code:
    """The routine that is being written."""

    def __init__(self, fused: bool) -> None:
        self.fused = fused  # whether the browser can multiply and add in one instruction
        self.variables: list[str] = []
        self.lines: list[str] = []

    def let(self, value: Kind) -> Kind:
        """A new variable."""
        name = f"$v{len(self.variables)}"
        self.variables.append(f"(local {name} {value.stored})")
        variable = type(value)(f"(local.get {name})")
        self.set(variable, value)
        return variable

    def set(self, variable: Kind, value: Kind) -> None:
        self.lines.append(f"{value} {variable.text.replace('local.get', 'local.set')}")

    def add_product(self, total: Vector, a: Vector, b: Vector) -> None:
        self.set(total, a.do("relaxed_madd", b, total) if self.fused else total + a * b)

    def store(self, address: Whole, value: Value, index: int = 0) -> None:
        self.lines.append(f"({value.stored}.store offset={index * VECTOR} {address} {value})")

    def loop(self, start: Whole | int, end: Whole, step: Whole | int) -> Iterator[Whole]:
        """As `range`, for numbers that are not negative."""
        at, end = self.let(Whole(str(Whole.of(start)))), self.let(end)
        self.lines.append(f"(if {at.do('lt_u', end)} (then (loop")
        yield at
        self.set(at, at + step)
        self.lines.append(f"(br_if 0 {at.do('lt_u', end)}))))")

    @contextmanager
    def if_below(self, value: Whole, limit: Whole) -> Iterator[None]:
        """What is written inside runs only if 0 <= value < limit."""
        self.lines.append(f"(if {value.do('lt_u', limit)} (then")
        yield
        self.lines.append("))")

    def blocks(self, length: Whole, size: int) -> Iterator[Whole]:
        """0, size, 2 * size and so on below `length`, from the last to the first."""
        last = self.let((length - 1).do("div_u", size) * size)
        for done in self.loop(0, length, size):
            yield self.let(last - done)


def _function(name: str, routine: Callable[..., None], fused: bool, in_browser: bool) -> str:
    """The browser passes a routine its arguments. wasmtime is slow at that, so there they are
    read from the start of the memory."""
    code, declared, arguments = Code(fused), [], {}
    hints = get_type_hints(getattr(routine, "func", routine), include_extras=True)
    passed = [(name, kind) for name, kind in hints.items() if kind in (Whole, Array, Vector)]
    for index, (argument, kind) in enumerate(passed):
        stored = "f32" if kind is Vector else "i32"
        if in_browser:
            declared.append(f"(param ${argument} {stored})")
            given = Whole(f"(local.get ${argument})")
        else:
            given = Whole(f"({stored}.load {Whole.constant(index * FLOAT)})")
        if kind is Array and in_browser:
            given = given.whole(DATA_OFFSET)
        value = Vector(f"(f32x4.splat {given})") if kind is Vector else given
        arguments[argument] = code.let(value)
    routine(code, **arguments)
    return "\n".join([f'(func (export "{name}")', *declared, *code.variables, *code.lines, ")"])


def assemble(
    routines: Mapping[str, Callable[..., None]], fused: bool, in_browser: bool = True
) -> bytes:
    import wasmtime  # a build that finds the engine compiled does not wait for this

    functions = "\n".join(_function(*each, fused, in_browser) for each in routines.items())
    return bytes(wasmtime.wat2wasm(f'(module (import "env" "memory" (memory 1))\n{functions})'))
