"""Sums of products: one routine for any input, and one for an input that is mostly zeros."""

from signlab_engine.routines import TILE_ROWS, TILE_WIDTH

from .assembler import FLOAT, VECTOR, Array, Code, Vector, Whole
from .windows import runs_of, stops

ENTRY = 2 * FLOAT  # bytes in the list of inputs: a value, and where its weights are


def product(
    code: Code,
    x: Array,
    y: Array,
    low: Vector,
    high: Vector,
    outputs: Whole,
    rows: Array,
    count: Whole,
    columns: Array,
    terms: Whole,
    weights: Array,
    term_step: Whole,
    output_step: Whole,
    bias: Array,
) -> None:
    """y[p, n] = bias[n] + the sum over k of x[rows[p] + columns[k]] * weights[k, n].

    A tile of sums stays in registers, so that each number that is loaded serves several of them.
    """
    line = code.let(outputs * FLOAT)
    for tile in code.loop(rows, rows + count * FLOAT, TILE_ROWS * FLOAT):
        starts = [code.let(x + tile.whole(p * FLOAT)) for p in range(TILE_ROWS)]
        for block in code.blocks(line, TILE_WIDTH * VECTOR):
            first = [code.let((bias + block).vector(i)) for i in range(TILE_WIDTH)]
            sums = [[code.let(part) for part in first] for _ in starts]
            at = code.let(weights + block * output_step)
            for entry in code.loop(columns, columns + terms * FLOAT, FLOAT):
                column = code.let(entry.whole())
                weight = [code.let(at.vector(i)) for i in range(TILE_WIDTH)]
                for start, row in zip(starts, sums, strict=True):
                    value = code.let((start + column).spread())
                    for part, factor in zip(row, weight, strict=True):
                        code.add_product(part, value, factor)
                code.set(at, at + term_step)
            for p, row in enumerate(sums):
                for i, part in enumerate(row):
                    code.store(y + block + line * p, part.clamp(low, high), i)
        code.set(y, y + line * TILE_ROWS)


def sparse(
    code: Code,
    x: Array,
    y: Array,
    low: Vector,
    high: Vector,
    outputs: Whole,
    runs: Array,
    count: Whole,
    each: Whole,
    pixels: Whole,
    channels: Whole,
    weights: Array,
    terms: Whole,
    bias: Array,
    scratch: Array,
    orders: Array,
    width: int,
) -> None:
    """y[stop] = bias + the sum of x[pixel, c] * weights[cell, c] wherever x is not zero."""
    size = width * VECTOR
    _list_inputs(code, x, pixels, channels, size, scratch, orders)
    line, per_pixel = code.let(outputs * FLOAT), code.let(channels * size)
    for block in code.blocks(line, size):
        target, own = code.let(y + block), code.let(weights + block * terms)
        for stop in stops(code, runs, count, each):
            sums = [code.let((bias + block).vector(i)) for i in range(width)]
            for first, end, cell in runs_of(code, stop, each):
                base = code.let(own + (cell - first) * per_pixel)
                listed = (scratch + first * FLOAT).whole(), (scratch + end * FLOAT).whole()
                for entry in code.loop(*listed, ENTRY):
                    value, at = code.let(entry.spread()), code.let(base + entry.whole(FLOAT))
                    for i, part in enumerate(sums):
                        code.add_product(part, value, at.vector(i))
            for i, part in enumerate(sums):
                code.store(target, part.clamp(low, high), i)
            code.set(target, target + line)


def _list_inputs(
    code: Code, x: Whole, pixels: Whole, channels: Whole, size: int, scratch: Whole, orders: Whole
) -> None:
    """List each input that is not zero with its index times `size`, four inputs at a time.

    `scratch` begins with where each pixel's entries start in the list, which follows. For each of
    the 16 patterns of zeros, `orders` has the shuffle that moves the other inputs to the front.
    """
    pixel, after = code.let(channels * FLOAT), code.let(scratch + pixels * FLOAT)
    end = code.let(after + FLOAT)
    places = code.let(Vector.wholes(0, size, 2 * size, 3 * size))

    def note(at: Whole, lanes: Whole | int) -> None:
        values = code.let(at.vector())
        pattern = code.let(Whole(values.do("ne", 0).do("i32x4.bitmask").text).do("and", lanes))
        order = code.let((orders + pattern * VECTOR).vector())
        kept, where = (code.let(part.do("i8x16.swizzle", order)) for part in (values, places))
        code.store(end, kept.pick(where, 0, 4, 1, 5))
        code.store(end, kept.pick(where, 2, 6, 3, 7), 1)
        code.set(end, end + pattern.do("popcnt") * ENTRY)

    odd = code.let(channels.do("and", 3))
    odd_lanes = code.let(Whole.constant(1).do("shl", odd) - 1)
    for start in code.loop(scratch, after, FLOAT):
        code.store(start, end)
        rest = code.let(x + pixel - odd * FLOAT)
        for at in code.loop(x, rest, VECTOR):
            note(at, 0b1111)
            code.set(places, places.do("i32x4.add", Vector.wholes(*[4 * size] * 4)))
        for at in code.loop(rest, x + pixel, VECTOR):
            note(at, odd_lanes)
            code.set(places, places.do("i32x4.add", (odd * size).repeated()))
        code.set(x, x + pixel)
    code.store(after, end)
