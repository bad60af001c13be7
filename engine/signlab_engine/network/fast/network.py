"""A network that runs stand-ins, on as many pictures at a time as suits each part of it."""

import math
from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...models.spec import NetworkSpec
from ..network import Network
from ..passes import Runner, forward, last_reads
from .stand_ins import StandIn

PIXELS_AT_ONCE = 32 * 32 * 32  # enough to share each weight, few enough to stay in the cache
SMALL, SMALL_AT_ONCE = 160_000, 8  # maps of up to so many numbers go through so many at a time


class Part:
    """Layers that make one value out of one other."""

    def __init__(self, runners: Sequence[Runner]) -> None:
        self.runners, self.last_reads = runners, last_reads(runners)

    def __call__(self, x: Array, step: int) -> Array:
        batches = (x[at : at + step] for at in range(0, len(x), step))
        passes = (forward(self.runners, batch, self.last_reads) for batch in batches)
        return np.concatenate([values[len(self.runners)] for values in passes])


class FastNetwork(Network):
    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__(spec)
        self.runners: Sequence[StandIn] = [StandIn(layer) for layer in self.layers]
        self._whole = Part(self.runners)

    @cached_property
    def _parts(self) -> tuple[Part, Part]:
        """The layers until every map is small and no shortcut passes by, and the rest."""
        cut = max((n + 1 for n, s in enumerate(self.shapes) if math.prod(s) > SMALL), default=0)
        while any(source < cut for layer in self.layers[cut:] for source in layer.inputs):
            cut += 1
        cut = min(cut, len(self.layers))
        late = [copy(runner) for runner in self.runners[cut:]]
        for runner in late:
            runner.inputs = tuple(source - cut for source in runner.inputs)
        return Part(self.runners[:cut]), Part(late)

    def logits(self, x: Array) -> Array:
        """Large pictures fill the cache one by one, but once their maps have shrunk, several can
        share the reading of each weight."""
        step = max(1, PIXELS_AT_ONCE // (x.shape[1] * x.shape[2]))
        if step >= min(len(x), SMALL_AT_ONCE) or x.shape[1:] != self.shapes[0]:
            return self._whole(x, step)
        early, late = self._parts
        batches = (x[at : at + SMALL_AT_ONCE] for at in range(0, len(x), SMALL_AT_ONCE))
        return np.concatenate([late(early(batch, step), SMALL_AT_ONCE) for batch in batches])
