"""Every routine, by the name that the engine calls it."""

from collections.abc import Callable
from functools import partial

from signlab_engine.routines import PAIR_WIDTHS, STRIPS, WIDTHS

from . import elementwise, pixels, products, windows
from .assembler import assemble
from .depthwise import depthwise

_SINGLES = (products.product, windows.to_largest, pixels.weigh, pixels.halve, *elementwise.ROUTINES)
ROUTINES: dict[str, Callable[..., None]] = {
    **{each.__name__: each for each in _SINGLES},
    **{
        f"{each.__name__}{width}": partial(each, width=width)
        for each in (windows.largest, windows.total)
        for width in WIDTHS
    },
    **{f"sparse{width}": partial(products.sparse, width=width) for width in PAIR_WIDTHS},
    **{
        f"depthwise{cells}by{stride}": partial(depthwise, cells=cells, stride=stride)
        for cells, stride in STRIPS
    },
}


def build_routines() -> list[bytes]:
    """Two modules with the same routines. A browser takes the first that it understands.

    The first uses relaxed SIMD's fused multiply-add, which is a quarter faster. Both import
    Pyodide's memory, so that they work on NumPy's arrays where they lie.
    """
    return [assemble(ROUTINES, fused) for fused in (True, False)]
