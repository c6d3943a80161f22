"""Means and scatter matrices. Labels are the integers 0 to C - 1, each in use."""

from math import prod

import numpy as np

from gaitsub.algebra.stacks import LazyStack, Stack, blocks, floating, sum_blocks
from gaitsub.algebra.tensor import Projections, mode_gram, multi_mode_product
from gaitsub.runtime.threads import thread_map


def sample_mean(samples: Stack) -> np.ndarray:
    return sum_blocks(lambda block: floating(block).sum(0), samples) / len(samples)


def class_means(samples: Stack, labels: np.ndarray) -> np.ndarray:
    """The mean sample of each class: (C, ...)."""

    def class_sums(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        block, present = floating(samples[rows]), np.unique(labels[rows])
        members = (present[:, None] == labels[rows]).astype(block.dtype)
        return present, members @ block.reshape(len(block), -1)

    counts, size = np.bincount(labels), prod(samples.shape[1:])
    sums = np.zeros((len(counts), size), floating(samples[:1]).dtype)
    for present, part in thread_map(class_sums, blocks(samples, min(1 << 20, 256 * size))):
        sums[present] += part
    sums /= counts[:, None]
    return sums.reshape(-1, *samples.shape[1:])


def centred(samples: Stack, mean: np.ndarray) -> LazyStack:
    mean = mean.astype(floating(samples[:1]).dtype)
    return LazyStack(samples.shape, lambda rows: samples[rows] - mean)


def class_deviations(samples: Stack, labels: np.ndarray) -> tuple[LazyStack, np.ndarray, np.ndarray]:
    """Stacks whose scatter is the within-class and the between-class scatter, and the overall mean."""
    means, counts = class_means(samples, labels), np.bincount(labels)
    mean = np.tensordot((counts / len(labels)).astype(means.dtype), means, 1)
    weights = np.sqrt(counts, dtype=means.dtype).reshape(-1, *[1] * mean.ndim)
    within = LazyStack(samples.shape, lambda rows: samples[rows] - means[labels[rows]])
    return within, (means - mean) * weights, mean


def mode_scatter(deviations: Stack, mode: int = 0, projections: Projections = ()) -> np.ndarray:
    """The scatter (I_n, I_n) of one mode, after the other modes are projected."""
    return sum_blocks(
        lambda block: mode_gram(multi_mode_product(block, projections, skip=mode), mode),
        deviations,
        max(1 << 20, deviations.shape[mode + 1] ** 2),
    )


def mode_scatters(deviations: Stack) -> list[np.ndarray]:
    """The unprojected scatter of every mode, from one pass over the samples."""
    sizes = deviations.shape[1:]
    flat = sum_blocks(
        lambda block: np.concatenate([mode_gram(block, mode).ravel() for mode in range(len(sizes))]),
        deviations,
    )
    parts = np.split(flat, np.cumsum(np.square(sizes))[:-1])
    return [part.reshape(size, size) for part, size in zip(parts, sizes, strict=True)]


def fisher_ratios(within: Stack, between: Stack, projections: Projections = ()) -> np.ndarray:
    """Between-class over within-class scatter, for each entry of the projected, flattened deviations."""

    def squares(block: np.ndarray) -> np.ndarray:
        core = multi_mode_product(block, projections).reshape(len(block), -1)
        return np.einsum("nd,nd->d", core, core)

    spread, separation = sum_blocks(squares, within), sum_blocks(squares, between)
    return separation / np.maximum(spread, 1e-12 * separation.max() + 1e-300)
