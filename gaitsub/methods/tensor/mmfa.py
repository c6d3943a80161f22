"""Matrix-based marginal Fisher analysis: DATER on the differences along the edges of two neighbour graphs."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from gaitsub.algebra.scatter import class_deviations, sample_mean
from gaitsub.algebra.stacks import LazyStack, floating
from gaitsub.evaluation.distances import l2
from gaitsub.methods.kinds import image_shape
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.dater import DATER, alternate_discriminants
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
        members = np.flatnonzero(labels == label)
        others = np.flatnonzero(labels != label)
        near_count = min(neighbours, len(members) - 1)
        near_edges = []
        margin_edges = []
        margin_lengths = []
        for rows in np.array_split(members, ceil(len(members) * len(labels) / DISTANCES_AT_ONCE)):
            distances = measure(vectors[rows]).T  # (rows, n)
            distances[np.arange(len(rows)), rows] = np.inf  # a sample is not its own neighbour
            nearest = np.argsort(distances[:, members], kind="stable")[:, :near_count]
            near_edges.append(np.column_stack([np.repeat(rows, near_count), members[nearest.ravel()]]))

            outward = distances[:, others].ravel()
            closest = _smallest(outward, pairs)
            inner_ends, outer_ends = np.divmod(closest, len(others))
            margin_edges.append(np.column_stack([rows[inner_ends], others[outer_ends]]))
            margin_lengths.append(outward[closest])
        shortest = _smallest(np.concatenate(margin_lengths), pairs)
        return np.concatenate(near_edges), np.concatenate(margin_edges)[shortest]

    intrinsic, penalty = zip(*thread_map(class_edges, range(labels.max() + 1)), strict=True)
    return _undirected(np.concatenate(intrinsic)), _undirected(np.concatenate(penalty))


def edge_differences(samples: np.ndarray, edges: np.ndarray) -> LazyStack:
    """The difference between the two ends of each edge: (E, height, width)."""
    if not len(edges):  # no class has two samples, and a loop gives the scatter of zero that this means
        edges = np.zeros((1, 2), int)
    starts, ends = edges.T
    return LazyStack(
        (len(edges), *samples.shape[1:]), lambda rows: samples[starts[rows]] - samples[ends[rows]]
    )


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of up to `count` smallest values, in no order."""
    return np.argpartition(values, min(count, len(values)) - 1)[:count]


def _undirected(edges: np.ndarray) -> np.ndarray:
    return np.unique(np.sort(edges), axis=0)


@dataclass(eq=False)
class MMFA(DATER):
    """U and V that draw neighbours of one subject together, and part the closest pairs of different ones.

    The learnt attributes are those of `DATER`.

    Reference: Xu, Yan, Tao, Lin and Zhang, "Marginal Fisher analysis and its variants for human gait
    recognition and content-based image retrieval", IEEE TIP 16(11), 2007.
    """

    neighbours: int = parameter(3, "k1, the same-subject neighbours of each sample.", low=1, search=(1, 3, 5))
    pairs: int = parameter(
        640, "k2, the closest pairs across each subject's margin.", low=1, search=(40, 160, 640)
    )

    def learn(self, data: TrainingSet) -> None:
        image_shape(data.samples)
        self.mean_ = sample_mean(data.samples)
        samples = floating(data.samples[:])
        intrinsic, penalty = neighbour_graphs(samples, data.labels, self.neighbours, self.pairs)
        compact = edge_differences(samples, intrinsic)
        marginal = edge_differences(samples, penalty)
        sizes = (self.rows, self.columns)
        self.projections_ = alternate_discriminants(compact, marginal, sizes, self.iterations, self.ridge)

        within, between, _ = class_deviations(data.samples, data.labels)
        self.order_features(within, between)
