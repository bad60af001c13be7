"""Running a model over many pictures, and the figures that describe its answers."""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from signlab.cache import cached
from signlab.datasets.dataset import Split
from signlab.models.stored import StoredModel
from signlab_engine.arrays import Array, Pictures
from signlab_engine.errors import SignlabError
from signlab_engine.models.model import Model, Prediction
from signlab_engine.packing import pack, unpack

CHUNK_PIXELS = 256 * 32 * 32
SURE = 0.99
CALIBRATION_BINS = 15
RELIABILITY_EDGES = (0, 0.4, 0.6, 0.8, 0.9, SURE, 1)
Summary = dict[str, Any]
T = TypeVar("T")


def map_chunks(work: Callable[[slice], T], count: int, step: int) -> Iterator[T]:
    """Do `work` for `count` pictures in chunks of `step`, a chunk to a core."""
    chunks = [slice(start, start + step) for start in range(0, max(count, 1), step)]
    with threadpool_limits(1), ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        yield from pool.map(work, chunks)


def chunk_for(model: Model) -> int:
    """Enough pictures to share a network's weights, and few enough to keep every core busy."""
    return 8 * min(max(CHUNK_PIXELS // model.size**2 // 8, 1), 8)


def seconds_a_picture(model: Model) -> float:
    """Roughly, on one core. It is never timed, so that every machine builds the same site."""
    return model.multiply_adds / 1e11 + model.size**2 / 2e6


def predict_all(model: Model, pictures: Pictures) -> Prediction:
    return predict_as_read(model, pictures.__getitem__, len(pictures))


def predict_as_read(model: Model, read: Callable[[slice], Pictures], count: int) -> Prediction:
    """Each core reads the pictures that it is about to name, so decoding is shared out too."""
    parts = map_chunks(lambda chunk: model.predict(read(chunk)), count, chunk_for(model))
    class_ids, scores, confidences = zip(*parts, strict=True)
    joined = np.concatenate(confidences) if model.temperature else None
    return Prediction(np.concatenate(class_ids), np.concatenate(scores), joined)


def predict_split(stored: StoredModel, split: Split) -> Prediction:
    """The answers for the split's pictures, each fitted from its original as the model asks."""
    return predict_as_given(stored, split.fitted(stored.model.fit))


def predict_as_given(stored: StoredModel, split: Split) -> Prediction:
    """The answers for the split's very pixels, which the model resizes if it must."""
    key = [stored.digest, split.fingerprint]
    packed = cached("predictions", key, lambda: pack(predict_all(stored.model, split.images)))
    return Prediction(*unpack(packed))


def summarize(model: Model, prediction: Prediction, labels: Array) -> Summary:
    """Test results, over the pictures of those classes that the model can answer."""
    known = np.isin(labels, model.outputs)
    truth, answers = labels[known], prediction.class_ids[known]
    if not len(truth):
        raise SignlabError("no test picture is of a class that the model knows; add pictures")
    right = truth == answers
    width = int(answers.max(initial=0)) + 1
    pairs, counts = np.unique(truth.astype(np.int64) * width + answers, return_counts=True)
    cells = np.stack(np.divmod(pairs, width), axis=1)  # much quicker than sorting rows of two
    summary = share(int(right.sum()), len(truth)) | {
        "outside": int((~known).sum()),
        "confusion": np.column_stack([cells, counts]).tolist(),  # truth, answer, count
        "calibration": None,
    }
    if prediction.confidences is not None:
        confidence = prediction.confidences[known].max(axis=1).astype(np.float64)
        summary["calibration"] = calibration(confidence, right)
    return summary


def share(correct: int, total: int) -> Summary:
    counts = {"images": total, "correct": correct}
    return counts | {"accuracy": correct / total, "interval": wilson_interval(correct, total)}


def mcnemar(mended: int, broken: int) -> float:
    """How often two equally good models would differ this much or more, either way.

    Between such models, each picture that only one gets right is a toss of a fair coin.
    """
    tosses, ways, tail = mended + broken, 1, 0
    for heads in range(min(mended, broken) + 1):
        tail += ways
        ways = ways * (tosses - heads) // (heads + 1)
    return min(1.0, 2 * tail / 2**tosses)


def wilson_interval(correct: int, total: int, z: float = 1.959964) -> list[float]:
    """The 95% interval of a share."""
    reach = z * math.sqrt(correct * (total - correct) / total + z * z / 4)
    low, high = ((correct + z * z / 2 + side * reach) / (total + z * z) for side in (-1, 1))
    return [max(low, 0), min(high, 1)]


def calibration(confidence: Array, right: Array) -> Summary:
    """Whether the model is right as often as it says."""
    even = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    bands = np.digitize(confidence, RELIABILITY_EDGES[1:-1])
    return {
        "error": float(np.abs(np.bincount(even, confidence - right)).sum() / len(right)),
        "bands": [
            {
                "low": RELIABILITY_EDGES[band],
                "high": RELIABILITY_EDGES[band + 1],
                "images": int((bands == band).sum()),
                "confidence": float(confidence[bands == band].mean()),
                "accuracy": float(right[bands == band].mean()),
            }
            for band in sorted(set(bands.tolist()))
        ],
        "sure": {
            "from": SURE,
            "images": int((confidence >= SURE).sum()),
            "wrong": int((~right[confidence >= SURE]).sum()),
        },
    }


def per_class(summary: Summary, count: int) -> list[Summary]:
    """Each class's number of test pictures, precision and recall; None where undefined."""
    truth, answer, times = np.array(summary["confusion"]).T
    rows, columns = np.bincount(truth, times, count), np.bincount(answer, times, count)
    hits = np.bincount(truth, times * (truth == answer), count)
    return [
        {
            "images": int(row),
            "precision": float(hit / column) if column else None,
            "recall": float(hit / row) if row else None,
        }
        for hit, row, column in zip(hits, rows, columns, strict=True)
    ]


def mistakes(summary: Summary) -> list[list[int]]:
    """[truth, answer, count] of each kind of mistake, the most common first."""
    wrong = [cell for cell in summary["confusion"] if cell[0] != cell[1]]
    return sorted(wrong, key=lambda cell: -cell[2])
