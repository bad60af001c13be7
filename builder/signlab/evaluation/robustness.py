"""Accuracy against the strength of each distortion, over the test pictures."""

import math
from typing import Any

import numpy as np

from signlab.cache import cached_json
from signlab.datasets.dataset import Split
from signlab.evaluation.measures import CHUNK_PIXELS, map_chunks, seconds_a_picture
from signlab.models.stored import StoredModel
from signlab_engine import chance
from signlab_engine.arrays import Array, Pictures
from signlab_engine.models.model import Model
from signlab_engine.pictures.distort import CONTROLS, SIDE, Damage, distort

# Every curve has the points that its control names. A quick model gets these too: they lie where
# curves bend, and a straight line would mislead. The page shows the curves in this order.
BETWEEN: dict[str, list[float]] = {
    "rotate": [15, 20, 30, 35, 40, 50, 55, 60, 70],
    "darken": [],
    "blur": [0.5, 2.5],
    "sticker": [2, 6, 10],
    "noise": [6, 20, 45],
    "shift_x": [1, 2, 4, 5, 7.5],
    "zoom": [-40, -32, -12, 20, 60],
}
STRENGTHS = {
    name: [*CONTROLS[name].curve] for name in [*BETWEEN, *CONTROLS] if CONTROLS[name].curve
}
# Our pages quote these in words, so a quick model is measured there on every test picture.
QUOTED: dict[str, list[float]] = {
    "rotate": [10, 25, 45, 90],
    "darken": [85],
    "blur": [1.5],
    "sticker": [8],
    "noise": [12],
    "shift_x": [3],
}

QUICK = 0.0015  # seconds a picture, at most
MOST_PICTURES = 1600  # at a quick model's other points: within 2.5 percentage points of them all
SECONDS, FEWEST_PICTURES = 20, 20  # for all the curves of a slower model, and at each point
CHECK_PICTURES = 8

# distortion -> "strengths", and at each the "accuracy", the "pictures" counted and the "checks"
Curves = dict[str, dict[str, list[Any]]]


def damaged(pictures: Pictures, control: str, strength: float, seed: int) -> Pictures:
    """Stickers land at random over the middle; turns and shifts go each way in turn."""
    result = np.empty_like(pictures)
    for half in range(min(2, len(pictures))):
        part = pictures[half::2]
        x, y = SIDE / 2 - 6 + np.floor(13 * chance.uniform(seed + half, (2, len(part))))
        both_ways = CONTROLS[control].low == -CONTROLS[control].high
        signed = -strength if half and both_ways else strength
        settings: dict[str, Any] = {"sticker_x": x, "sticker_y": y, control: signed}
        result[half::2] = distort(part, Damage(**settings), seed + half)
    return result


def curves(stored: StoredModel, test: Split, most: int | None = None) -> Curves:
    """A model's curves on pictures in its own fit. `most` sets the pictures at each point.

    A point in the model's card is kept if it is for these very pictures, and if today's code gives
    the same scores for a few of them. Any other point is measured.
    """
    entry = stored.card.get("robustness", {})
    recorded = entry["curves"] if entry.get("data") == test.fingerprint else {}
    key = [stored.digest, test.fingerprint, most, recorded]
    return cached_json("curves", key, lambda: _curves(stored, test, most, recorded))


def plan(model: Model, total: int, most: int | None = None) -> list[tuple[str, float, int]]:
    """Each point's distortion and strength, and how many of the test pictures it takes."""
    quick = seconds_a_picture(model) <= QUICK
    points = [
        (control, strength)
        for control, strengths in STRENGTHS.items()
        for strength in sorted(strengths + BETWEEN.get(control, []) * (quick or bool(most)))
    ]
    affordable = int(SECONDS / seconds_a_picture(model) / len(points))
    usual = most or (MOST_PICTURES if quick else max(affordable, FEWEST_PICTURES))

    def pictures(control: str, strength: float) -> int:
        quoted = not strength or strength in QUOTED.get(control, [])
        return total if quick and quoted else min(usual, total)

    return [(control, strength, pictures(control, strength)) for control, strength in points]


def answers(model: Model, test: Split, rows: Array, control: str, strength: float) -> Array:
    """(2, pictures) for those rows that the model has a class for, once damaged: whether it is
    right, and its highest score. Only a few damaged pictures are in memory at a time."""

    def work(chunk: slice) -> Array:
        labels = test.labels[rows[chunk]]
        known = np.isin(labels, model.outputs)
        pictures = damaged(test.images[rows[chunk]], control, strength, chunk.start)
        class_ids, scores, _ = model.predict(pictures[known])
        return np.stack([class_ids == labels[known], scores.max(axis=1)], dtype=float)

    # Each chunk has its own seed, so another step would give other curves.
    step = 2 * min(max(CHUNK_PIXELS // model.size**2 // 2, 1), 128)
    return np.hstack(list(map_chunks(work, len(rows), step)))


def sample(model: Model, test: Split, count: int) -> Array:
    """So many of the rows that the model has a class for, with each class in proportion."""
    rows = np.flatnonzero(np.isin(test.labels, model.outputs))
    if count >= len(rows):
        return np.arange(len(test.labels))  # then every model meets the same damage
    by_class = rows[np.argsort(test.labels[rows], kind="stable")]
    return np.sort(by_class[(2 * np.arange(count) + 1) * len(rows) // (2 * count)])


def check(model: Model, test: Split, control: str, strength: float) -> float:
    """A number that moves with any change to the distortion, the preprocessing or the model."""
    few = sample(model, test, CHECK_PICTURES)
    return round(float(answers(model, test, few, control, strength)[1].mean()), 4)


def agree(one: float, other: float) -> bool:
    """Two checks differ by no more than two machines' rounding."""
    return math.isclose(one, other, rel_tol=2e-4, abs_tol=5e-4)


def _curves(stored: StoredModel, test: Split, most: int | None, recorded: Curves) -> Curves:
    model, result = stored.model, Curves()
    points = plan(model, int(np.isin(test.labels, model.outputs).sum()), most)
    from tqdm import tqdm

    for control, strength, count in tqdm(points, "Damaging test pictures", delay=2, disable=None):
        point = _point(stored, test, control, strength, count, recorded.get(control, {}))
        for name, value in point.items():
            result.setdefault(control, {}).setdefault(name, []).append(value)
    return result


def _point(
    stored: StoredModel, test: Split, control: str, strength: float, count: int, old: dict[str, Any]
) -> dict[str, float]:
    model, point = stored.model, {"strengths": strength, "pictures": count}
    if seconds_a_picture(model) <= QUICK:  # for a slow one, a check is half of the work
        point["checks"] = check(model, test, control, strength)
        for values in zip(*old.values(), strict=False):
            kept = dict(zip(old, values, strict=True))
            same = kept["strengths"] == strength and kept.get("pictures") == count
            if same and agree(kept.get("checks", math.nan), point["checks"]):
                return kept

    def accuracy() -> float:
        right, _ = answers(model, test, sample(model, test, count), control, strength)
        return round(float(right.mean()), 6)

    key = [stored.digest, test.fingerprint, strength and control, strength, count]
    return point | {"accuracy": cached_json("robustness", key, accuracy)}
