"""The fast arithmetic against the plain layers. The same checks run on CPython and in browsers."""

import numpy as np
from layer_cases import CASES, cases, normal

from signlab_engine.network.activations import ACTIVATIONS
from signlab_engine.network.convolution import Conv
from signlab_engine.network.fast.stand_ins import StandIn
from signlab_engine.network.layer import Layer
from signlab_engine.pictures.look_up import look_up
from signlab_engine.pictures.weigh import ONE, Filter, weigh
from signlab_engine.products import product
from signlab_engine.routines import STRIPS
from signlab_engine.street.pyramid import halve


def assert_close(found, expected, about):
    assert (found.dtype, found.shape) == (np.float32, expected.shape), about
    assert np.allclose(found, expected, rtol=1e-4, atol=1e-4, equal_nan=True), about


def describe(layer, inputs):
    fields = {name: getattr(value, "shape", value) for name, value in vars(layer).items()}
    return f"{type(layer).__name__} {fields} on {[x.shape for x in inputs]}"


def each_case(count, seed):
    for name in CASES:
        for layer, inputs in cases(name, count * (5 if "conv" in name else 1), seed):
            yield StandIn(layer), layer, inputs, describe(layer, inputs)


def outputs_and_gradients(count=10):
    rng = np.random.default_rng(0)
    for fast, layer, inputs, about in each_case(count, 1):
        untouched = [x.copy() for x in inputs]
        y = fast(*inputs)
        assert_close(y, layer(*inputs), about)
        gradient = normal(rng, *y.shape)
        # At a bend, rounding may decide which slope counts.
        bends = np.abs(np.abs(layer.forward(*inputs))[..., None] - [0, 3, 6]).min(axis=-1) < 1e-4
        gradient[bends] = 0
        expected = layer.gradients(gradient, y, *inputs)
        for found, part in zip(fast.gradients(gradient, y, *inputs), expected, strict=True):
            assert_close(found, part, f"gradient of {about}")
        if hasattr(layer, "kernel"):
            found = fast.weight_gradients(gradient, y, *inputs)
            for name, part in layer.weight_gradients(gradient, y, *inputs).items():
                assert_close(found[name], part, f"gradient at the {name} of {about}")
        assert all(map(np.array_equal, inputs, untouched)), about


def other_layouts_and_sizes(count=2):
    """Doubles, views that run backwards, and then a batch of another size."""
    for fast, layer, inputs, about in each_case(count, 2):
        expected = layer(*inputs)
        views = [np.ascontiguousarray(x[..., ::-1])[..., ::-1] for x in inputs]
        assert_close(fast(*views), expected, about)
        assert_close(fast(*[x.astype(float) for x in inputs]).astype("f4"), expected, about)
        assert_close(fast(*[x[-1:] for x in inputs]), expected[-1:], about)


def non_finite_values(count=4):
    rng = np.random.default_rng(0)
    for fast, layer, inputs, about in each_case(count, 3):
        inputs[0].flat[rng.integers(0, inputs[0].size, 3)] = np.nan, np.inf, -np.inf
        with np.errstate(all="ignore"):
            assert_close(fast(*inputs), layer(*inputs), about)


def activations_far_from_zero():
    x = np.append(np.linspace(-100, 100, 2001), [-1e30, 1e10, 1e-30, -0.0]).astype(np.float32)[None]
    for name in ACTIVATIONS:
        layer = Layer(inputs=(0,), activation=name)
        with np.errstate(all="ignore"):
            assert np.allclose(StandIn(layer)(x), layer(x), rtol=2e-6, atol=2e-6), name


def products(count=60):
    rng = np.random.default_rng(0)
    for _ in range(count):
        m, k, n = rng.integers(0, 40, 3)
        a = normal(rng, k, 2 * m).T[::-2] if rng.random() < 0.5 else normal(rng, m, k)
        b = normal(rng, n, k).T if rng.random() < 0.5 else rng.integers(0, 9, (k, n), np.uint8)
        assert_close(product(a, b), a.astype(float) @ b, (m, k, n))


def tables():
    rng = np.random.default_rng(0)
    for length in range(12):
        table, levels = normal(rng, 256), rng.integers(0, 256, (length, 7, 3), np.uint8)[:, ::-2]
        assert np.array_equal(look_up(table, levels), table[levels]), length


def resized_lines(count=40):
    """Some weights are negative, so that sums leave the range of a byte."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        lines, length, size, taps = rng.integers([0, 9, 1, 1], [20, 300, 30, 9]).tolist()
        pixels = rng.integers(0, 256, (lines, length, 3), np.uint8)[:, ::-1]
        firsts = rng.integers(0, length - taps + 1, size, np.int32)
        by = Filter(firsts, rng.integers(-ONE // 2, 3 * ONE // 2, (size, taps), np.int32) // taps)
        sums = np.einsum("il,nlc->inc", by.matrix(length), pixels)
        assert np.array_equal(weigh(pixels, by), np.floor(sums + 0.5).clip(0, 255)), (lines, length)


def halved_pictures(count=20):
    rng = np.random.default_rng(0)
    for height, width, channels in rng.integers([1, 1, 3], [12, 12, 5], (count, 3)).tolist():
        picture = rng.integers(0, 256, (height, width, channels), np.uint8)[::-1]
        fours = picture[: height // 2 * 2, : width // 2 * 2, :3]
        means = fours.reshape(height // 2, 2, width // 2, 2, 3).mean(axis=(1, 3))
        assert np.array_equal(halve(picture), np.floor(means + 0.5)), picture.shape


def depthwise_strips():
    """Each routine that shares pixels between stops, on lines shorter and longer than a tile."""
    rng = np.random.default_rng(0)
    for cells, stride in STRIPS:
        for width in (1, 6, 7, 8, 15, 29):
            kernel, padding = normal(rng, 3, cells, 1, 6), ((1, 1), (cells // 2, cells - 1))
            fields = {"stride": (2, stride), "padding": padding, "groups": 6}
            layer = Conv(inputs=(0,), kernel=kernel, bias=normal(rng, 6), **fields)
            x = normal(rng, 2, 4, width, 6)
            assert_close(StandIn(layer)(x), layer(x), describe(layer, [x]))


def earlier_results_survive_a_growing_heap(count=2):
    """They would not if a routine wrote past its result, or kept an address in an older heap."""
    kept, ballast = [], []
    for index, (fast, layer, inputs, about) in enumerate(each_case(count, 4)):
        kept.append((fast, inputs, fast(*inputs), layer(*inputs), about))
        if index % 10 == 0:
            ballast.append(np.empty(2**25, np.uint8))
    for fast, inputs, found, expected, about in kept:
        assert_close(found, expected, about)
        assert_close(fast(*inputs), expected, about)


_CHECKS = [
    outputs_and_gradients,
    other_layouts_and_sizes,
    non_finite_values,
    activations_far_from_zero,
    products,
    tables,
    resized_lines,
    halved_pictures,
    depthwise_strips,
    earlier_results_survive_a_growing_heap,
]
NAMES = [check.__name__ for check in _CHECKS]
