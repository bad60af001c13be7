"""Turning scores into honest confidences."""

import numpy as np

from signlab_engine.arrays import Array


def fit_temperature(scores: Array, labels: Array, candidates: Array) -> float:
    """The divisor of the scores under which the softmax finds the true labels likeliest.

    As in Platt's scaling, one picture in N + 2 is taken to be wrong, so that a small validation
    set without a mistake does not lead to certainty.
    """
    below = scores.astype(np.float64) - scores.max(axis=1, keepdims=True)
    doubt = 1 / (len(labels) + 2)
    target = (1 - doubt) * below[np.arange(len(labels)), labels].mean() + doubt * below.mean()
    losses = [np.log(np.exp(below / t).sum(axis=1)).mean() - target / t for t in candidates]
    return round(float(candidates[np.argmin(losses)]), 3)
