"""A stand-in for each layer, which keeps what it has prepared to itself."""

import math
from functools import lru_cache, partial

import numpy as np

from ... import routines
from ...arrays import Array
from ...products import product
from ..convolution import Conv
from ..dense import Dense
from ..layer import Layer
from ..pooling import MaxPool
from . import Method
from .depthwise import depthwise

if routines.IN_BROWSER:
    from . import browser as machine
else:
    from . import desk as machine  # type: ignore[no-redef]

OPEN = -math.inf, math.inf
CLAMPS = {"linear": OPEN, "relu": (0.0, math.inf), "relu6": (0.0, 6.0)}


class StandIn:
    """Runs as its layer does, forwards and backwards."""

    def __init__(self, layer: Layer) -> None:
        self.layer, self.inputs = layer, layer.inputs
        self.method = _method(layer)
        self.clamp = CLAMPS.get(layer.activation)  # such an activation costs a method nothing
        self.turned = lru_cache(2)(self._turned)

    def __call__(self, *inputs: Array) -> Array:
        if self.clamp:
            return self.method(*self.clamp, *inputs)
        return machine.bend(self.layer, self.method(*OPEN, *inputs))

    def _unbent(self, gradient: Array, output: Array, *inputs: Array) -> tuple[Array, Array]:
        """The gradient before the activation, and the value there wherever that is not zero."""
        if not self.clamp:
            output = self.method(*OPEN, *inputs)
            return gradient * self.layer.bend.derivative(output), output
        if self.clamp != OPEN:
            gradient = machine.between(*self.clamp, gradient, output)
        return gradient, output

    def weight_gradients(self, gradient: Array, output: Array, x: Array) -> dict[str, Array]:
        layer, (gradient, _) = self.layer, self._unbent(gradient, output, x)
        rows = gradient.reshape(-1, gradient.shape[-1])
        if isinstance(layer, Dense):
            kernel = product(x.reshape(len(rows), -1).T, rows)
        elif isinstance(layer, Conv) and layer.groups == 1:
            kernel = machine.to_kernel(layer.window, rows, x).reshape(layer.kernel.shape)
        else:
            return layer.to_weights(gradient, x)
        return {"kernel": kernel, "bias": product(np.ones((1, len(rows)), np.float32), rows)[0]}

    def gradients(self, gradient: Array, output: Array, *inputs: Array) -> list[Array]:
        layer, (gradient, output) = self.layer, self._unbent(gradient, output, *inputs)
        if isinstance(layer, MaxPool):
            return [machine.to_largest(layer, gradient, output, inputs[0])]
        if isinstance(layer, Conv) and layer.groups == 1 and layer.kernel.shape[2] < 4:
            return [_to_few_channels(layer, gradient, inputs[0])]
        if isinstance(layer, Conv | Dense):
            return [self.turned(inputs[0].shape[1:])(gradient)]
        return layer.backward(gradient, *inputs)

    def _turned(self, shape: tuple[int, ...]) -> Method:
        """The gradient of a convolution is one too, by the kernel turned round."""
        layer = self.layer
        blank = np.zeros(shape[-1], np.float32)
        if isinstance(layer, Dense):
            dense = _method(layer.replace(kernel=layer.kernel.T, bias=blank))
            return lambda gradient: dense(*OPEN, gradient)
        assert isinstance(layer, Conv)
        h, w, inputs, _ = layer.kernel.shape
        kernel = layer.kernel[::-1, ::-1].reshape(h, w, inputs, layer.groups, -1)
        kernel = np.ascontiguousarray(kernel.swapaxes(2, 4)).reshape(h, w, -1, shape[2])
        (high, wide), (down, across) = layer.window.span, layer.stride
        (top, bottom), (left, right) = layer.padding
        # Where the window could stop with a stride of one; the stops that it skipped get zeros.
        stops = shape[0] + top + bottom - high + 1, shape[1] + left + right - wide + 1
        spans = (high - 1, top, bottom), (wide - 1, left, right)
        padding = tuple((max(0, full - a), max(0, full - b)) for full, a, b in spans)
        skip_down, skip_across = (max(0, before - full) for full, before, _ in spans)
        turned = layer.replace(kernel=kernel, bias=blank, stride=(1, 1), padding=padding)
        method = _method(turned)

        def run(gradient: Array) -> Array:
            if layer.stride != (1, 1):
                spread = np.zeros((len(gradient), *stops, gradient.shape[3]), np.float32)
                spread[:, ::down, ::across] = gradient
                gradient = spread
            return method(*OPEN, gradient)[:, skip_down:, skip_across:][:, : shape[0], : shape[1]]

        return run


def _to_few_channels(layer: Conv, gradient: Array, x: Array) -> Array:
    """A first layer's gradient. Turned round, it would have too few outputs to fill a vector."""
    outputs, channels = len(layer.bias), x.shape[3]
    parts = product(gradient.reshape(-1, outputs), layer.kernel.reshape(-1, outputs).T)
    cells = np.moveaxis(parts.reshape(*gradient.shape[:3], -1, channels), 3, 0)
    return layer.window.slide_back(cells, np.asarray(x, np.float32))


def _method(layer: Layer) -> Method:
    if isinstance(layer, Dense):  # a convolution on pictures of one pixel
        conv = Conv(inputs=layer.inputs, kernel=layer.kernel[None, None], bias=layer.bias)
        point = machine.convolution(conv)
        return lambda low, high, x: point(low, high, x.reshape(-1, 1, 1, x.shape[-1])).reshape(
            *x.shape[:-1], -1
        )
    if not isinstance(layer, Conv):
        return machine.other(layer)
    if layer.groups == 1:
        return machine.convolution(layer)
    if layer.kernel.shape[2] == 1:
        if not routines.run:
            return machine.other(layer)
        each = partial(depthwise, layer.window, layer.kernel, layer.bias)
        copies = len(layer.bias) // layer.groups
        if copies == 1:
            return each
        return lambda low, high, x: each(low, high, x.repeat(copies, axis=3))
    shares = np.split(layer.kernel, layer.groups, 3), np.split(layer.bias, layer.groups)
    groups = [
        machine.convolution(layer.replace(kernel=kernel, bias=bias, groups=1))
        for kernel, bias in zip(*shares, strict=True)
    ]

    def side_by_side(low: float, high: float, x: Array) -> Array:
        parts = zip(groups, np.split(x, len(groups), 3), strict=True)
        return np.concatenate([group(low, high, part) for group, part in parts], axis=3)

    return side_by_side
