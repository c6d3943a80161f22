"""Find where the feet really are, and rescale the body to match.

A walker is scaled by the height of their mask, so grass that hides the feet or a shadow that joins them
changes the size of the whole body. The error is regressed on the coarse outline, from copies with known ones.
"""

from collections.abc import Callable

import numpy as np

from gaitsub.algebra.regression import ridge_regression
from gaitsub.algebra.stacks import Stack
from gaitsub.methods.stages.descriptors import (
    COARSE,
    EDGE_COLUMNS,
    EDGE_DIRECTIONS,
    ROWS,
    as_images,
    edge_histograms,
)
from gaitsub.methods.stages.distortions import DISTORTIONS, distort, misalignment, shadow
from gaitsub.methods.stages.warps import heights, offsets, sample_rows, tent
from gaitsub.runtime.threads import thread_map

EXAMPLES_OF_SAMPLE = 8
MOST_EXAMPLES = 3000
EXAMPLES_AT_ONCE = 100
ERROR_DEVIATION = 0.08  # of the height
LARGEST_ERROR = 0.2
RIDGE = 0.01  # in mean eigenvalues

# The examples' only misplaced foot line is the known one, and a shadow is added below it.
OTHER_FLAWS = {change: share for change, share in DISTORTIONS.items() if change not in (misalignment, shadow)}


def fit_foot_line(samples: Stack, phase_means: Callable[[np.ndarray], np.ndarray], seed: int) -> np.ndarray:
    """Coefficients (inputs + 1,) of the foot line's error. The last is the constant."""
    count = min(MOST_EXAMPLES, EXAMPLES_OF_SAMPLE * len(samples))
    sources = np.arange(count) * len(samples) // count

    def examples(start: int) -> tuple[np.ndarray, np.ndarray]:
        random = np.random.default_rng([seed, 2, start])
        rows, places = np.unique(sources[start : start + EXAMPLES_AT_ONCE], return_inverse=True)
        averages = phase_means(samples[rows]).mean(axis=1, keepdims=True)[places]
        errors = ERROR_DEVIATION * random.standard_normal(len(averages), np.float32)
        shrunk = _rescaled(distort(averages, random, OTHER_FLAWS), 1 + errors)
        return _inputs(distort(shrunk, random, {shadow: DISTORTIONS[shadow]})), errors

    parts = thread_map(examples, range(0, count, EXAMPLES_AT_ONCE))
    inputs, errors = map(np.concatenate, zip(*parts, strict=True))
    return ridge_regression(inputs, errors, RIDGE)


def correct_foot_line(means: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Phase means (n, phases, HEIGHT, WIDTH), each at the size of the training set's walkers."""
    errors = _inputs(means.mean(axis=1, keepdims=True)) @ coefficients[:-1] + coefficients[-1]
    return _rescaled(means, 1 / (1 + np.clip(errors, -LARGEST_ERROR, LARGEST_ERROR)))


def _inputs(averages: np.ndarray) -> np.ndarray:
    """Coarse edge histograms (n, inputs), with the cells joined two by two."""
    cells = edge_histograms(as_images(averages)[:, :, 0], COARSE)
    joined = cells.reshape(ROWS, -1, EDGE_DIRECTIONS, EDGE_COLUMNS // 2, 2, len(averages)).sum(axis=(1, 4))
    return joined.reshape(-1, len(averages)).T


def _rescaled(pictures: np.ndarray, reductions: np.ndarray) -> np.ndarray:
    """Each picture smaller by its factor in `reductions` (n,), about the top of the head."""
    factors = reductions[:, None, None, None]
    columns = offsets(pictures)
    across = tent(columns[:, None] - factors * columns)
    return sample_rows(pictures, factors * heights(pictures)) @ across
