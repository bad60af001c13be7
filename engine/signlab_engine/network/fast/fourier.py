"""Convolution by Fourier transform: one product a frequency, however large the kernel is.

On CPython this halves the time of a whole test set through `lenet`. The pictures are small, so each
transform is simply a matrix, and BLAS does all the work.
"""

from collections.abc import Callable

import numpy as np

from ...arrays import Array
from ..convolution import Conv
from ..window import Shape

LARGEST_SPECTRUM = 16 * 2**20  # bytes


def pays(layer: Conv, padded: Shape) -> bool:
    """It takes a large kernel over many channels, and a batch that shares the spectrum."""
    (count, height, width, _), (h, w, inputs, outputs) = padded, layer.kernel.shape
    plain = layer.stride == layer.dilation == (1, 1)
    small = 4 * height * width * inputs * outputs <= LARGEST_SPECTRUM
    return plain and small and count >= 8 and h * w >= 25 and min(inputs, outputs) >= 32


def _waves(frequencies: int, places: int, period: int) -> Array:
    turns = np.outer(np.arange(frequencies), np.arange(places)) / period
    return np.exp(-2j * np.pi * turns).astype(np.complex64)


def _in_parts(matrix: Array) -> Array:
    """A complex matrix as a real one, (rows, 2, columns, 2), for numbers kept as their 2 parts."""
    parts = [[matrix.real, -matrix.imag], [matrix.imag, matrix.real]]
    return np.transpose(parts, (2, 0, 3, 1))


def convolution(kernel: Array, height: int, width: int) -> Callable[[Array], Array]:
    """A function from a padded batch (N, height, width, in) to (N, rows, columns, out).

    The batch may lack its last channels, which then count as zero. Real and imaginary parts are
    kept apart, since the pictures have none of the latter and the result needs none.
    """
    h, w, inputs, outputs = kernel.shape
    rows, columns, half = height - h + 1, width - w + 1, width // 2 + 1
    waves_down, waves_across = _waves(height, height, height), _waves(half, width, width)
    spectrum = (waves_across[:, :w] @ kernel.reshape(h, w, -1)).swapaxes(0, 1)
    spectrum = (waves_down[:, :h] @ spectrum).conj().reshape(half, height, inputs, outputs)
    real, imaginary = spectrum.real.copy(), spectrum.imag.copy()
    # A real picture's other frequencies mirror these, so most of them count twice.
    counts = np.where(2 * np.arange(half) % width, 2, 1).astype(np.float32) / (height * width)
    across = _in_parts(waves_across)[..., 0].reshape(2 * half, width)
    down = _in_parts(waves_down).swapaxes(2, 3).reshape(2 * height, 2 * height)
    up = _in_parts(waves_down[:, :rows].conj().T).swapaxes(0, 1).reshape(2 * rows, 2 * height)
    back = _in_parts(waves_across[:, :columns].conj().T * counts)[:, 0].reshape(columns, 2 * half)

    def convolve(x: Array) -> Array:
        count, _, _, live = x.shape
        before = np.empty((2 * half, height, count, live), np.float32)
        after = np.empty((half, 2 * rows, count * outputs), np.float32)
        np.matmul(across, x, out=before.transpose(2, 1, 0, 3))
        for f, column in enumerate(before.reshape(half, 2 * height, -1)):  # each fits the cache
            z = (down @ column).reshape(height, 2 * count, live)
            by_real, by_imaginary = (
                (z @ part[f, :, :live]).reshape(height, 2, -1) for part in (real, imaginary)
            )
            by_real[:, 0] -= by_imaginary[:, 1]  # (a + bi)(c + di) = (ac - bd) + (bc + ad)i
            by_real[:, 1] += by_imaginary[:, 0]
            np.matmul(up, by_real.reshape(2 * height, -1), out=after[f])
        after = after.reshape(2 * half, rows, count, outputs).transpose(2, 1, 0, 3)
        return np.matmul(back, after, order="C")

    return convolve
