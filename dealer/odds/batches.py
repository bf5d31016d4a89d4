"""Sums over rounds, with errors that treat each batch of dependent rounds as one observation."""

import math
from collections.abc import Sequence
from itertools import zip_longest

from msgspec import Struct

MIN_BATCH_COUNT = 3
MAX_OPEN_BATCHES = 512
"""Above the number of matches that an entrant can have in play."""


def compute_margin(squared_residuals: float, batch_count: int) -> float | None:
    """Return half the width of a total's 95% interval, or None with too few batches.

    Args:
        squared_residuals: The sum, over batches, of each batch's squared residual.
    """
    if batch_count < MIN_BATCH_COUNT:
        return None
    degrees_of_freedom = batch_count - 1
    students_t = (
        1.96
        + 2.37 / degrees_of_freedom
        + 2.82 / degrees_of_freedom**2
        + 2.56 / degrees_of_freedom**3
    )
    return students_t * math.sqrt(max(squared_residuals, 0) * batch_count / degrees_of_freedom)


def add_vectors(first: Sequence[float], second: Sequence[float]) -> list[float]:
    """Add element by element. The shorter vector is padded with zeros."""
    return [a + b for a, b in zip_longest(first, second, fillvalue=0)]


def _multiply_outer(vector: Sequence[float]) -> list[float]:
    return [a * b for a in vector for b in vector]


class BatchedSum(Struct):
    """Sums of one or more columns. Column 0 counts the rounds, and `total` is column 1.

    A table's batches arrive one after another, but those of different tables may interleave.
    """

    totals: list[float] = []
    closed_count: int = 0
    closed_products: list[float] = []
    """The sum of each closed batch's outer product with itself, row by row."""
    open_batches: dict[int, tuple[int, list[float]]] = {}
    """By table, oldest first: the batch's number and its sums."""

    def add(self, *amounts: float, batch: int, table: int = 0) -> None:
        row = [1, *amounts]
        self.totals = add_vectors(self.totals, row)
        open_batch = self.open_batches.get(table)
        if open_batch and open_batch[0] == batch:
            row = add_vectors(open_batch[1], row)
        elif open_batch:
            self.close_batch(table)
        elif len(self.open_batches) >= MAX_OPEN_BATCHES:
            self.close_batch(next(iter(self.open_batches)))
        self.open_batches[table] = batch, row

    def close_batch(self, table: int) -> None:
        """End the table's open batch, if it has one."""
        if open_batch := self.open_batches.pop(table, None):
            products = _multiply_outer(open_batch[1])
            self.closed_products = add_vectors(self.closed_products, products)
            self.closed_count += 1

    def merge(self, other: BatchedSum) -> None:
        for table in other.open_batches:
            self.close_batch(table)
        self.totals = add_vectors(self.totals, other.totals)
        self.closed_count += other.closed_count
        self.closed_products = add_vectors(self.closed_products, other.closed_products)
        self.open_batches |= other.open_batches

    def compute_products(self) -> list[float]:
        """Return `closed_products` with the open batches included."""
        products = self.closed_products
        for _, row in self.open_batches.values():
            products = add_vectors(products, _multiply_outer(row))
        return products

    @property
    def batch_count(self) -> int:
        return self.closed_count + len(self.open_batches)

    @property
    def rounds(self) -> int:
        return int(self.totals[0]) if self.totals else 0

    @property
    def total(self) -> float:
        return self.totals[1] if self.totals else 0.0

    @property
    def margin(self) -> float | None:
        """Half the width of the total's 95% interval, or None with too few batches."""
        if not self.totals:
            return None
        weights = [-self.total / self.rounds, 1] + [0] * (len(self.totals) - 2)
        squares = sum_products(self.compute_products(), weights, weights)
        return compute_margin(squares, self.batch_count)


def sum_products(
    products: Sequence[float], first: Sequence[float], second: Sequence[float]
) -> float:
    """Return the sum, over batches, of the product of two weighted sums of the batch's columns."""
    return math.sumprod(products, [a * b for a in first for b in second])
