"""Seeded random numbers that are the same on every platform, without `numpy.random`."""

import math

import numpy as np

from .arrays import Array


def uniform(seed: int, shape: tuple[int, ...]) -> Array:
    """Numbers in [0, 1): the SplitMix64 hash of a counter."""
    x = np.arange(1, math.prod(shape) + 1, dtype=np.uint64) + np.uint64((seed << 32) % 2**64)
    x *= np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    x ^= x >> np.uint64(31)
    return ((x >> np.uint64(11)) / 2.0**53).reshape(shape)


def normal(seed: int, shape: tuple[int, ...]) -> Array:
    """Standard normal numbers, by the Box-Muller transform."""
    radius, angle = uniform(seed, (2, *shape))
    return np.sqrt(-2 * np.log1p(-radius)) * np.cos(2 * np.pi * angle)
