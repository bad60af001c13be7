"""A whole test set through `lenet` on CPython, beside Keras. Both use every core."""

from functools import partial

import numpy as np

from signlab.evaluation.measures import predict_all
from signlab_engine.pictures.preprocess import prepare
from signlab_training.networks import lenet

from .harness import Bench, Row, check_equal, interleave, seconds

PICTURES, PROBE = 12_630, 1024
BATCH_SIZES = (32, 64, 128, 256, 512)


def run(bench: Bench) -> list[Row]:
    model, test = bench.model("lenet").model, bench.dataset.split("test").images
    pictures = test[np.arange(PICTURES) % len(test)]
    inputs = prepare(pictures, model.spec["preprocess"])  # Keras is spared this; we are not
    twin = lenet.network(len(model.outputs))
    weighted = [layer for layer in model.spec["layers"] if "kernel" in layer]
    twin.set_weights([layer[name] for layer in weighted for name in ("kernel", "bias")])

    def keras(count: int, batch: int) -> float:
        return seconds(lambda: twin.predict(inputs[:count], batch_size=batch, verbose=0))

    for batch in BATCH_SIZES:  # Keras traces each new shape once
        scores = twin.predict(inputs[: batch + 1], batch_size=batch, verbose=0)
    check_equal("Keras", scores, predict_all(model, pictures[: len(scores)]).scores)
    probes = interleave({batch: partial(keras, PROBE, batch) for batch in BATCH_SIZES}, 2)
    trials = {n: partial(keras, PICTURES, n) for n in sorted(probes, key=probes.get)[:2]}
    times = interleave(
        trials | {"ours": partial(seconds, partial(predict_all, model, pictures))}, 2
    )
    best = min(trials, key=times.get)
    ours, theirs = times["ours"], times[best]
    what = f"`lenet` on {PICTURES:,} pictures, CPython"
    peer = f"Keras `predict`, batches of {best}"
    return [Row("evaluation_vs_keras", what, ours, "s", peer, theirs, 1, 0.5)]
