"""A neural network: steps that prepare a picture, then layers, the last of which gives the scores.

Everything in this folder is plain NumPy, written to be read. `fast/` gives the same numbers sooner.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, Pictures
from ..models.model import Model
from ..models.spec import NetworkSpec
from ..pictures.preprocess import STEPS, prepare
from .layers import read_layers, value_shapes
from .passes import Runner, forward, last_reads


class Network(Model):
    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__(spec)
        self.steps = spec["preprocess"]
        self.layers = read_layers(spec["layers"])
        self.runners: Sequence[Runner] = self.layers  # what the passes run for each layer

        channels = self.prepare(np.zeros((1, 1, 1, 3), np.uint8)).shape[3]
        self.shapes = value_shapes(self.layers, (self.size, self.size, channels))
        self.weights = sum(array.size for layer in self.layers for array in layer.arrays)
        self.multiply_adds = sum(
            layer.multiply_adds(shape)
            for layer, shape in zip(self.layers, self.shapes[1:], strict=True)
        )

    def prepare(self, pictures: Pictures) -> Array:
        """From pixels to the numbers that the first layer reads."""
        return prepare(pictures, self.steps)

    def activations(self, x: Array) -> list[Array]:
        """Every value of the forward pass, for a prepared batch."""
        return list(forward(self.runners, x).values())

    def logits(self, x: Array) -> Array:
        """The last value alone, which takes less memory than all of them."""
        return forward(self.runners, x, last_reads(self.layers))[len(self.layers)]

    def scores(self, pictures: Pictures) -> Array:
        return self.logits(self.prepare(pictures))

    def stages(self, picture: Pictures) -> list[tuple[str, Array]]:
        x, stages = self.fit_size(picture[None]), []
        for step in self.steps:
            x = STEPS[step](x)
            if x.dtype == np.uint8:  # a step that only changes the numbers' scale looks the same
                stages.append((step, x[0]))
        return stages
