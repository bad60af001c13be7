"""A neural network: a list of layers, each reading the outputs of earlier ones.

Values are numbered: 0 is the prepared picture, and i + 1 is the output of layer i. A layer is a
dict with `type`, `inputs` (value numbers), `activation` (applied last) and, by type:

    conv                 kernel (h, w, in, out), bias, stride [y, x],
                         padding [[top, bottom], [left, right]]
    dense                kernel (in, out), bias
    max_pool, avg_pool   size [h, w], stride, padding (padded places do not count)
    pad                  padding
    affine               scale, offset: one of each a channel
    dropout              rate; does nothing after training
    add, flatten, global_avg_pool, global_max_pool, activation

The last layer gives the scores, before softmax.
"""

import numpy as np

from .arrays import Array, Pictures, Tree
from .layers import ACTIVATIONS, LAYERS
from .model import Model
from .preprocess import STEPS, prepare


class Network(Model):
    def __init__(self, spec: Tree) -> None:
        super().__init__(spec)
        self.layers: list[Tree] = spec["layers"]
        self.steps: list[str] = spec["preprocess"]
        blank = prepare(np.zeros((1, self.size, self.size, 3), np.uint8), self.steps)
        self.shapes = [value.shape[1:] for value in self.activations(blank)]  # of each value
        arrays = [v for layer in self.layers for v in layer.values() if isinstance(v, np.ndarray)]
        self.weights = sum(array.size for array in arrays)
        self.multiply_adds = sum(
            layer["kernel"].size * int(np.prod(shape[:-1]))
            for layer, shape in zip(self.layers, self.shapes[1:], strict=True)
            if "kernel" in layer
        )

    def activations(self, x: Array) -> list[Array]:
        """Every value, for a prepared batch."""
        values = [x]
        for layer in self.layers:
            output = LAYERS[layer["type"]](layer, *(values[i] for i in layer["inputs"]))
            values.append(ACTIVATIONS[layer["activation"]](output))
        return values

    def logits(self, x: Array) -> Array:
        return self.activations(x)[-1]

    def scores(self, pictures: Pictures) -> Array:
        return self.logits(prepare(pictures, self.steps))

    def stages(self, picture: Pictures) -> list[tuple[str, Array]]:
        x, stages = self.fit_size(picture[None]), []
        for step in self.steps:
            x = STEPS[step](x)
            if x.dtype == np.uint8:  # a step that only changes the numbers' scale looks the same
                stages.append((step, x[0]))
        return stages
