"""The files that `signlab_engine.lab.atlas` reads: a map of some pictures, or an index of them."""

import numpy as np
from threadpoolctl import threadpool_limits

from signlab.cache import cached
from signlab.datasets.dataset import Split
from signlab.evaluation import tsne
from signlab.evaluation.measures import chunk_for, map_chunks
from signlab.models.stored import StoredModel
from signlab_engine.arrays import Array, Tree
from signlab_engine.lab import atlas
from signlab_engine.network.gradients import network_of
from signlab_engine.packing import pack, quantize

DIRECTIONS = 128  # numbers that are kept of each picture's features, at a byte each
SAMPLE = 1300  # pictures from which those directions are found


def map_file(stored: StoredModel, split: Split) -> bytes:
    """An index with `places` and `labels`, and the share of true neighbours that it has `kept`."""

    def compute() -> bytes:
        features = features_of(stored, split)
        with threadpool_limits(1):  # more threads would add in another order, and move the map
            basis = _main_directions(features)
            places = tsne.lay_out(features @ basis).astype(np.float32)
            kept = tsne.share_kept(features, places, atlas.NEIGHBOURS)
            facts = {"places": places, "labels": split.labels, "kept": kept}
            return pack(_index(features, basis) | facts | {"features": len(basis)})

    return cached("maps", [stored.digest, split.fitted(stored.model.fit).fingerprint], compute)


def index_file(stored: StoredModel, split: Split) -> bytes:
    def compute() -> bytes:
        features = features_of(stored, split)
        with threadpool_limits(1):
            return pack(_index(features, _main_directions(features[:SAMPLE])))

    return cached("indexes", [stored.digest, split.fitted(stored.model.fit).fingerprint], compute)


def features_of(stored: StoredModel, split: Split) -> Array:
    network = network_of(stored.model)
    pictures = split.fitted(network.fit).images
    parts = map_chunks(
        lambda chunk: atlas.features(network, pictures[chunk]), len(pictures), chunk_for(network)
    )
    return np.concatenate(list(parts))


def _main_directions(features: Array) -> Array:
    """(features, K): principal components."""
    _, _, directions = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)
    return directions[:DIRECTIONS].T


def _index(features: Array, basis: Array) -> Tree:
    return {"basis": quantize(basis), "codes": quantize(features @ basis)}
