"""Mode scatters of binary samples, by counting bits. That is exact, and several times faster than BLAS."""

from math import ceil, prod

import numpy as np

from gaitsub.algebra.scatter import class_deviations, mode_scatters
from gaitsub.algebra.stacks import LazyStack, Stack, blocks, take
from gaitsub.runtime.threads import thread_map

WORD = 64  # samples, whose bits at one entry make one integer
GROUP_VALUES = 1 << 23  # about this many bits are counted together, so that they stay in the cache

ByMode = list[np.ndarray]  # (I_n, I_n) for each mode


def class_mode_scatters(samples: Stack, labels: np.ndarray) -> tuple[ByMode, ByMode, np.ndarray]:
    """The unprojected S_W and S_B of every mode, and the mean sample. Any samples will do."""
    of_samples = _binary_grams(samples)
    if of_samples is None:
        deviations, class_offsets, mean = class_deviations(samples, labels)
        return mode_scatters(deviations), mode_scatters(class_offsets), mean

    sums = _class_sums(samples, labels)
    counts = np.bincount(labels).reshape(-1, *[1] * (sums.ndim - 1))
    mean = sums.sum(axis=0, dtype=np.float64) / len(labels)
    of_classes = mode_scatters(LazyStack(sums.shape, lambda rows: sums[rows] / np.sqrt(counts[rows])))
    of_mean = mode_scatters(np.sqrt(len(labels)) * mean[None])
    within = [gram - part for gram, part in zip(of_samples, of_classes, strict=True)]
    between = [gram - part for gram, part in zip(of_classes, of_mean, strict=True)]
    return within, between, mean.astype(np.float32)


def _class_sums(samples: Stack, labels: np.ndarray) -> np.ndarray:
    """The sum of each class's binary samples (C, I_1, ..., I_N), in the narrowest integers that hold it."""
    counts = np.bincount(labels)
    sums = np.zeros((len(counts), *samples.shape[1:]), np.min_scalar_type(counts.max()))
    by_class = np.split(np.argsort(labels, kind="stable"), counts.cumsum()[:-1])

    def add_up(label: int) -> None:
        members = take(samples, by_class[label])
        for rows in blocks(members):
            sums[label] += members[rows].sum(axis=0, dtype=sums.dtype)

    list(thread_map(add_up, range(len(counts))))
    return sums


def _binary_grams(samples: Stack) -> ByMode | None:
    """The sum of x x^T over each mode's vectors x, or None unless the samples are bytes of 0 and 1."""
    if samples[:1].dtype != np.uint8:
        return None
    step = WORD * max(1, GROUP_VALUES // (WORD * prod(samples.shape[1:])))

    def grams_from(start: int) -> ByMode | None:
        group = samples[start : start + step]
        if group.max() > 1:
            return None
        words = _words(group)
        return [_shared_bits(np.moveaxis(words, axis, 0)) for axis in range(1, words.ndim)]

    totals = [np.zeros((size, size)) for size in samples.shape[1:]]
    for grams in thread_map(grams_from, range(0, len(samples), step)):
        if grams is None:
            return None
        for total, gram in zip(totals, grams, strict=True):
            total += gram
    return totals


def _words(group: np.ndarray) -> np.ndarray:
    """Samples (n, ...) as integers (n / 64, ...), with a bit for each sample."""
    count = ceil(len(group) / WORD)
    packed = np.zeros((8 * count, *group.shape[1:]), np.uint8)
    for bit in range(8):
        eighth = group[bit::8]
        packed[: len(eighth)] |= eighth * np.uint8(1 << bit)
    bytes_last = np.moveaxis(packed.reshape(count, 8, *group.shape[1:]), 1, -1)
    return np.ascontiguousarray(bytes_last).view(np.uint64)[..., 0]


def _shared_bits(words: np.ndarray) -> np.ndarray:
    """For integers (I, ...), how many set bits each pair of rows has in common: (I, I)."""
    rows = words.reshape(len(words), -1)
    rows = rows.compress(rows.any(axis=0), axis=1)  # the borders are empty
    shared = np.zeros((len(rows), len(rows)))
    for index in np.flatnonzero(rows.any(axis=1)):
        counts = np.bitwise_count(rows[index] & rows[index:]).sum(axis=1, dtype=np.uint32)
        shared[index, index:] = counts
        shared[index:, index] = counts
    return shared
