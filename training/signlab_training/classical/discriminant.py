"""Linear discriminant analysis in one pass, for more features than are held in memory at once."""

from collections.abc import Iterable

import numpy as np

from signlab_engine.arrays import Array

MOST_DIRECTIONS = 96


def discriminant(batches: Iterable[tuple[Array, Array]], classes: int, shrinkage: float) -> Array:
    """The (features, D) map that parts the classes' means most, for their own spread.

    A batch is (features, labels). `shrinkage` adds that many times the mean variance to every
    feature's variance, which keeps few pictures from suggesting directions that are only chance.
    """
    counts, sums, products = np.zeros(classes), np.zeros(()), np.zeros(())
    for features, labels in batches:
        members = (labels == np.arange(classes)[:, None]).astype(features.dtype)
        counts += members.sum(axis=1)
        sums, products = sums + members @ features, products + features.T @ features
    means = sums / counts[:, None]
    within = (products - sums.T @ means) / counts.sum()
    within[np.diag_indices_from(within)] += shrinkage * within.diagonal().mean() + 1e-6

    between = means - means.mean(axis=0)  # (classes, features)
    directions = np.linalg.solve(within, between.T)
    spreads, mixtures = np.linalg.eigh(between @ directions)
    best = np.argsort(-spreads)[: min(classes - 1, MOST_DIRECTIONS)]
    return directions @ mixtures[:, best] / np.sqrt(np.maximum(spreads[best], 1e-6))
