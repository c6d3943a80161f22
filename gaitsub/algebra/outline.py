"""Silhouettes kept as their differences down each column, in the sparse matrices that contract them."""

from __future__ import annotations

from copy import copy
from math import prod

import numpy as np
import scipy

from gaitsub.algebra.stacks import Stack

MOST_TERNARY_DIGITS = 33  # that a double holds exactly


class Outline:
    """The differences of some consecutive samples.

    A place is an index into every mode but the last, such as a pixel. A fibre is one sample's differences
    at one place, along the last mode. Few fibres hold any, and only those are kept, ordered by place.

    rows : slice
    patterns : (patterns, I_N)
        The distinct fibres. An edge can come and go in few ways, so they are some twentieth of all.
    pattern_of : (fibres,)
    by_mode : for each mode, (I_n * samples, places)
        The last mode's matrix holds the differences. Its rows are long, so it is stored by row. The others
        have an entry for each fibre, which `with_sums` fills. Their rows are short, so they are stored by
        place. Either way a row is summed in the order of its places.
    """

    def __init__(self, samples: Stack, parts: list[slice]) -> None:
        self.rows = slice(parts[0].start, parts[-1].stop)
        count = self.rows.stop - self.rows.start
        leading = samples.shape[1:-1]
        places = prod(leading)
        fibres, sample, place_starts = _fibres_by_place(samples, parts)
        of_last_mode = _last_mode_matrix(fibres, sample, place_starts, count)
        self.patterns, self.pattern_of = _distinct_rows(fibres)

        self.by_mode = []
        unfilled = np.empty(len(sample))
        for size, index in zip(leading, np.indices(leading, sample.dtype), strict=True):
            rows = index.ravel().repeat(np.diff(place_starts)) * count + sample
            matrix = scipy.sparse.csc_array((unfilled, rows, place_starts), (count * size, places))
            self.by_mode.append(matrix)
        self.by_mode.append(of_last_mode)

    def fibre_sums(self, vector: np.ndarray) -> np.ndarray:
        """Each fibre contracted with a vector (I_N,) of the last mode."""
        return (self.patterns @ vector).take(self.pattern_of, mode="clip")  # the mode that checks least

    def with_sums(self, mode: int, fibre_sums: np.ndarray) -> scipy.sparse.csc_array:
        """The matrix of an earlier mode, once the last is contracted."""
        matrix = copy(self.by_mode[mode])
        matrix.data = fibre_sums
        return matrix


def _differences(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The entries that differ from the one above, with zeros above the top: flat indices, and the steps."""
    row_size = prod(block.shape[2:])
    changed = np.empty(block.shape, bool)
    np.not_equal(block[:, 0], 0, out=changed[:, 0])
    np.not_equal(block[:, 1:], block[:, :-1], out=changed[:, 1:])
    entries = np.flatnonzero(changed)

    values = block.ravel()
    above = values[entries - row_size]
    entries = entries.astype(np.int32)
    row = entries // row_size
    above[row % block.shape[1] == 0] = 0
    return entries, np.subtract(values[entries], above, dtype=np.float64)


def _fibres(samples: Stack, parts: list[slice]) -> tuple[scipy.sparse.csr_array, np.ndarray]:
    """The fibres (fibres, I_N) that hold a difference, and each one's number, counting the empty ones too."""
    sample_size = prod(samples.shape[1:])
    length = samples.shape[-1]
    found = [_differences(samples[rows]) for rows in parts]
    offsets = [(rows.start - parts[0].start) * sample_size for rows in parts]
    entries = np.concatenate([flat + offset for (flat, _), offset in zip(found, offsets, strict=True)])
    steps = np.concatenate([steps for _, steps in found])

    numbers = entries // length
    firsts = np.flatnonzero(np.diff(numbers, prepend=-1))
    ends = np.append(firsts, len(steps)).astype(np.int32)
    fibres = scipy.sparse.csr_array((steps, entries - numbers * length, ends), (len(firsts), length))
    return fibres, numbers[firsts]


def _fibres_by_place(
    samples: Stack, parts: list[slice]
) -> tuple[scipy.sparse.csr_array, np.ndarray, np.ndarray]:
    """The fibres in the order of their places, each one's sample, and where each place's fibres begin."""
    count = parts[-1].stop - parts[0].start
    places = prod(samples.shape[1:-1])
    fibres, numbers = _fibres(samples, parts)
    sample, place = np.divmod(numbers, places)
    # Turning the rows of this table into columns is a counting sort.
    table = scipy.sparse.csr_array((np.arange(len(place)), place, _bounds(sample, count)), (count, places))
    by_place = table.tocsc()
    return fibres[by_place.data], by_place.indices, by_place.indptr


def _last_mode_matrix(
    fibres: scipy.sparse.csr_array, sample: np.ndarray, place_starts: np.ndarray, count: int
) -> scipy.sparse.csr_array:
    """The last mode's matrix for `count` samples, from what `_fibres_by_place` gives."""
    rows = fibres.indices * count + sample.repeat(np.diff(fibres.indptr))
    shape = (count * fibres.shape[1], len(place_starts) - 1)
    return scipy.sparse.csc_array((fibres.data, rows, fibres.indptr[place_starts]), shape).tocsr()


def _distinct_rows(fibres: scipy.sparse.csr_array) -> tuple[scipy.sparse.csc_array, np.ndarray]:
    """Some of the rows, and for each row the one of those that equals it."""
    count, length = fibres.shape
    if length > MOST_TERNARY_DIGITS or np.any(np.abs(fibres.data) != 1):
        return fibres.tocsc(), np.arange(count)
    # Steps of -1, 0 and 1 are the digits of a number in balanced ternary.
    codes, pattern_of = np.unique(fibres @ 3.0 ** np.arange(length), return_inverse=True)
    examples = np.empty(len(codes), np.intp)
    examples[pattern_of] = np.arange(count)
    return fibres[examples].tocsc(), pattern_of


def _bounds(ascending: np.ndarray, count: int) -> np.ndarray:
    """Where each of the numbers 0 to `count` begins."""
    return np.searchsorted(ascending, np.arange(count + 1)).astype(np.int32)
