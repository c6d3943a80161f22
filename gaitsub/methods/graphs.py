"""The neighbour graphs of the methods that look at a sample's surroundings, and not at its class's mean.

Samples are (n, ...) and labels (n,). A graph is its edges (E, 2), as pairs of sample numbers.
"""

from __future__ import annotations

from collections.abc import Callable
from math import ceil

import numpy as np
import scipy

from gaitsub.evaluation.distances import l2
from gaitsub.runtime.threads import thread_map

DISTANCES_AT_ONCE = 1 << 22


def nearest_within(samples: np.ndarray, labels: np.ndarray, neighbours: int) -> np.ndarray:
    """From each sample to its nearest of the same class, or to all of them if they are too few.

    A sample's edges lie together.
    """

    def class_edges(label: int) -> np.ndarray:
        members = np.flatnonzero(labels == label)
        distances_from = _distances(samples[members])
        edges = []
        for rows in _in_parts(np.arange(len(members)), len(members)):
            distances = distances_from(rows)
            distances[np.arange(len(rows)), rows] = np.inf  # a sample is not its own neighbour
            edges.append(_edges(rows, _smallest(distances, min(neighbours, len(members) - 1))))
        return members[np.concatenate(edges)]

    return np.concatenate(list(map(class_edges, range(labels.max() + 1))))


def nearest_outside(samples: np.ndarray, labels: np.ndarray, neighbours: int) -> np.ndarray:
    """From each sample to its nearest of other classes, or to all of them if they are too few."""
    distances_from = _distances(samples)

    def some_edges(rows: np.ndarray) -> np.ndarray:
        distances = distances_from(rows)
        distances[labels[rows, None] == labels] = np.inf
        return _edges(rows, _smallest(distances, neighbours))

    edges = np.concatenate(list(thread_map(some_edges, _in_parts(np.arange(len(labels)), len(labels)))))
    starts, ends = edges.T
    return edges[labels[starts] != labels[ends]]


def closest_pairs(samples: np.ndarray, labels: np.ndarray, pairs: int) -> np.ndarray:
    """For each class, the closest pairs that have one end outside it."""
    distances_from = _distances(samples)

    def shortlist(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class's closest pairs that start in these rows, and their lengths."""
        distances = distances_from(rows)  # of many classes at once, as one is too small for a fast product
        edges = []
        lengths = []
        for label in np.unique(labels[rows]):
            members = labels[rows] == label
            others = np.flatnonzero(labels != label)
            outward = distances[members][:, others].ravel()
            closest = _smallest(outward, pairs)
            inner_ends, outer_ends = np.divmod(closest, len(others))
            edges.append(np.column_stack([rows[members][inner_ends], others[outer_ends]]))
            lengths.append(outward[closest])
        return np.concatenate(edges), np.concatenate(lengths)

    by_class = np.argsort(labels, kind="stable")
    shortlists = thread_map(shortlist, _in_parts(by_class, len(labels)))
    edges, lengths = map(np.concatenate, zip(*shortlists, strict=True))

    # A class that two parts share has a shortlist from each. The classes still lie in order.
    class_ends = np.bincount(labels[edges[:, 0]]).cumsum()
    candidates = np.split(np.arange(len(edges)), class_ends[:-1])
    return np.concatenate([edges[own[_smallest(lengths[own], pairs)]] for own in candidates])


def adjacency(edges: np.ndarray, count: int) -> scipy.sparse.csr_array:
    """The symmetric matrix (count, count) of how many edges join each pair of samples, either way round."""
    starts, ends = np.concatenate([edges, edges[:, ::-1]]).T
    return scipy.sparse.csr_array((np.ones(len(starts), np.float32), (starts, ends)), (count, count))


def edge_scatter(samples: np.ndarray, joins: scipy.sparse.csr_array, mode: int = 0) -> np.ndarray:
    """The scatter (I_n, I_n) of one mode of the differences along the edges of an `adjacency`.

    It is X^T L X for the graph's Laplacian L, which is far cheaper than making the many differences.
    The samples should be centred, or rounding will swamp those differences.
    """
    vectors = samples.reshape(len(samples), -1)
    pulls = joins.sum(axis=1)[:, None] * vectors - joins @ vectors  # L X
    other_axes = [axis for axis in range(samples.ndim) if axis != mode + 1]
    scatter = np.tensordot(samples, pulls.reshape(samples.shape), (other_axes, other_axes)).astype(float)
    return (scatter + scatter.T) / 2


def _distances(samples: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function from some sample numbers to those samples' distances (rows, n) from all."""
    vectors = samples.reshape(len(samples), 1, -1)
    measure = l2(vectors, None)
    return lambda rows: measure(vectors[rows]).T


def _in_parts(rows: np.ndarray, distances_each: int) -> list[np.ndarray]:
    return np.array_split(rows, min(len(rows), ceil(len(rows) * distances_each / DISTANCES_AT_ONCE)))


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of up to `count` smallest values along the last axis, in no order."""
    return np.argpartition(values, min(count, values.shape[-1]) - 1)[..., :count]


def _edges(rows: np.ndarray, partners: np.ndarray) -> np.ndarray:
    return np.column_stack([rows.repeat(partners.shape[1]), partners.ravel()])
