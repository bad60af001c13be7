"""What every data set looks like to its callers."""

import hashlib
from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

import numpy as np

from signlab_engine.arrays import Array, Pictures

Kind = Literal["gtsrb", "drawn", "custom"]
SplitName = Literal["train", "validation", "test"]

SPLITS: tuple[SplitName, ...] = ("train", "validation", "test")


class Split(NamedTuple):
    images: Pictures  # (N, size, size, 3), read-only
    labels: Array  # (N,) class ids
    groups: Array  # (N,) equal for frames, copies and near-copies of one picture
    names: tuple[str, ...]  # relative to the data set: no local path
    fingerprint: str  # a hash of the pixels and labels


class Originals(NamedTuple):
    images: list[Pictures]  # each (H, W, 3), as large as its file
    labels: Array
    groups: Array
    boxes: Array | None  # (N, 4) annotated x1, y1, x2, y2, where the data has them


class Dataset(ABC):
    """Labelled pictures in three splits. Pictures are decoded when first asked for."""

    kind: Kind
    title: str
    credit: str
    classes: tuple[str, ...]  # a name's index is its class id
    notes: tuple[str, ...] = ()  # what the user should know about the data
    presplit: bool = True  # the data brought its own test split

    def __init__(self, size: int) -> None:
        self.size = size
        self._splits: dict[str, Split] = {}

    def has(self, split: str) -> bool:
        return bool(self.counts(split).any())

    def counts(self, split: str) -> Array:
        """(classes,) pictures in each class."""
        return np.bincount(self._labels(split), minlength=len(self.classes))

    def split(self, split: str) -> Split:
        if split not in self._splits:
            self._splits[split] = self._load(split)
            self._splits[split].images.flags.writeable = False  # every caller shares them
        return self._splits[split]

    @abstractmethod
    def originals(self, *splits: str) -> Originals:
        """The pictures of one split or several, before resizing."""

    @abstractmethod
    def _labels(self, split: str) -> Array: ...

    @abstractmethod
    def _load(self, split: str) -> Split: ...


def fingerprint(images: Pictures, labels: Array) -> str:
    content = hashlib.sha256(images.reshape(-1).data)
    content.update(labels.astype("<i8").tobytes())
    return content.hexdigest()[:16]
