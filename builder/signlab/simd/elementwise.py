"""Routines that treat each number by itself."""

import math
from collections.abc import Iterator

from .assembler import FLOAT, VECTOR, Array, Code, Vector, Whole


def _each(code: Code, count: Whole) -> Iterator[Whole]:
    return code.loop(0, count * FLOAT, VECTOR)


def clamp(code: Code, x: Array, y: Array, count: Whole, low: Vector, high: Vector) -> None:
    for at in _each(code, count):
        code.store(y + at, (x + at).vector().clamp(low, high))


def add(
    code: Code, x: Array, y: Array, count: Whole, low: Vector, high: Vector, other: Array
) -> None:
    for at in _each(code, count):
        code.store(y + at, ((x + at).vector() + (other + at).vector()).clamp(low, high))


def between(
    code: Code, x: Array, y: Array, count: Whole, low: Vector, high: Vector, test: Array
) -> None:
    """x where `test` lies strictly between `low` and `high`, and zero elsewhere."""
    for at in _each(code, count):
        tested = code.let((test + at).vector())
        code.store(y + at, (x + at).vector() & tested.do("gt", low) & tested.do("lt", high))


def hard_swish(code: Code, x: Array, y: Array, count: Whole) -> None:
    sixth, half, zero, one = (code.let(Vector.constant(value)) for value in (1 / 6, 0.5, 0, 1))
    for at in _each(code, count):
        value = code.let((x + at).vector())
        code.store(y + at, value * (value * sixth + half).clamp(zero, one))


def silu(code: Code, x: Array, y: Array, count: Whole) -> None:
    """x / (1 + exp(-x)). A power of two is a whole power, which is set as bits, times the rest."""
    for at in _each(code, count):
        value = code.let((x + at).vector())
        power = code.let((value * -math.log2(math.e)).clamp(-60, 128))
        shifted = code.let(power + (1.5 * 2**23 + 127))  # rounds, and leaves the exponent's bits
        rest = code.let(power - (shifted - (1.5 * 2**23 + 127)))
        series = Vector.constant(math.log(2) ** 6 / 720)
        for n in range(5, -1, -1):
            series = series * rest + math.log(2) ** n / math.factorial(n)
        whole = Vector(f"(i32x4.shl {shifted} (i32.const 23))")
        code.store(y + at, value.do("div", whole * series + 1))


def look_up(code: Code, x: Array, y: Array, count: Whole, table: Array) -> None:
    """y[i] = table[x[i]], for bytes x."""
    for at in code.loop(x, x + count, 4):
        for i in range(4):
            code.store(y + i * FLOAT, (table + at.byte(i) * FLOAT).whole())
        code.set(y, y + VECTOR)


ROUTINES = clamp, add, between, hard_swish, silu, look_up
