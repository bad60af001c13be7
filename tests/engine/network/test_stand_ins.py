"""The fast arithmetic against the plain layers."""

import numpy as np
import pytest
import stand_in_checks
from layer_cases import normal

from signlab.simd import desk
from signlab_engine import routines
from signlab_engine.network.convolution import Conv
from signlab_engine.network.fast import fourier
from signlab_engine.network.fast.stand_ins import StandIn


@pytest.mark.parametrize("name", stand_in_checks.NAMES)
@pytest.mark.parametrize("lent", [True, False], ids=["with routines", "engine alone"])
def test_on_cpython(name, lent, monkeypatch):
    monkeypatch.setattr(routines, "run", desk.run if lent else None)
    getattr(stand_in_checks, name)()


@pytest.mark.parametrize(("size", "picture"), [((5, 5), (12, 12)), ((7, 4), (9, 13))])
def test_fourier_equals_the_plain_convolution(size, picture):
    rng = np.random.default_rng(0)
    kernel, bias = normal(rng, *size, 32, 33) / 30, normal(rng, 33)
    layer = Conv(inputs=(0,), kernel=kernel, bias=bias, padding=((2, 1), (0, 2)), activation="relu")
    x = normal(rng, 8, *picture, 32)
    assert fourier.pays(layer, x.shape)
    np.testing.assert_allclose(StandIn(layer)(x), layer(x), atol=2e-5, strict=True)


@pytest.mark.parametrize("size", [(3, 3), (5, 5)], ids=["patches", "fourier"])
@pytest.mark.parametrize("live", [0, 1, 20, 31])
def test_silent_channels_change_nothing(size, live):
    rng = np.random.default_rng(0)
    layer = Conv(inputs=(0,), kernel=normal(rng, *size, 32, 33) / 30, bias=normal(rng, 33))
    x = np.zeros((9, 8, 8, 32), np.float32)
    x[..., : live // 2] = normal(rng, 9, 8, 8, live // 2)
    x[-1, -1, -1, :live] = -1  # one pixel of the last picture is enough to keep a channel
    np.testing.assert_allclose(StandIn(layer)(x), layer(x), atol=2e-5, strict=True)
    backwards = np.ascontiguousarray(x[:, :, ::-1])[:, :, ::-1]
    np.testing.assert_allclose(StandIn(layer)(backwards), layer(x), atol=2e-5, strict=True)
