"""Rules that turn the distances between samples into distances between walks."""

from collections.abc import Callable
from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np

from gaitsub.algebra.stacks import Stack
from gaitsub.errors import UsageError
from gaitsub.evaluation.bags import bag_starts, reduce_bags
from gaitsub.runtime.threads import thread_map

PATCH_DISTANCES = 1 << 21  # the most that one thread holds

# (distances (gallery samples, probe samples), gallery counts, probe counts) -> (probe bags, gallery bags)
Reducer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


class Rule(NamedTuple):
    reduce: Reducer
    pools_subject: bool = False  # a gallery bag is all of a subject's samples, not one walk's
    averages_gallery: bool = False
    averages_probe: bool = False


def mean_nearest(distances: np.ndarray, gallery: np.ndarray, probes: np.ndarray) -> np.ndarray:
    return reduce_bags(_nearest(distances, gallery), probes, np.mean)


def median_nearest(distances: np.ndarray, gallery: np.ndarray, probes: np.ndarray) -> np.ndarray:
    return reduce_bags(_nearest(distances, gallery), probes, _median)


def mutual_nearest(distances: np.ndarray, gallery: np.ndarray, probes: np.ndarray) -> np.ndarray:
    return mean_nearest(distances, gallery, probes) + mean_nearest(distances.T, probes, gallery).T


def image_to_class(distances: Stack, gallery: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """Each patch of a probe sample finds its own nearest sample in the bag. Then the median sample."""
    step = max(1, PATCH_DISTANCES // prod(distances.shape[1:]))

    def to_bag(span: tuple[int, int]) -> np.ndarray:
        parts = (distances[start : min(start + step, span[1])].min(0) for start in range(*span, step))
        return reduce(np.minimum, parts).reshape(distances.shape[1], -1).sum(1)

    spans = zip(bag_starts(gallery), np.cumsum(gallery), strict=True)
    return reduce_bags(np.column_stack(list(thread_map(to_bag, spans))), probes, _median)


def _nearest(distances: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    """From each probe sample to the nearest sample of each bag."""
    if len(distances.shape) != 2:
        raise UsageError("the distance 'patches' needs the matching rule 'image-to-class'")
    return reduce_bags(distances, gallery, np.min).T


def _median(values: np.ndarray, axis: int) -> np.ndarray:
    """For a handful of values, sorting is several times faster than `np.median`."""
    ordered, count = np.sort(values, axis=axis), values.shape[axis]
    return (ordered.take((count - 1) // 2, axis) + ordered.take(count // 2, axis)) / 2


RULES = {
    "nearest-mean": Rule(mean_nearest, pools_subject=True, averages_gallery=True),
    "median-nearest": Rule(median_nearest),
    "mutual-nearest": Rule(mutual_nearest),
    "subject-mean": Rule(mean_nearest, pools_subject=True, averages_gallery=True, averages_probe=True),
    "walk-mean": Rule(mean_nearest, averages_gallery=True, averages_probe=True),
    "mean-nearest": Rule(mean_nearest, pools_subject=True),
    "image-to-class": Rule(image_to_class, pools_subject=True),
}
