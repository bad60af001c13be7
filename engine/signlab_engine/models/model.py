"""What every model is to its callers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Pictures
from ..errors import SignlabError
from ..pictures.preprocess import Fit, fit_picture
from .spec import ModelSpec

RUNNER_UP = 0.3


class Prediction(NamedTuple):
    class_ids: Array  # (N,) the answer for each picture
    scores: Array  # (N, outputs), in the order of `Model.outputs`
    confidences: Array | None  # the same shape, summing to 1; None if the scores are only scores


class Model:
    """A classifier of square pictures. Subclasses fill in `scores` and `stages`."""

    weights: int  # how many numbers were learnt
    multiply_adds: int  # for one picture, counted the textbook way
    batch = 64  # pictures that `predict` hands to `scores` at a time

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self.size: int = spec["size"]
        self.fit = Fit(self.size, spec.get("resize", "bilinear"), spec.get("crop"))
        self.classes: list[str] = spec["classes"]  # of the data set that it was trained on
        self.outputs: Array = np.array(spec["outputs"], np.intp)  # the class ids it can answer
        self.temperature: float | None = spec["temperature"]
        self.known_from: float | None = spec.get("known_from")  # a threshold on `familiarity`

    def scores(self, pictures: Pictures) -> Array:
        """(N, size, size, 3) to (N, outputs)."""
        raise NotImplementedError

    def stages(self, picture: Pictures) -> list[tuple[str, Array]]:
        """What the model sees: each preparing step's name and its result, as a uint8 picture."""
        raise NotImplementedError

    def fit_size(self, pictures: Pictures | Sequence[Pictures]) -> Pictures:
        """A batch, or a list of pictures of any sizes, as a batch of this model's size.

        A picture of just that size counts as fitted already, and is not cropped again.
        """
        for picture in pictures[:1] if isinstance(pictures, np.ndarray) else pictures:
            if getattr(picture, "dtype", None) != np.uint8 or picture.shape[2:] != (3,):
                raise SignlabError("expected a sequence of uint8 arrays of shape (H, W, 3)")
            if not picture.size:
                raise SignlabError(f"a picture of shape {picture.shape} has no pixels")
        if isinstance(pictures, np.ndarray):
            return self._fitted(pictures)
        return np.stack([self._fitted(picture) for picture in pictures])

    def _fitted(self, pictures: Pictures) -> Pictures:
        ready = pictures.shape[-3:-1] == (self.size, self.size)
        return pictures if ready else fit_picture(pictures, self.fit)

    def predict(self, pictures: Pictures | Sequence[Pictures]) -> Prediction:
        parts = [
            self.scores(self.fit_size(pictures[start : start + self.batch]))
            for start in range(0, len(pictures), self.batch)
        ]
        scores = np.concatenate(parts or [np.zeros((0, len(self.outputs)), np.float32)])
        confidences = softmax(scores / self.temperature) if self.temperature else None
        return Prediction(self.outputs[scores.argmax(axis=1)], scores, confidences)

    def knows(self, scores: Array) -> list[bool | None]:
        """For each row: False if the picture is probably of none of the classes.

        None if this model cannot tell.
        """
        if self.known_from is None:
            return [None] * len(scores)
        return (familiarity(scores) >= self.known_from).tolist()


def familiarity(scores: Array) -> Array:
    """(N,) how strongly each picture resembles any class. Softmax would throw this away.

    The runner-up counts a little, since a picture that is torn between two classes is still
    likely to be one of them.
    """
    best, others = scores.max(axis=1), scores.copy()
    if scores.shape[1] > 1:
        others[np.arange(len(scores)), scores.argmax(axis=1)] = -np.inf
    return best + RUNNER_UP * others.max(axis=1)


def softmax(scores: Array) -> Array:
    """Turn each row of scores into shares that sum to 1."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
