"""A whole network: its counts, its refusals, and the fast one against the plain one."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from signlab_engine.errors import SignlabError
from signlab_engine.load import load_model
from signlab_engine.models import model_file
from signlab_engine.network.activations import ACTIVATIONS
from signlab_engine.network.fast.network import FastNetwork
from signlab_engine.network.network import Network
from signlab_engine.pictures.preprocess import prepare

SAME = {"stride": [1, 1], "padding": [[1, 1], [1, 1]]}
HALVE = {"size": [2, 2], "stride": [2, 2], "padding": [[0, 0], [0, 0]]}


def layer(kind, inputs, activation="linear", shape=None, **rest):
    if shape:
        rng = np.random.default_rng([*shape, *inputs])
        rest["kernel"] = rng.standard_normal(shape, np.float32) / int(np.prod(shape[:-1])) ** 0.5
        rest["bias"] = rng.standard_normal(shape[-1], np.float32) / 4
    return {"type": kind, "inputs": inputs, "activation": activation, **rest}


def describe(layers, size=16):
    return {
        "kind": "network",
        "size": size,
        "classes": list("abcde"),
        "outputs": list(range(5)),
        "temperature": 1,
        "preprocess": ["signed"],
        "layers": layers,
    }


def branching(activation="relu", size=16, channels=16):
    """Value 1 is only pooled; value 3 is read by both kinds of pool; value 2 is read twice."""
    wide = (3, 3, channels, channels)
    layers = [
        layer("conv", [0], activation, (3, 3, 3, channels), **SAME),
        layer("max_pool", [1], **HALVE),
        layer("conv", [2], activation, wide, **SAME),
        layer("max_pool", [3], **HALVE),
        layer("avg_pool", [3], **HALVE),
        layer("max_pool", [2], "tanh", **HALVE),
        layer("add", [4, 5, 6, 6], activation),
        layer("global_avg_pool", [7]),
        layer("dropout", [8], rate=0.5),
        layer("dense", [9], shape=(channels, 5)),
    ]
    return describe(layers, size)


def pictures(count, size=16):
    return np.random.default_rng(0).integers(0, 256, (count, size, size, 3), np.uint8)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_fast_logits_equal_the_plain_networks_last_value(activation):
    network, x = FastNetwork(branching(activation)), prepare(pictures(130), ["signed"])
    untouched = x.copy()
    plain = Network(branching(activation)).activations(x)[-1]
    np.testing.assert_allclose(network.logits(x), plain, atol=1e-5)
    np.testing.assert_allclose(network.logits(x[7:8]), network.logits(x)[7:8], atol=1e-5)
    assert (x == untouched).all()


def test_shapes_and_counts():
    network = Network(branching())
    assert network.shapes[:4] == [(16, 16, 3), (16, 16, 16), (8, 8, 16), (8, 8, 16)]
    assert network.weights == (27 + 1) * 16 + (144 + 1) * 16 + (16 + 1) * 5
    assert network.multiply_adds == 27 * 16 * 256 + 144 * 16 * 64 + 16 * 5


def test_running_leaves_the_description_fit_to_save():
    spec = branching()
    before = model_file.dumps(spec)
    FastNetwork(spec).predict(pictures(1))
    assert model_file.dumps(spec) == before


def test_threads_get_the_same_scores():
    batches = np.split(pictures(64), 16)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(FastNetwork(branching()).scores, batches))
    assert np.array_equal(together, list(map(FastNetwork(branching()).scores, batches)))


def test_memory_is_bounded_for_large_pictures():
    batch = pictures(24, 96)
    spec = branching(size=96, channels=64)
    tracemalloc.start()
    FastNetwork(spec).predict(batch)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 64 * 2**20  # the first layer's outputs alone would take 54 MiB


@pytest.mark.parametrize("bad", [np.nan, -np.nan, np.inf])
def test_a_weight_that_is_no_number_is_refused(bad):
    spec = branching()
    spec["layers"][0]["kernel"][0, 0, 0, 0] = bad
    with pytest.raises(SignlabError, match="finite"):
        load_model(model_file.dumps(spec))


@pytest.mark.parametrize("shape", [(0, 5, 3), (5, 0, 3)])
def test_a_picture_without_pixels_is_refused(shape):
    with pytest.raises(SignlabError, match="no pixels"):
        FastNetwork(branching()).predict([np.zeros(shape, np.uint8)])


def test_a_layer_cannot_be_changed_behind_the_back_of_its_stand_in():
    first = FastNetwork(branching()).layers[0]
    with pytest.raises(AttributeError, match="replace"):
        first.kernel = first.kernel * 2
    with pytest.raises(ValueError, match="read-only"):
        first.kernel[0] = 1


def test_float64_input_gives_the_same_scores():
    network, x = FastNetwork(branching()), prepare(pictures(3), ["signed"])
    np.testing.assert_allclose(network.logits(x.astype(float)), network.logits(x), atol=1e-5)


@pytest.mark.parametrize(
    "change",
    [{"inputs": [5]}, {"type": "lstm"}, {"activation": "magic"}, {"stride": [0, 1]}, {"colour": 1}],
)
def test_a_layer_that_makes_no_sense_is_refused(change):
    spec = branching()
    spec["layers"][0] |= change
    with pytest.raises(SignlabError, match="no working model"):
        load_model(model_file.dumps(spec))
