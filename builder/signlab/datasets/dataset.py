"""What every data set looks like to its callers."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

SplitName = Literal["train", "validation", "test"]


class Split(NamedTuple):
    images: NDArray[np.uint8]  # (N, size, size, 3)
    labels: NDArray[np.int64]  # (N,) class ids
    groups: NDArray[np.int64]  # (N,) equal for pictures of one physical object
    names: tuple[str, ...]
    fingerprint: str
