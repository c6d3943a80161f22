"""One gallery, made ready for blocks of probes. A large one is read again for each block, part by part."""

from collections.abc import Callable
from itertools import pairwise
from math import ceil

import numpy as np

from gaitsub.evaluation.matching import GROUP_SCALINGS, Index, Matcher
from gaitsub.runtime.threads import thread_map
from gaitsub.walks.spans import Spans, first_rows, reduce_spans

# Past either limit the galleries are large. With these, GREW and its distractors stay well under 4 GB.
HELD_VALUES = 1 << 28  # of features, in all the galleries of a protocol
HELD_WALKS = 1 << 14  # in one gallery
PART_VALUES = 1 << 22
PART_SAMPLES = 2048
BLOCK_SAMPLES = 768  # probe samples; enough for a fast matrix product
BLOCK_DISTANCES = 1 << 27

NO_USABLE_GALLERY = "none of the gallery's walks could be used; `gaitsub info` gives the reasons"


def samples_in_part(galleries: list[Spans], sample_values: int, matcher: Matcher) -> int | None:
    """How many gallery samples to read at once, or None to hold them all."""
    values = sample_values * sum(int(spans.counts.sum()) for spans in galleries)
    large = values > HELD_VALUES or max(len(spans.walks) for spans in galleries) > HELD_WALKS
    if not large or GROUP_SCALINGS[matcher.fusion]:  # a scaling needs every candidate at once
        return None
    return max(1, min(PART_SAMPLES, PART_VALUES // sample_values))


def probe_blocks(counts: np.ndarray, columns: int) -> list[np.ndarray]:
    """The places of probes with these numbers of samples, in blocks of about one size."""
    most_samples = max(1, min(BLOCK_SAMPLES, BLOCK_DISTANCES // columns))
    total = int(counts.sum())
    block_numbers = first_rows(counts) * ceil(total / most_samples) // total
    return np.split(np.arange(len(counts)), 1 + np.flatnonzero(np.diff(block_numbers)))


class Candidates:
    """The walks of a gallery, in the order of their subjects. Distances have a column for each candidate.

    Args:
        read: Gives the features (samples, groups, d) of some of the walks.
        spans: The walks, all of them usable.
        owners: A number for each one's subject.
        by_walk: Whether each walk is a candidate. Otherwise each subject is.
        part_samples: For a gallery that is too large to hold, about how many samples to read at once.

    Attributes:
        subjects: The distinct owners, in order.
        columns_each: Each one's number of columns, which lie together.
    """

    def __init__(
        self,
        read: Callable[[Spans], np.ndarray],
        spans: Spans,
        owners: np.ndarray,
        matcher: Matcher,
        weights: np.ndarray | None,
        by_walk: bool,
        part_samples: int | None = None,
    ) -> None:
        order = np.argsort(owners, kind="stable")
        self.spans = spans.where(order)
        self.subjects, places, walks_each = np.unique(owners[order], return_inverse=True, return_counts=True)
        self.columns_each = walks_each if by_walk else np.ones_like(walks_each)
        self.first_columns = first_rows(self.columns_each)
        self._columns = np.arange(len(order)) if by_walk else places
        self._read = read
        self._matcher = matcher
        self._weights = weights
        self._held = None if part_samples else self._index(slice(None))
        self._parts = self._divide(part_samples) if part_samples else []

    def __len__(self) -> int:
        return int(self._columns[-1]) + 1

    def distances(self, probes: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each probe walk, (walks, columns), and of each probe sample judged alone, (samples, columns)."""
        if self._held:
            return self._held.distances_with_samples(probes, counts)
        by_sample = np.empty((len(probes), len(self)), np.result_type(probes, np.float32))
        by_walk = by_sample if len(counts) == len(probes) else np.empty_like(by_sample[: len(counts)])

        def fill(part: slice) -> None:
            columns = slice(self._columns[part.start], self._columns[part.stop - 1] + 1)
            of_walks, of_samples = self._index(part).distances_with_samples(probes, counts)
            by_walk[:, columns] = of_walks
            if by_sample is not by_walk:
                by_sample[:, columns] = of_samples

        list(thread_map(fill, self._parts))
        return by_walk, by_sample

    def by_subject(self, distances: np.ndarray) -> np.ndarray:
        """(probes, subjects): a subject is as near as the nearest of their columns."""
        return reduce_spans(distances.T, self.columns_each, np.min).T

    def own_columns(self, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The columns of each probe's subject, padded to (probes, most), and which of them are no padding.

        `truth` (probes,) is a place in `subjects`, or negative.
        """
        counts = np.where(truth >= 0, self.columns_each[truth], 0)
        steps = np.arange(max(1, counts.max()))
        real = steps < counts[:, None]
        return np.where(real, self.first_columns[truth][:, None] + steps, 0), real

    def _index(self, part: slice) -> Index:
        spans = self.spans.where(part)
        return Index(self._matcher, self._read(spans), spans.counts, self._columns[part], self._weights)

    def _divide(self, part_samples: int) -> list[slice]:
        """Stretches of walks that divide no column."""
        column_starts = np.flatnonzero(np.diff(self._columns, prepend=-1))
        part_numbers = first_rows(self.spans.counts)[column_starts] // part_samples
        starts = column_starts[np.flatnonzero(np.diff(part_numbers, prepend=-1))]
        return [slice(start, stop) for start, stop in pairwise([*starts.tolist(), len(self._columns)])]
