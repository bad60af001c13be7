"""Pools: routines that sum up each channel under a sliding window.

They are told where the window stops by a table of runs: see `signlab_engine.network.fast.tiles`.
"""

from collections.abc import Callable, Iterator

from .assembler import FLOAT, VECTOR, Array, Code, Vector, Whole

RUN = 3 * FLOAT  # bytes: the first pixel, the pixel after the last, and the first one's cell


def runs_of(code: Code, stop: Whole, each: Whole) -> Iterator[tuple[Whole, Whole, Whole]]:
    for run in code.loop(stop, stop + each * RUN, RUN):
        yield run.whole(), run.whole(FLOAT), run.whole(2 * FLOAT)


def _tiles(
    code: Code, y: Whole, pixel: Whole, runs: Whole, count: Whole, each: Whole, width: int
) -> Iterator[tuple[Whole, Whole]]:
    """Each stop, and each block of channels in it. `y` moves on with the stops."""
    for stop in code.loop(runs, runs + count * each * RUN, code.let(each * RUN)):
        for block in code.blocks(pixel, width * VECTOR):
            yield stop, block
        code.set(y, y + pixel)


def _pool(name: str, instruction: str, start: float) -> Callable[..., None]:
    def pool(
        code: Code,
        x: Array,
        y: Array,
        low: Vector,
        high: Vector,
        channels: Whole,
        runs: Array,
        count: Whole,
        each: Whole,
        width: int,
    ) -> None:
        pixel = code.let(channels * FLOAT)
        for stop, block in _tiles(code, y, pixel, runs, count, each, width):
            results = [code.let(Vector.constant(start)) for _ in range(width)]
            for first, end, _ in runs_of(code, stop, each):
                for at in code.loop(x + block + first * pixel, x + block + end * pixel, pixel):
                    for i, result in enumerate(results):
                        code.set(result, result.do(instruction, at.vector(i)))
            for i, result in enumerate(results):
                code.store(y + block, result.clamp(low, high), i)

    pool.__name__ = name
    return pool


largest = _pool("largest", "max", float("-inf"))
total = _pool("total", "add", 0)


def to_largest(
    code: Code,
    x: Array,
    y: Array,
    gradient: Array,
    result: Array,
    channels: Whole,
    runs: Array,
    count: Whole,
    each: Whole,
) -> None:
    """Add each stop's gradient to `result`, at the first pixel of its window where x equals y."""
    pixel = code.let(channels * FLOAT)
    gap = code.let(gradient - y)
    for stop, block in _tiles(code, y, pixel, runs, count, each, 1):
        real = (pixel - block).repeated().do("i32x4.gt_s", Vector.wholes(0, 4, 8, 12))
        best = code.let((y + block).vector())
        left = code.let((y + gap + block).vector() & real)
        for first, end, _ in runs_of(code, stop, each):
            for at in code.loop(block + first * pixel, block + end * pixel, pixel):
                won = code.let((x + at).vector().do("eq", best))
                code.store(result + at, (result + at).vector() + (left & won))
                code.set(left, left.do("v128.andnot", won))
