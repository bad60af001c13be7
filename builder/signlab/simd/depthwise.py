"""A weighted sum of each channel by itself, under a sliding window.

The window is cut into strips of cells that lie side by side. Neighbouring stops meet mostly the
same pixels under a strip, so each pixel is loaded once for a whole tile of stops.
"""

from .assembler import FLOAT, VECTOR, Array, Code, Vector, Whole

STRIP = 2 * FLOAT  # bytes: where its line of x starts, and where in the line its first stop reads
STOPS = 7  # in a tile; their sums and a strip's weights fit the registers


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
    pixel = code.let(channels * FLOAT)
    line, y_line, step = (code.let(pixel * count) for count in (width, columns, apart))
    for row in code.loop(strips, strips + rows * each * STRIP, code.let(each * STRIP)):
        for tile in code.loop(0, y_line, pixel * STOPS):
            for block in code.blocks(pixel, VECTOR):
                sums = [code.let((bias + block).vector()) for _ in range(STOPS)]
                weight, moved = code.let(weights + block), code.let(tile * apart * stride + block)
                for strip in code.loop(row, row + each * STRIP, STRIP):
                    start, at = code.let(x + strip.whole()), code.let(strip.whole(FLOAT) + moved)
                    factors = [code.let((weight + pixel * cell).vector()) for cell in range(cells)]
                    code.set(weight, weight + pixel * cells)
                    for place in range((STOPS - 1) * stride + cells):
                        with code.if_below(at, line):
                            value = code.let((start + at).vector())
                            for stop, total in enumerate(sums):
                                if 0 <= (cell := place - stop * stride) < cells:
                                    code.add_product(total, value, factors[cell])
                        code.set(at, at + step)
                target = code.let(tile + block)
                for total in sums:
                    with code.if_below(target, y_line):
                        code.store(y + target, total.clamp(low, high))
                    code.set(target, target + pixel)
        code.set(y, y + y_line)
