"""Data sets whose pictures are files: GTSRB and the user's own."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import cast

import numpy as np

from signlab.cache import cached, digest
from signlab.datasets import gtsrb
from signlab.datasets.catalog import Catalog
from signlab.datasets.dataset import SPLITS, Dataset, Originals, Split, fingerprint
from signlab.datasets.lazy import Deferred
from signlab.datasets.pixels import PixelStore
from signlab.datasets.planning import COMPARED_AT, plan_splits
from signlab.datasets.tree import FileTree
from signlab.datasets.words import TEST, VALIDATION
from signlab_engine.arrays import Array, Pictures
from signlab_engine.errors import SignlabError
from signlab_engine.packing import pack, unpack
from signlab_engine.pictures.preprocess import Fit

# From names and labels to pictures and their fingerprint.
Reader = Callable[[Sequence[str], Array, Fit], tuple[Pictures, str]]


class StoredDataset(Dataset):
    def __init__(self, tree: FileTree, catalog: Catalog, fit: Fit, seed: int) -> None:
        super().__init__(fit)
        self._tree, self._catalog, self._pixels = tree, catalog, PixelStore(tree, catalog)
        self.kind, self.classes = catalog.kind, tuple(catalog.classes)
        self.class_names = catalog.class_names
        self.presplit = TEST in catalog.splits or VALIDATION in catalog.splits
        if self.is_benchmark:
            self.title, self.credit = gtsrb.TITLE, gtsrb.CREDIT
            self._assigned, self._groups = catalog.splits, catalog.groups
            return
        self.title, self.credit = tree.title, ""
        key = [self._pixels.key(catalog.names, COMPARED_AT), seed]
        key += [tree.stamp(), tree.path.name]
        plan = cached("splits", key, lambda: self._plan(seed))
        assigned, groups, notes, learning_notes = json.loads(plan)
        self._assigned, self._groups = np.array(assigned), np.array(groups, np.int64)
        self.notes, self.learning_notes = (*catalog.notes, *notes), tuple(learning_notes)

    def original(self, name: str, longest: int | None = None) -> Pictures:
        if longest is None:
            return np.asarray(self._pixels.open(name))

        def shrink() -> bytes:
            return pack(np.asarray(self._pixels.open(name, longest)))

        picture: Pictures = unpack(cached("shrunk", self._pixels.key([name], Fit(longest)), shrink))
        return picture

    def pictures(self, names: Sequence[str], labels: Array, fit: Fit) -> tuple[Pictures, str]:
        images = self._pixels.pictures(np.array([self._row[name] for name in names], int), fit)
        return images, self._fingerprint(names, labels, fit, images)

    def _fingerprint(self, names: Sequence[str], labels: Array, fit: Fit, images: Pictures) -> str:
        key = [*self._pixels.key(names, fit), digest(labels.astype("<i8").tobytes())]
        return cached("fingerprints", key, lambda: fingerprint(images, labels).encode()).decode()

    def unread(self, split: str) -> Split:
        def later(names: Sequence[str], labels: Array, fit: Fit) -> tuple[Pictures, str]:
            images = cast(
                Pictures, Deferred(lambda: self.split(split).images, len(names), fit.size)
            )
            return images, self._fingerprint(names, labels, fit, images)

        return self._split(split, later)

    def originals(self, *splits: str) -> Originals:
        rows = np.sort(np.concatenate([self._rows(split) for split in splits]))
        catalog = self._catalog
        return Originals(
            [self.original(catalog.names[row]) for row in rows],
            catalog.labels[rows],
            self._groups[rows],
            catalog.boxes[rows] if len(catalog.boxes) else None,
        )

    def columns(self, names: Sequence[str]) -> dict[str, list[str]]:
        return {
            header: [cells[self._row[name]] for name in names]
            for header, cells in self._catalog.columns.items()
        }

    def missing(self, split: str) -> SignlabError:
        """The error for a split that has no pictures."""
        if self.is_benchmark:
            archive = f"GTSRB_Final_{'Test' if split == 'test' else 'Training'}_Images.zip"
            fix = f"Add {archive}, or run with --download and without --data"
        elif self.has("train"):
            fix = "Give each class at least three different pictures"
        else:
            fix = "Add a train folder, or rows whose split is train"
        return SignlabError(f"{self._tree.path} has no {split} pictures. {fix}.")

    def _labels(self, split: str) -> Array:
        return self._catalog.labels[self._assigned == SPLITS.index(split)]

    def _rows(self, split: str) -> Array:
        """A split that the data failed to bring is an error. Ours are empty if it is tiny."""
        rows = np.flatnonzero(self._assigned == SPLITS.index(split))
        if not len(rows) and (self.presplit or self.is_benchmark):
            raise self.missing(split)
        return rows

    def _load(self, split: str) -> Split:
        return self._split(split, self.pictures)

    def _split(self, split: str, read: Reader) -> Split:
        rows = self._rows(split)
        labels = self._catalog.labels[rows]
        names = tuple(self._catalog.names[row] for row in rows.tolist())
        images, hashed = read(names, labels, self.fit)
        return Split(images, labels, self._groups[rows], names, hashed, self.fit, self)

    def _plan(self, seed: int) -> bytes:
        everything = np.arange(len(self._catalog.names))
        batches = self._pixels.batches(everything, COMPARED_AT, also=self.fit)
        return plan_splits(self._catalog, batches, seed)

    @cached_property
    def _row(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self._catalog.names)}
