"""Principal components of a table that may fill most of the memory. N rows, D columns."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.errors import EigenshapeError

EXACT_COLUMNS = 1500
"""Up to this width the covariance is decomposed whole, and beyond it by subspace iteration."""
MAX_ENTRIES = 1_000_000_000
CHUNK_ENTRIES = 10_000_000


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_ENTRIES:
        raise EigenshapeError(
            f"{rows:,} shapes of {columns:,} features are over the limit of {MAX_ENTRIES:,} "
            "numbers. Use fewer samples, or features='probes', which needs only a few thousand."
        )


class Table:
    """Wide rows are kept in single precision, as offsets from the first so that little is lost."""

    def __init__(self) -> None:
        self._rows: list[np.ndarray] = []
        self._origin: Array | float = 0.0

    def __len__(self) -> int:
        return len(self._rows)

    def append(self, row: Array) -> None:
        check_size(len(self) + 1, len(row))
        if len(row) <= EXACT_COLUMNS:
            self._rows.append(row)
            return
        if not self._rows:
            self._origin = row
        self._rows.append((row - self._origin).astype(np.float32))

    def chunks(self) -> Iterator[Array]:
        """Fresh arrays of a few rows each."""
        step = max(CHUNK_ENTRIES // len(self._rows[0]), 1)
        for start in range(0, len(self), step):
            chunk = np.array(self._rows[start : start + step], dtype=float)
            chunk += self._origin
            yield chunk


class Components(NamedTuple):
    """`vectors` (D, k) are orthonormal, for features scaled by the root of their weights."""

    mean: Array
    spectrum: Array
    vectors: Array
    total: float


def centred(table: Table, mean: Array, root: Array) -> Iterator[Array]:
    for chunk in table.chunks():
        chunk -= mean
        chunk *= root
        yield chunk


def components(table: Table, root: Array, orders: Indices, wanted: int) -> Components:
    """Each row counts once for each of the `orders` (g, D) of its columns, of which `root` must be
    independent. At least the `wanted` leading components are accurate."""
    mean = (sum(chunk.sum(axis=0) for chunk in table.chunks()) / len(table))[orders].mean(axis=0)  # type: ignore[index]
    count = len(table) * len(orders)
    if len(root) <= EXACT_COLUMNS:
        plain = np.asarray(sum(chunk.T @ chunk for chunk in centred(table, mean, root)))
        covariance = sum(plain[np.ix_(order, order)] for order in orders) / count
        values, vectors = np.linalg.eigh(covariance)
        total = float(np.trace(covariance))
    else:

        def times_covariance(vectors: Array) -> Array:
            product = np.zeros_like(vectors)
            for chunk in centred(table, mean, root):
                for order in orders if len(orders) > 1 else [slice(None)]:
                    product[order] += chunk.T @ (chunk @ vectors[order])
            return product / count

        width = min(count, len(root), wanted + max(wanted // 2, 30))
        span = np.random.default_rng(0).normal(size=(len(root), width))
        for _ in range(2):
            span = np.linalg.qr(times_covariance(span))[0]
        values, rotation = np.linalg.eigh(span.T @ times_covariance(span))
        vectors = span @ rotation
        total = sum(float(np.vdot(c, c)) for c in centred(table, mean, root)) / len(table)
    return Components(mean, np.maximum(values[::-1], 0), vectors[:, ::-1], total)


def truncation(found: Components, explained: float, most: int, whole_pairs: bool) -> int:
    """The fewest modes that explain this share of the variance. Round-off is no mode."""
    spectrum = found.spectrum
    floor = max(1e-24 * np.abs(found.mean).max() ** 2, 1e-13 * found.total)
    real = int((spectrum > floor).sum())
    count = min(int(np.searchsorted(np.cumsum(spectrum), explained * found.total)) + 1, most, real)
    # Modes of equal variance turn into each other under a symmetry, so they stay together.
    while whole_pairs and 0 < count < real and spectrum[count] > (1 - 1e-4) * spectrum[count - 1]:
        count += 1
    return count
