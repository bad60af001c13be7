"""Sums of products: one routine for any input, and one for an input that is mostly zeros."""

from signlab_engine.routines import TILE_ROWS, TILE_WIDTH

from .assembler import FLOAT, VECTOR, Array, Code, Vector, Whole
from .windows import RUN, runs_of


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
    columns: Whole,
    pairs: Array,
    places: Whole,
    channels: Whole,
    weights: Array,
    terms: Whole,
    bias: Array,
    scratch: Array,
    room: Whole,
    orders: Array,
    width: int,
) -> None:
    """y[stop] = bias + the sum of x[pixel, c] * weights[cell, c], without most of x's zeros.

    Stops go in twos, which share each weight. Neighbours are zero in mostly the same channels, so
    little is lost by listing every channel in which either is not.
    """
    size, part = width * VECTOR, code.let(room * FLOAT)
    _list_inputs(code, x, pairs, places, channels, size, scratch, part, orders)
    line, per_place = code.let(outputs * FLOAT), code.let(channels * size)
    in_a_row = code.let((columns + 1).do("shr_u", 1) * each * RUN)
    for block in code.blocks(line, size):
        row_start, own = code.let(y + block), code.let(weights + block * terms)
        for row in code.loop(runs, runs + count * each * RUN, in_a_row):
            target = code.let(row_start)
            for stop in code.loop(row, row + in_a_row, code.let(each * RUN)):
                biases = [code.let((bias + block).vector(i)) for i in range(width)]
                sums = [[code.let(start) for start in biases] for _ in range(2)]
                for first, end, cell in runs_of(code, stop, each):
                    base = code.let(own + (cell - first) * per_place)
                    listed = (scratch + first * FLOAT).whole(), (scratch + end * FLOAT).whole()
                    for entry in code.loop(*listed, FLOAT):
                        values = code.let(entry.spread()), code.let((entry + part).spread())
                        at = code.let(base + (entry + part * 2).whole())
                        for i in range(width):
                            weight = code.let(at.vector(i))
                            for value, own_sums in zip(values, sums, strict=True):
                                code.add_product(own_sums[i], value, weight)
                for own_sums in sums:
                    for i, total in enumerate(own_sums):
                        code.store(target, total.clamp(low, high), i)
                    code.set(target, target + line)
            code.set(row_start, row_start + line * columns)


def _list_inputs(
    code: Code,
    x: Whole,
    pairs: Whole,
    places: Whole,
    channels: Whole,
    size: int,
    scratch: Whole,
    part: Whole,
    orders: Whole,
) -> None:
    """For each pair of pixels, list the channels in which either is not zero, four at a time.

    `scratch` begins with where each pair's entries start. Three lists follow, `part` bytes apart:
    the one pixel's values, the other's, and each entry's index times `size`. For each of the 16
    patterns of zeros, `orders` has the shuffle that moves the other lanes to the front.
    """
    pixel, after = code.let(channels * FLOAT), code.let(scratch + places * FLOAT)
    end = code.let(after + FLOAT)
    indexes = code.let(Vector.wholes(0, size, 2 * size, 3 * size))
    odd = code.let(channels.do("and", 3))
    odd_lanes, whole = code.let(Whole.constant(1).do("shl", odd) - 1), code.let(pixel - odd * FLOAT)
    spans = (Whole.of(0), whole, Whole.of(0b1111), Whole.of(4)), (whole, pixel, odd_lanes, odd)
    for start in code.loop(scratch, after, FLOAT):
        code.store(start, end)
        # A pixel in the padding has the offset -1. It reads x's first pixel, and masks it out.
        offsets = [code.let(pairs.whole(i * FLOAT)) for i in range(2)]
        outside = [code.let(offset.do("shr_s", 31)) for offset in offsets]
        sources = [code.let(x + a - b) for a, b in zip(offsets, outside, strict=True)]
        masks = [code.let(each.repeated()) for each in outside]
        for begin, stop, lanes, step in spans:
            for at in code.loop(begin, stop, VECTOR):
                values = [
                    code.let((source + at).vector().do("v128.andnot", mask))
                    for source, mask in zip(sources, masks, strict=True)
                ]
                either = values[0].do("v128.or", values[1]).do("ne", 0).do("i32x4.bitmask")
                pattern = code.let(Whole(either.text).do("and", lanes))
                order = code.let((orders + pattern * VECTOR).vector())
                for n, vector in enumerate([*values, indexes]):
                    code.store(end + part * n, vector.do("i8x16.swizzle", order))
                code.set(end, end + pattern.do("popcnt") * FLOAT)
                code.set(indexes, indexes.do("i32x4.add", (step * size).repeated()))
        code.set(pairs, pairs + 2 * FLOAT)
    code.store(after, end)
