"""Convolution by Fourier transform: one product a frequency, however large the kernel is.

Two rearrangements halve the cost of the transforms.

    Rows end to end. The picture is read as one long signal, in which the pixel below is `width`
    places further on. One transform then does the work of one for each row and each column.

    Channels in pairs. Two real channels are the two parts of one complex channel z. Whatever
    real weights can do to the pair can be written a z + b conj(z), with complex a and b.
"""

from typing import NamedTuple

import numpy as np

from .arrays import Array, Tree
from .products import dot_rows


class Spectrum(NamedTuple):
    """A kernel, transformed for pictures of one size."""

    weights: Array  # complex (frequencies, output pairs, 2 * input pairs)
    width: int  # of a row in the long signal, with the zeros that part it from the next
    output: tuple[int, int, int]  # rows, columns, channels


def fast_length(least: int) -> int:
    """The first length from `least` on that has no prime factor above 7."""
    while (2 * 3 * 5 * 7) ** least.bit_length() % least:
        least += 1
    return least


def extent(side: int, span: int, before: int, after: int) -> int:
    """A side with its padding. The signal wraps round, so both ends share the same zeros."""
    return max(side + max(before, after), side + before + after - span + 1, span)


def transform_kernel(kernel: Array, size: Tree, padding: Tree) -> Spectrum:
    """Prepare a (h, w, in, out) kernel for pictures of `size` (H, W)."""
    h, w, inputs, outputs = kernel.shape
    (top, bottom), (left, right) = padding
    height, width = extent(size[0], h, top, bottom), extent(size[1], w, left, right)
    length = fast_length(height * width)

    even = np.zeros((h, w, inputs + inputs % 2, outputs + outputs % 2), np.float32)
    even[..., :inputs, :outputs] = kernel * (length**0.5 / 2)  # the root undoes norm="ortho"
    paired = even.view(np.complex64).swapaxes(2, 3)  # (h, w, output pairs, in)
    first, second = paired[..., ::2], 1j * paired[..., 1::2]
    taps = np.stack([first - second, first + second], axis=-1)  # a and b, side by side

    weights = np.zeros((length, *paired.shape[2:]), np.complex64)
    places = (top - np.arange(h))[:, None] * width + (left - np.arange(w))
    weights[places] = taps.reshape(paired.shape)
    np.fft.fft(weights, axis=0, norm="ortho", out=weights)
    rows, columns = size[0] + top + bottom - h + 1, size[1] + left + right - w + 1
    return Spectrum(weights, width, (rows, columns, outputs))


def convolve(spectrum: Spectrum, x: Array, bias: Array) -> Array:
    """(N, H, W, in) to (N, rows, columns, out). Channels missing from `x` count as zero."""
    weights, width, (rows, columns, outputs) = spectrum
    count, height, _, inputs = x.shape
    length, pairs = len(weights), (inputs + 1) // 2

    signal = np.zeros((length, count, 2 * pairs), np.float32)
    grid = signal[: height * width].reshape(height, width, count, -1)
    grid[:, : x.shape[2], :, :inputs] = x.transpose(1, 2, 0, 3)
    z = signal.view(np.complex64)
    np.fft.fft(z, axis=0, norm="ortho", out=z)

    both = np.empty((length, count, pairs, 2), np.complex64)
    both[..., 0] = z
    np.conj(z[0], out=both[0, ..., 1])  # the transform of conj(z) is z's, mirrored and conjugated
    np.conj(z[:0:-1], out=both[1:, ..., 1])
    mixed = dot_rows(both.reshape(length, count, -1), weights[..., : 2 * pairs])

    y = mixed.view(np.float32)[..., :outputs]
    y[0] += bias * length**0.5  # frequency 0 reaches every pixel alike
    np.fft.ifft(mixed, axis=0, norm="ortho", out=mixed)
    return y[: rows * width].reshape(rows, width, count, outputs)[:, :columns].transpose(2, 0, 1, 3)
