"""Sums of products, where a network spends its time."""

import sys

import numpy as np

from .arrays import Array

# NumPy hands `@` to a BLAS library, which its WebAssembly build lacks.
HAS_BLAS = sys.platform != "emscripten"


def dot_rows(rows: Array, weights: Array) -> Array:
    """(..., R, K) and (..., M, K) to (..., R, M): each row's dot product with each weight row."""
    if HAS_BLAS:
        return rows @ weights.mT
    if rows.dtype.kind == "c":
        return np.matvec(weights[..., None, :, :], rows)
    return np.einsum("...rk,...mk->...rm", rows, weights)  # unrolled, so twice as fast as `@`


def add_rows(amounts: Array, rows: Array) -> Array:
    """(N, K) and (K, M) to (N, M), which is `amounts @ rows`."""
    if HAS_BLAS:
        return amounts @ rows
    used = amounts.any(axis=0).nonzero()[0]  # after a ReLU, most amounts are zero
    if 2 * len(used) < len(rows):
        amounts, rows = amounts[:, used], rows[used]
    return np.einsum("nk,km->nm", amounts, rows)
