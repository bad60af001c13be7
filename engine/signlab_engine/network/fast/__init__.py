"""Quicker ways to the same numbers as the plain layers.

`stand_ins.py` puts a stand-in in each layer's place. The arithmetic is done by `browser.py` where
the page has supplied its WebAssembly routines, and by `desk.py`, with NumPy's BLAS, elsewhere.
`depthwise.py` serves both.
"""

from collections.abc import Callable

from ...arrays import Array

# A layer's own arithmetic: (low, high, *inputs) to its result, kept between low and high.
Method = Callable[..., Array]
