"""Which test pictures a site publishes."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from signlab.cache import cached_json
from signlab.datasets.dataset import Split
from signlab.evaluation.held_out import picture_ids
from signlab.evaluation.results import Result
from signlab_engine.arrays import Array, Tree
from signlab_engine.lab.scene import describe
from signlab_engine.pictures.preprocess import grayscale

SAMPLES = 8  # a class
SAMPLE_BYTES = 150_000_000  # of pixels; past it, each class has fewer
MISTAKE_BYTES = 12_000_000  # of pixels; past it, each cell of a matrix shows fewer pictures


@dataclass(frozen=True)
class Gallery:
    test: Split
    results: list[Result]
    ids: list[str]  # of every test picture
    samples: list[list[int]]  # for each class, the test pictures that the picker offers
    mistakes: list[list[int]]  # for each class, further pictures that some model gets wrong
    icons: list[int | None]  # for each class, a typical picture

    @property
    def published(self) -> list[int]:
        listed = {index for group in self.samples + self.mistakes for index in group}
        return sorted(listed | {index for index in self.icons if index is not None})

    def answers(self, index: int) -> Tree:
        truth = int(self.test.labels[index])
        return {r.name: describe(r.model, r.prediction, index, truth) for r in self.results}

    def example(self, result: Result, truth: int, answer: int) -> int | None:
        """The published picture on which a model makes this mistake most firmly."""
        class_ids, scores, _ = result.prediction
        shown = [i for i in self.samples[truth] + self.mistakes[truth] if class_ids[i] == answer]
        return max(shown, key=lambda i: _lead(scores[i]), default=None)

    def is_right(self, index: int) -> list[bool]:
        """For each model, whether it names this picture's class."""
        return [
            bool(r.prediction.class_ids[index] == self.test.labels[index]) for r in self.results
        ]

    def opening(self, class_id: int | None) -> int:
        """The picture that a visit starts with: one that the first model gets right, and if
        possible the others too. Of this class, if one is given."""
        wanted = [] if class_id is None else self.samples[class_id]
        offered = wanted or [index for group in self.samples for index in group]
        right = [index for index in offered if self.is_right(index)[0]]
        if not right:
            return offered[0]
        same_class = [i for i in right if self.test.labels[i] == self.test.labels[right[0]]]
        if any(index is not None for index in self.icons):  # in a photo, detail may be mere clutter
            same_class.sort(key=lambda index: -_lead(self.results[0].prediction.scores[index]))
        return max(same_class, key=lambda index: sum(self.is_right(index)))


def choose_pictures(test: Split, results: list[Result], classes: int, icons: bool) -> Gallery:
    """Samples depend on the data alone and not on any model, so links to them last."""
    ids = cached_json("picture-ids", test.fingerprint, lambda: picture_ids(test.images))
    labels = test.labels.tolist()
    distinct = sorted({key: i for i, key in enumerate(zip(ids, labels, strict=True))}.items())
    members: list[list[int]] = [[] for _ in range(classes)]
    for (_, label), index in distinct:
        members[label].append(index)
    # The data's own test split comes first among the pictures, and is the same for any model.
    offered = [
        [i for i in own if i < results[0].held_out.from_test_split] or own for own in members
    ]
    affordable = SAMPLE_BYTES // (test.images[0].size * sum(map(bool, offered)))
    count = min(max(affordable, 1), SAMPLES)
    samples = [_clearest_first(test, group[:count], group[: 3 * count]) for group in offered]

    place_in_cell: dict[int, int] = {}  # how early a picture comes among its kind of mistake
    for result in results:
        answers, seen = result.prediction.class_ids, Counter[tuple[int, int]]()
        wrong = (answers != test.labels) & np.isin(test.labels, result.model.outputs)
        for (_, label), index in distinct:
            if wrong[index]:
                place = seen[label, answers[index]]
                seen[label, answers[index]] += 1
                place_in_cell[index] = min(place, place_in_cell.get(index, place))
    room = MISTAKE_BYTES // test.images[0].size
    kept = set(sorted(place_in_cell, key=place_in_cell.__getitem__)[:room])
    mistakes = [
        [index for index in group if index in kept and index not in chosen]
        for group, chosen in zip(members, samples, strict=True)
    ]
    typical = [most_typical(results, *each) if icons else None for each in enumerate(members)]
    return Gallery(test, results, ids, samples, mistakes, typical)


def most_typical(results: list[Result], label: int, members: list[int]) -> int | None:
    """A picture to stand for its class, unless no model reads any of them as that class.

    A mislabelled picture is one that the models read as something else, so only those that most
    of them get right are considered. Of the half that the best model is surest of, the choice is
    the one whose scores are nearest to their median.
    """
    votes = sum(result.prediction.class_ids[members] == label for result in results)
    if not np.any(votes):
        return None
    agreed = np.array(members)[votes == np.max(votes)]
    voters = [r for r in results if (r.prediction.class_ids[agreed] == label).any()]
    judge = max(voters, key=lambda result: result.measured["accuracy"])
    agreed = agreed[judge.prediction.class_ids[agreed] == label]
    scores = judge.prediction.scores[agreed]
    lead = np.array([_lead(row) for row in scores])
    surest = np.flatnonzero(lead >= np.median(lead))
    distance = np.abs(scores[surest] - np.median(scores[surest], axis=0)).sum(axis=1)
    return int(agreed[surest[distance.argmin()]])


def _lead(scores: Array) -> float:
    """How far the best score is ahead of the next."""
    return float(np.diff(np.sort(scores)[-2:]).sum())


def _clearest_first(test: Split, drawn: list[int], candidates: list[int]) -> list[int]:
    """The candidate with the most detail in its middle, then those drawn by chance."""
    if not drawn:
        return []
    quarter = test.images.shape[1] // 4
    middle = grayscale(test.images[candidates, quarter:-quarter, quarter:-quarter]).astype(int)
    clearest = candidates[np.abs(np.diff(middle, axis=2)).sum(axis=(1, 2, 3)).argmax()]
    return [clearest, *(index for index in drawn if index != clearest)][: len(drawn)]
