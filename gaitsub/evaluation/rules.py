"""Rules that turn the distances between samples into distances between walks.

Each takes the distances (gallery samples, probe samples), the number of samples in each gallery walk and
the number in each probe walk. It gives the distances (probe walks, gallery walks).
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gaitsub.algebra.eigen import squared_lengths, unit
from gaitsub.algebra.stacks import floating
from gaitsub.evaluation.distances import Measure
from gaitsub.evaluation.markov import best_path_costs, markov_models
from gaitsub.evaluation.patches import PatchDistances
from gaitsub.evaluation.sliding import median_of_best_cycles, sliding_tanimoto
from gaitsub.walks.spans import first_rows, reduce_spans

SUBJECTS_AT_ONCE = 32  # are blended, so that the work stays in the cache
BLENDING_SHARPNESS = 2  # a walk's share in another falls by this many nats as their cosine falls by 1


class Rule(NamedTuple):
    """A function of that kind, and what is done to the samples before they are measured."""

    reduce: Callable[[Any, np.ndarray, np.ndarray], np.ndarray]
    pools_subject: bool = False  # all of a subject's gallery samples count as one walk
    averages_gallery: bool = False
    averages_probe: bool = False
    blends_walks: bool = False  # each averaged gallery walk is mixed with its subject's similar ones
    average: Callable[..., np.ndarray] = np.mean  # of samples, along an `axis`
    # A rule that follows the frames in order measures them itself, from the gallery's features, counts
    # and weights, and so allows one distance.
    measure: Callable[[np.ndarray, np.ndarray, np.ndarray | None], Measure] | None = None
    distance: str | None = None


def polar_mean(samples: np.ndarray, axis: int) -> np.ndarray:
    """In each group, the mean direction and the mean length. A plain mean shrinks where samples differ."""
    lengths = _lengths(samples).mean(axis=axis)
    return unit(samples.sum(axis=axis)) * lengths[..., None]


def blend_walks(walks: np.ndarray, walks_each: np.ndarray) -> np.ndarray:
    """Mix each averaged walk (walks, groups, d) with those of its subject that resemble it.

    Walks that were filmed alike are better together, and walks from different views are better apart.
    `walks_each` (subjects,) counts each subject's walks, which lie together.
    """
    walks = floating(walks)
    if len(walks) == len(walks_each):
        return walks
    blended = walks.copy()
    starts = first_rows(walks_each)
    for count in set(walks_each.tolist()) - {1}:  # subjects with as many walks are blended together
        rows = starts[walks_each == count, None] + np.arange(count)
        for first in range(0, len(rows), SUBJECTS_AT_ONCE):
            some = rows[first : first + SUBJECTS_AT_ONCE]
            blended[some] = _blend(walks[some])
    return blended


def _blend(walks: np.ndarray) -> np.ndarray:
    """`walks` are (subjects, walks, groups, d)."""
    flat = walks.reshape(*walks.shape[:2], -1)
    products = flat @ flat.swapaxes(1, 2)
    sizes = np.sqrt(products.diagonal(axis1=1, axis2=2))
    cosines = products / np.maximum(sizes[:, :, None] * sizes[:, None], np.finfo(flat.dtype).tiny)
    shares = np.exp(BLENDING_SHARPNESS * (cosines - 1))
    shares /= shares.sum(axis=2, keepdims=True)

    mixed = (shares @ flat).reshape(walks.shape)
    found = _lengths(mixed)
    wanted = shares @ _lengths(walks)  # as in `polar_mean`
    mixed *= (wanted / np.where(found > 0, found, 1))[..., None]
    return mixed


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(squared_lengths(vectors))


def mean_nearest(distances: np.ndarray, gallery: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """The mean, over a probe's samples, of the distance to a gallery walk's nearest sample."""
    return reduce_spans(_nearest(distances, gallery), probes, np.mean)


def median_nearest(distances: np.ndarray, gallery: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """The median of the same distances, as in the SBDA paper."""
    return reduce_spans(_nearest(distances, gallery), probes, _median)


def mutual_nearest(distances: np.ndarray, gallery: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """`mean_nearest` in both directions, added, as in the MPCA paper."""
    from_probes = mean_nearest(distances, gallery, probes)
    from_gallery = mean_nearest(distances.T, probes, gallery)
    return from_probes + from_gallery.T


def image_to_class(
    distances: PatchDistances | np.ndarray, gallery: np.ndarray, probes: np.ndarray
) -> np.ndarray:
    """Each patch of a probe sample finds its own nearest gallery sample. Then the median sample counts."""
    if isinstance(distances, np.ndarray):  # the whole sample is one patch
        return median_nearest(distances, gallery, probes)
    return reduce_spans(distances.nearest(gallery), probes, _median)


def _nearest(distances: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    """From each probe sample to the nearest sample of each gallery walk."""
    return reduce_spans(distances, gallery, np.min).T


def _median(values: np.ndarray, axis: int) -> np.ndarray:
    """For a handful of values, sorting is several times faster than `np.median`."""
    ordered = np.sort(values, axis=axis)
    count = values.shape[axis]
    return (ordered.take((count - 1) // 2, axis) + ordered.take(count // 2, axis)) / 2


RULES = {
    "nearest-mean": Rule(mean_nearest, pools_subject=True, averages_gallery=True),
    "median-nearest": Rule(median_nearest),
    "mutual-nearest": Rule(mutual_nearest),
    "subject-mean": Rule(mean_nearest, pools_subject=True, averages_gallery=True, averages_probe=True),
    "walk-mean": Rule(mean_nearest, averages_gallery=True, averages_probe=True),
    "blended-walks": Rule(
        mean_nearest, averages_gallery=True, averages_probe=True, blends_walks=True, average=polar_mean
    ),
    "mean-nearest": Rule(mean_nearest, pools_subject=True),
    "image-to-class": Rule(image_to_class, pools_subject=True),
    "sliding-cycles": Rule(median_of_best_cycles, measure=sliding_tanimoto, distance="tanimoto"),
    "viterbi": Rule(best_path_costs, measure=markov_models, distance="cosine"),
}
