"""Matrix-based marginal Fisher analysis (Xu, Yan, Tao, Lin and Zhang, IEEE TIP 2007).

It is DATER with other deviations: the differences along the edges of two neighbour graphs.
"""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.scatter import sample_mean
from gaitsub.algebra.stacks import LazyStack, floating
from gaitsub.evaluation.distances import l2
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.dater import DATER, alternate_discriminants
from gaitsub.methods.tensor.multilinear import matrix_shape
from gaitsub.methods.training_set import TrainingSet
from gaitsub.runtime.threads import thread_map

DISTANCES_AT_ONCE = 1 << 23


def neighbour_graphs(
    samples: np.ndarray, labels: np.ndarray, neighbours: int, pairs: int
) -> tuple[np.ndarray, np.ndarray]:
    """The edges (E, 2) of the intrinsic graph and of the penalty graph.

    The first joins each sample to its nearest of the same class. The second holds, for each class,
    the closest pairs that have one end outside it.
    """
    vectors = samples.reshape(len(samples), 1, -1)
    measure = l2(vectors, None)

    def class_edges(label: int) -> tuple[np.ndarray, np.ndarray]:
        members, others = np.flatnonzero(labels == label), np.flatnonzero(labels != label)
        near, margin, lengths = [], [], []
        for rows in np.array_split(members, -(-len(members) * len(labels) // DISTANCES_AT_ONCE)):
            distances = measure(vectors[rows]).T
            distances[np.arange(len(rows)), rows] = np.inf
            nearest = np.argsort(distances[:, members], kind="stable")[:, : min(neighbours, len(members) - 1)]
            near.append(np.column_stack([np.repeat(rows, nearest.shape[1]), members[nearest.ravel()]]))
            outside = distances[:, others].ravel()
            closest = _smallest(outside, pairs)
            margin.append(np.column_stack([rows[closest // len(others)], others[closest % len(others)]]))
            lengths.append(outside[closest])
        return np.concatenate(near), np.concatenate(margin)[_smallest(np.concatenate(lengths), pairs)]

    intrinsic, penalty = zip(*thread_map(class_edges, range(labels.max() + 1)), strict=True)
    return _undirected(np.concatenate(intrinsic)), _undirected(np.concatenate(penalty))


def edge_differences(samples: np.ndarray, edges: np.ndarray) -> LazyStack:
    edges = edges if len(edges) else np.zeros((1, 2), int)  # no class has two samples: no scatter
    shape = (len(edges), *samples.shape[1:])
    return LazyStack(shape, lambda rows: samples[edges[rows, 0]] - samples[edges[rows, 1]])


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(values, min(count, len(values)) - 1)[:count]


def _undirected(edges: np.ndarray) -> np.ndarray:
    return np.unique(np.sort(edges), axis=0)


@dataclass(eq=False)
class MMFA(DATER):
    neighbours: int = parameter(3, "k1, the same-subject neighbours of each sample.", low=1, search=(1, 3, 5))
    pairs: int = parameter(
        640, "k2, the closest pairs across each subject's margin.", low=1, search=(40, 160, 640)
    )

    def learn(self, data: TrainingSet) -> None:
        matrix_shape(data)
        samples, self.mean_ = floating(data.samples[:]), sample_mean(data.samples)
        graphs = neighbour_graphs(samples, data.labels, self.neighbours, self.pairs)
        compact, marginal = (edge_differences(samples, edges) for edges in graphs)
        self.projections_ = alternate_discriminants(
            compact, marginal, (self.rows, self.columns), self.iterations, self.ridge
        )
        self.order_features(data)
