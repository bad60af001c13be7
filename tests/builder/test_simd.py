"""The routines under wasmtime: their memory, and a whole network that uses them."""

import gc
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from layer_cases import normal

from signlab.simd import desk
from signlab_engine import routines
from signlab_engine.network.fast.depthwise import depthwise
from signlab_engine.network.fast.network import FastNetwork
from signlab_engine.network.network import Network
from signlab_engine.network.window import Window


@pytest.fixture(autouse=True)
def lent(monkeypatch):
    monkeypatch.setattr(routines, "run", desk.run)
    monkeypatch.setattr(routines, "empty", desk.empty)


def doubled(x):
    two, zero = np.full(x.shape[3], 2, np.float32), np.zeros(x.shape[3], np.float32)
    return depthwise(Window((1, 1)), two, zero, -np.inf, np.inf, x)


def in_a_thread(work):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


def test_a_view_keeps_its_numbers_while_memories_fill_up_and_are_replaced():
    x = normal(np.random.default_rng(0), 1, 500, 500, 8)
    views = in_a_thread(lambda: [doubled(x + n)[0, ::100, 7].T for n in range(20)])
    gc.collect()
    for n, view in enumerate(views):
        assert np.array_equal(view, 2 * (x + n)[0, ::100, 7].T)


def test_room_is_used_again_and_freed_with_the_thread():
    x = np.ones((1, 500, 500, 8), np.float32)

    def work():
        addresses = {doubled(x).ctypes.data for _ in range(20)}
        return addresses, weakref.ref(desk._thread.memory)

    addresses, memory = in_a_thread(work)
    assert len(addresses) == 1
    assert memory() is None


def test_an_array_larger_than_the_usual_memory():
    x = np.arange(desk.USUAL_SIZE // 4, dtype=np.float32).reshape(1, -1, 64, 16)
    assert np.array_equal(doubled(x), 2 * x)


def small_mobilenet(rng, side):
    """Its maps shrink inside a shortcut, where the network cannot be cut in two."""

    def conv(source, shape, **fields):
        kernel = normal(rng, *shape) / np.float32(np.prod(shape[:3]) ** 0.5)
        weights = {"kernel": kernel, "bias": normal(rng, shape[3])}
        return {"type": "conv", "inputs": [source], "activation": "relu6", **weights, **fields}

    same = {"padding": [[1, 1], [1, 1]]}
    layers = [
        conv(0, (3, 3, 3, 8), **same),
        conv(1, (1, 1, 8, 48)),
        conv(2, (3, 3, 1, 48), groups=48, **same),
        conv(3, (1, 1, 48, 8)),
        {"type": "add", "inputs": [1, 4]},
        conv(5, (3, 3, 1, 8), groups=8, stride=[2, 2], **same),
        {"type": "global_avg_pool", "inputs": [6]},
    ]
    facts = {"classes": list("abcdefgh"), "outputs": list(range(8)), "temperature": None}
    return {"kind": "network", "size": side, "preprocess": ["signed"], "layers": layers, **facts}


@pytest.mark.parametrize("side", [48, 96, 250])
def test_threads_share_a_network_that_takes_large_pictures_in_two_parts(side):
    rng = np.random.default_rng(0)
    spec = small_mobilenet(rng, side)
    batches = [normal(rng, count, side, side, 3) for count in (1, 9, 3, 2)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(FastNetwork(spec).logits, batches))
    for scores, x in zip(found, batches, strict=True):
        np.testing.assert_allclose(scores, Network(spec).logits(x), atol=1e-4)


def test_a_model_that_needs_no_routine_does_not_wait_for_wasmtime():
    program = "import sys, signlab; signlab.load_model('lenet'); print('wasmtime' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_a_computer_that_limits_addresses_runs_the_routines_too():
    program = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30, 3 * 2**30))
import numpy, signlab, sys
model = signlab.load_model("lenet")
print(model.fit_size([numpy.full((300, 400, 3), 7, "u1")]).mean(), "wasmtime" in sys.modules)
"""
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, env=env)
    assert printed == "7.0 True\n"
