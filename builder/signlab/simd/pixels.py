"""Routines for pictures of bytes. A vector holds one pixel, as whole numbers."""

from signlab_engine.routines import WEIGHT_BITS

from .assembler import FLOAT, Array, Code, Vector, Whole

PIXEL = 3  # bytes
LINES = 6  # that share each weight


def _pixel(address: Whole) -> Vector:
    """Three colours, and whatever byte follows them."""
    four = Vector(f"(v128.load32_zero {address})")
    return four.do("i16x8.extend_low_i8x16_u").do("i32x4.extend_low_i16x8_u")


def _store_pixel(code: Code, address: Whole, colours: Vector, shift: int) -> None:
    """Divided by 2**shift, and kept between 0 and 255."""
    whole = code.let(Vector(f"(i32x4.shr_s {colours} {Whole.constant(shift)})"))
    short = code.let(whole.do("i16x8.narrow_i32x4_s", whole))
    four = code.let(short.do("i8x16.narrow_i16x8_u", short))
    code.lines.append(f"(v128.store16_lane 0 {address} {four})")
    code.lines.append(f"(v128.store8_lane offset=2 2 {address} {four})")


def weigh(
    code: Code,
    x: Array,
    y: Array,
    count: Whole,
    length: Whole,
    firsts: Array,
    size: Whole,
    weights: Array,
    taps: Whole,
) -> None:
    """y[i, line] = the sum over k of x[line, firsts[i] + k] * weights[i, k], rounded."""
    half = code.let(Vector.wholes(*[2 ** (WEIGHT_BITS - 1)] * 4))
    line, last = code.let(length * PIXEL), code.let(count - 1)
    for tile in code.loop(0, count, LINES):
        lines = [code.let((tile + n).at_most(last)) for n in range(LINES)]  # the last may repeat
        starts = [code.let(x + each * line) for each in lines]
        weight, target = code.let(weights), code.let(y)
        for first in code.loop(firsts, firsts + size * FLOAT, FLOAT):
            sums, begin = [code.let(half) for _ in lines], code.let(first.whole() * PIXEL)
            for at in code.loop(begin, begin + taps * PIXEL, PIXEL):
                factor = code.let(weight.spread())
                for start, total in zip(starts, sums, strict=True):
                    code.set(
                        total, total.do("i32x4.add", _pixel(start + at).do("i32x4.mul", factor))
                    )
                code.set(weight, weight + FLOAT)
            for each, total in zip(lines, sums, strict=True):
                _store_pixel(code, code.let(target + each * PIXEL), total, WEIGHT_BITS)
            code.set(target, target + count * PIXEL)


def halve(
    code: Code, x: Array, y: Array, rows: Whole, columns: Whole, line: Whole, pixel: Whole
) -> None:
    """y[row, column] = the mean of two by two pixels of x, rounded."""
    two = code.let(Vector.wholes(2, 2, 2, 2))
    for upper in code.loop(x, x + rows * line * 2, line * 2):
        for at in code.loop(upper, upper + columns * pixel * 2, pixel * 2):
            total = two
            for address in (at, at + pixel, at + line, at + line + pixel):
                total = total.do("i32x4.add", _pixel(address))
            _store_pixel(code, y, total, 2)
            code.set(y, y + PIXEL)
