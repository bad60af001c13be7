"""Names for the kinds of array that the engine passes around."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Pictures = Array  # uint8 RGB: one picture (H, W, 3), or a batch (N, H, W, 3)
Tree = Any  # JSON values, with arrays allowed as leaves
