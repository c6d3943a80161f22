"""Stretches of consecutive rows, such as the samples of each walk."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


def first_rows(counts: np.ndarray) -> np.ndarray:
    """Where each stretch begins, when they lie end to end."""
    return counts.cumsum() - counts


def span_rows(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The row numbers of stretches that may lie anywhere."""
    shifts = starts - first_rows(counts)
    return shifts.repeat(counts) + np.arange(counts.sum())


def reduce_spans(rows: np.ndarray, counts: np.ndarray, reducer: Callable[..., np.ndarray]) -> np.ndarray:
    """One row for each stretch of `rows`. Every count is at least one."""
    if len(counts) == len(rows):
        return rows
    starts = first_rows(counts)
    reduced = np.empty((len(counts), *rows.shape[1:]), np.result_type(rows, np.float32))
    for size in np.unique(counts):  # stretches of one size are reduced in a single call
        alike = np.flatnonzero(counts == size)
        members = np.arange(size)[:, None] + starts[alike]
        reduced[alike] = reducer(rows[members], axis=0)
    return reduced


class Spans(NamedTuple):
    """Walks, each with the rows that stand for it. All three arrays have the shape (walks,)."""

    walks: np.ndarray  # places in the table of walks
    starts: np.ndarray
    counts: np.ndarray

    @classmethod
    def end_to_end(cls, counts: np.ndarray) -> "Spans":
        return cls(np.arange(len(counts)), first_rows(counts), counts)

    @classmethod
    def joined(cls, *parts: "Spans") -> "Spans":
        return cls(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))

    def rows(self) -> np.ndarray:
        return span_rows(self.starts, self.counts)

    def where(self, keep: np.ndarray | slice) -> "Spans":
        return Spans(*(column[keep] for column in self))

    def usable(self) -> "Spans":
        """Without the walks that have no rows."""
        return self.where(self.counts > 0)
