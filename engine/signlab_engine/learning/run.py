"""One run of training, which can be advanced a step at a time."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, Pictures
from ..errors import SignlabError
from ..models.spec import NetworkSpec
from ..network.fast.network import FastNetwork
from ..network.layers import read_layers
from .learner import Learner
from .lessons import batches, chosen
from .plan import GIVEN, PREPROCESS, SEEN, Plan, untrained


class Diverged(SignlabError):
    """The steps were so large that the weights ran away."""


class Run:
    def __init__(
        self, plan: Plan, pictures: Pictures, labels: Array, classes: Sequence[str]
    ) -> None:
        """`pictures` are all the training pictures that it may have, `GIVEN` pixels a side."""
        self.plan, self.classes = plan, list(classes)
        self.pictures, self.labels = chosen(plan, pictures, labels)
        self.steps_done = 0
        self._entries = untrained(plan, len(classes))
        self._learner = Learner(read_layers(self._entries))
        self._batches = batches(plan, self.pictures, self.labels)
        self.batch = next(self._batches)  # prepared pictures and their labels, for the next step

    def step(self) -> None:
        layers = self._learner.layers.copy()
        with np.errstate(all="ignore"):
            scores = self._learner.step(*self.batch, self.plan.rate_at(self.steps_done))
        if not np.abs(scores).max() < 1e4:
            self._learner.layers = layers  # these can still be looked at
            raise Diverged("the weights have grown without bound: the rate is too high")
        self.steps_done += 1
        self.batch = next(self._batches)

    def network(self) -> FastNetwork:
        """The network as it is now. Its `spec` is what a model file holds."""
        layers = [
            entry | {name: getattr(layer, name) for name in ("kernel", "bias") if name in entry}
            for entry, layer in zip(self._entries, self._learner.layers, strict=True)
        ]
        return FastNetwork(
            NetworkSpec(
                kind="network",
                size=SEEN,
                crop=SEEN / GIVEN,
                classes=self.classes,
                outputs=list(range(len(self.classes))),
                temperature=1.0,
                preprocess=PREPROCESS,
                layers=layers,
            )
        )
