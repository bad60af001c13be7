"""A weighted sum of each channel by itself, under a sliding window.

The window is cut into strips of cells that lie side by side. Neighbouring stops meet mostly the
same pixels under a strip, so each pixel is loaded once for a whole tile of stops.
"""

from .assembler import FLOAT, VECTOR, Array, Code, Vector, Whole

STRIP = 2 * FLOAT  # bytes: where its line of x starts, and where in the line its first stop reads


def depthwise(
    code: Code,
    x: Array,
    y: Array,
    low: Vector,
    high: Vector,
    weights: Array,
    bias: Array,
    strips: Array,
    rows: Whole,
    each: Whole,
    columns: Whole,
    channels: Whole,
    width: Whole,
    apart: Whole,
    cells: int,
    stride: int,
) -> None:
    """y[row, column] = bias + the sum of x[pixel] * weights[cell] over the row's strips.

    Each strip has `cells` cells and moves by `stride` of the pixels that it reads, which are
    `apart` from each other. Pixels outside a line of x are padding, and are passed over.
    """
    stops, vectors = (4, 2) if cells <= 3 else (7, 1)  # a tile's sums and weights fit the registers
    pixel = code.let(channels * FLOAT)
    line, y_line, step = (code.let(pixel * count) for count in (width, columns, apart))
    for row in code.loop(strips, strips + rows * each * STRIP, code.let(each * STRIP)):
        for tile in code.loop(0, y_line, pixel * stops):
            for block in code.blocks(pixel, vectors * VECTOR):
                first = [code.let((bias + block).vector(i)) for i in range(vectors)]
                sums = [[code.let(part) for part in first] for _ in range(stops)]
                weight, moved = code.let(weights + block), code.let(tile * apart * stride + block)
                for strip in code.loop(row, row + each * STRIP, STRIP):
                    start, at = code.let(x + strip.whole()), code.let(strip.whole(FLOAT) + moved)
                    factors = []
                    for _ in range(cells):
                        factors.append([code.let(weight.vector(i)) for i in range(vectors)])
                        code.set(weight, weight + pixel)
                    for place in range((stops - 1) * stride + cells):
                        with code.if_below(at, line):
                            _add_pixel(code, start + at, sums, factors, place, stride)
                        code.set(at, at + step)
                target = code.let(tile + block)
                for stop in sums:
                    with code.if_below(target, y_line):
                        for i, part in enumerate(stop):
                            code.store(y + target, part.clamp(low, high), i)
                    code.set(target, target + pixel)
        code.set(y, y + y_line)


def _add_pixel(
    code: Code,
    address: Whole,
    sums: list[list[Vector]],
    factors: list[list[Vector]],
    place: int,
    stride: int,
) -> None:
    """Add the pixel at this place of a tile to the sums of all the stops that meet it."""
    for i in range(len(sums[0])):
        value = code.let(address.vector(i))
        for stop, parts in enumerate(sums):
            if 0 <= (cell := place - stop * stride) < len(factors):
                code.add_product(parts[i], value, factors[cell][i])
