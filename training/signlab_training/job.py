"""What every recipe takes and gives."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class TrainingData(NamedTuple):
    classes: tuple[str, ...]
    images: NDArray[np.uint8]  # (N, size, size, 3)
    labels: NDArray[np.integer[Any]]  # (N,) indices into classes
    groups: NDArray[Any]  # (N,) equal for pictures of one physical thing
    validation_images: NDArray[np.uint8]
    validation_labels: NDArray[np.integer[Any]]


class Trained(NamedTuple):
    model: bytes  # the content of NAME.signlab
    card: dict[str, Any]
