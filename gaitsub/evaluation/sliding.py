"""The matcher of the HumanID baseline: each cycle of a probe slides along a whole gallery walk.

Features are half cycles (n, frames, pixels). Every probe frame meets every gallery frame, so the cost is
in their intersections. A frame differs from the one before in a few pixels, and those alone are counted.

Reference: Sarkar et al., "The HumanID gait challenge problem", IEEE TPAMI 27(2), 2005.
"""

from typing import Any, NamedTuple

import numpy as np

from gaitsub.algebra.eigen import squared_lengths
from gaitsub.algebra.stacks import floating
from gaitsub.evaluation.distances import LEAST_AREA, Measure
from gaitsub.runtime.threads import thread_map
from gaitsub.walks.spans import first_rows, reduce_spans, span_rows

# Together they keep the work on one tile within the processor's cache.
GALLERY_SAMPLES_AT_ONCE = 128
PROBE_FRAMES_AT_ONCE = 400


class _Changes(NamedTuple):
    """Some half cycles of the gallery, each frame as its difference from the one before."""

    start: np.ndarray  # (pixels,) what stands before every first frame: their usual shape
    steps: list[Any]  # for each frame, a sparse matrix (samples, pixels)
    areas: np.ndarray  # (samples, frames)


def sliding_tanimoto(gallery: np.ndarray, counts: np.ndarray, weights: np.ndarray | None) -> Measure:
    """The distances (m, frames, n) from each probe half cycle to the stretch that begins at each frame.

    A distance is one minus the mean, over the frames, of intersection over union. It is infinite where
    the stretch would pass the end of its walk.
    """
    samples, frames, _ = gallery.shape
    firsts = range(0, samples, GALLERY_SAMPLES_AT_ONCE)
    tiles = [_changes(gallery[first : first + GALLERY_SAMPLES_AT_ONCE]) for first in firsts]
    last_samples = np.cumsum(counts) - 1
    probes_at_once = max(1, PROBE_FRAMES_AT_ONCE // frames)

    def measure(probes: np.ndarray) -> np.ndarray:
        distances = np.empty((samples, frames, len(probes)), floating(probes[:1]).dtype)

        def fill(first: int) -> None:
            some = slice(first, first + probes_at_once)
            sums = _summed_similarities(tiles, probes[some])
            # A stretch that begins after a half cycle's first frame runs on into the next half cycle.
            stretches = sums[:, frames - 1 :]
            stretches[:-1, 1:] += sums[1:, : frames - 1]
            distances[..., some] = 1 - stretches / frames

        list(thread_map(fill, range(0, len(probes), probes_at_once)))
        distances[last_samples, 1:] = np.inf
        return distances

    return measure


def median_of_best_cycles(distances: np.ndarray, gallery: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """The median, over a probe's disjoint cycles, of the distance at the best place in a gallery walk.

    A probe's odd last half cycle is left over. Where either walk is shorter than a cycle, the half cycles
    slide alone.
    """
    best_halves = reduce_spans(distances.min(axis=1), gallery, np.min)  # (gallery walks, n)
    between_walks = best_halves[:, first_rows(probes)].T
    cycles_each = probes // 2
    whole = cycles_each > 0
    if not whole.any():
        return between_walks

    places_in_walk = span_rows(np.zeros_like(probes), cycles_each)
    openings = first_rows(probes).repeat(cycles_each) + 2 * places_in_walk
    from_samples = np.full((len(distances), len(openings)), np.inf, distances.dtype)
    for shifted in distances.swapaxes(0, 1):
        both_halves = shifted[:-1, openings] + shifted[1:, openings + 1]
        np.minimum(from_samples[:-1], both_halves, out=from_samples[:-1])
    from_samples[np.cumsum(gallery) - 1] = np.inf  # the second half would lie in the next walk

    best_cycles = reduce_spans(from_samples, gallery, np.min)
    apart = best_halves[:, openings] + best_halves[:, openings + 1]
    best_cycles = np.where(gallery[:, None] > 1, best_cycles, apart) / 2
    between_walks[whole] = reduce_spans(best_cycles.T, cycles_each[whole], np.median)
    return between_walks


def _narrow(half_cycles: np.ndarray) -> np.ndarray:
    """Binary frames as the smallest integers that can count their pixels, which are the fastest."""
    if ((half_cycles == 0) | (half_cycles == 1)).all():
        return half_cycles.astype(np.min_scalar_type(-half_cycles.shape[-1] - 1))
    return floating(half_cycles)


def _areas(frames: np.ndarray) -> np.ndarray:
    return floating(squared_lengths(frames))


def _changes(half_cycles: np.ndarray) -> _Changes:
    frames = _narrow(half_cycles)
    start = (frames[:, 0].mean(axis=0) > 0.5).astype(frames.dtype)
    steps = [frames[:, 0] - start, *np.diff(frames, axis=1).swapaxes(0, 1)]
    return _Changes(start, [_sparse(step) for step in steps], _areas(frames))


def _sparse(matrix: np.ndarray) -> Any:
    """Several times faster than SciPy's own conversion."""
    from scipy.sparse import csr_array

    rows, columns = np.divmod(np.flatnonzero(matrix != 0), matrix.shape[1])
    row_starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return csr_array((matrix[rows, columns], columns, row_starts), matrix.shape)


def _summed_similarities(tiles: list[_Changes], probes: np.ndarray) -> np.ndarray:
    """The summed similarities (m, 2 frames - 1, n) of the frames that face each other at each lag.

    The lags run from 1 - frames to frames - 1, and say how much later the probe's half cycle begins.
    """
    count, frames, pixels = probes.shape
    backwards = _narrow(probes)[:, ::-1].swapaxes(0, 1).reshape(-1, pixels)  # the last frames first
    probe_areas = np.maximum(_areas(backwards), LEAST_AREA)
    columns = np.ascontiguousarray(backwards.T)

    def to_tile(tile: _Changes) -> np.ndarray:
        sums = np.zeros((len(tile.areas), 2 * frames - 1, count), probe_areas.dtype)
        shared = np.einsum("p,pc->c", tile.start, columns)
        for frame, step in enumerate(tile.steps):
            shared = shared + step @ columns
            similarities = shared.astype(sums.dtype)
            unions = tile.areas[:, frame, None] + probe_areas
            unions -= similarities
            similarities /= unions
            sums[:, frame : frame + frames] += similarities.reshape(-1, frames, count)
        return sums

    return np.concatenate([to_tile(tile) for tile in tiles])
