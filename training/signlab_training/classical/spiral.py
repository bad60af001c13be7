"""The paper's ascending spiral: tune each class's C in turn, the worst class first."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from signlab_engine.arrays import Array
from signlab_training.classical.machines import Kernel, Machine, fit, working_set

START = 1.0


class Visit(NamedTuple):
    round: int
    machine: int
    cost: float
    rate: float  # the share of all tuning pictures that is right afterwards


def coarse(cost: float) -> list[float]:
    return [tenths / 10 for tenths in range(1, 101)]


def fine(cost: float) -> list[float]:
    middle = round(100 * cost)
    return [hundredths / 100 for hundredths in range(max(middle - 10, 1), middle + 11)]


class Spiral:
    """A network of SVMs that is being tuned. Labels count the machines, from 0."""

    def __init__(
        self, kernel: Kernel, points: Array, labels: Array, tuning: Array, tuning_labels: Array
    ) -> None:
        self.kernel, self.points, self.labels = kernel, points, labels
        self.tuning, self.tuning_labels = tuning, tuning_labels
        classes = range(labels.max() + 1)
        self._among = [working_set(kernel, points, labels == c, START) for c in classes]
        self._fitted: list[dict[float, Machine]] = [{} for _ in classes]
        self.machines = [self._fit(c, [START])[0] for c in classes]
        self.scores = np.stack([self._score([m])[0] for m in self.machines], axis=1)

    @property
    def rate(self) -> float:
        return float(np.mean(self.scores.argmax(axis=1) == self.tuning_labels))

    def class_rates(self) -> Array:
        """Each class's share of right answers; 1 for a class without a tuning picture."""
        wrong = self.tuning_labels[self.scores.argmax(axis=1) != self.tuning_labels]
        counts = np.bincount(self.tuning_labels, minlength=len(self.machines))
        return 1 - np.bincount(wrong, minlength=len(counts)) / np.maximum(counts, 1)

    def climb(self, grid: Callable[[float], list[float]]) -> list[Visit]:
        """Go round until a round gains nothing. `grid` gives the values to try around a C."""
        grids = [grid(machine.cost) for machine in self.machines]
        visits: list[Visit] = []
        while True:
            before, waiting = self.rate, list(range(len(grids)))
            turn = len(visits) // len(grids) + 1
            for _ in tqdm(grids, f"Round {turn}", disable=None, leave=False, delay=3):
                worst = waiting.pop(int(self.class_rates()[waiting].argmin()))
                self._sweep(worst, grids[worst])
                visits.append(Visit(turn, worst, self.machines[worst].cost, self.rate))
            if self.rate <= before:
                return visits

    def _sweep(self, index: int, costs: Sequence[float]) -> None:
        """Give one machine the first C that makes the total rate best."""
        candidates = self._fit(index, costs)
        own = self._score(candidates)  # (costs, pictures)
        self.scores[:, index] = -np.inf
        answers = np.where(own > self.scores.max(axis=1), index, self.scores.argmax(axis=1))
        best = int((answers == self.tuning_labels).sum(axis=1).argmax())
        self.machines[index], self.scores[:, index] = candidates[best], own[best]

    def _fit(self, index: int, costs: Sequence[float]) -> list[Machine]:
        """One class's machine for each C, in rising order; nothing is fitted twice."""
        fitted, among = self._fitted[index], self._among[index]
        if missing := [cost for cost in costs if cost not in fitted]:
            gram, last = self.kernel(self.points[among], self.points[among]), None
            for cost in missing:
                # C caps the weights. Once no weight reaches the cap, raising it changes nothing.
                if last is None or np.abs(last.weights).max() >= last.cost:
                    last = fit(gram, self.labels == index, cost, among)
                fitted[cost] = last._replace(cost=cost)
        return [fitted[cost] for cost in costs]

    def _score(self, machines: Sequence[Machine]) -> Array:
        """(machines, tuning pictures), working out each likeness once."""
        used = np.unique(np.concatenate([machine.support for machine in machines]))
        weights = np.zeros((len(machines), len(used)))
        for row, machine in zip(weights, machines, strict=True):
            row[np.searchsorted(used, machine.support)] = machine.weights
        biases = np.array([[machine.bias] for machine in machines])
        return weights @ self.kernel(self.points[used], self.tuning) + biases
