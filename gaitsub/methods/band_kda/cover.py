"""How much of each band a coat, a bag or a shadow hides, regressed from the copies, where it is known.

A discriminant learns to see through the coats that we draw, but it will not see through a real one. A real
coat does look enough like ours to be noticed, so the bands that it covers are trusted less.
"""

import numpy as np

from gaitsub.algebra.regression import ridge_regression
from gaitsub.methods.band_kda.augmentation import Augmented

RIDGE = 0.01  # in mean eigenvalues
THICKEST_COVER = 4  # pixels added to a row; more hides no more
SEEN_BEFORE = 0.5  # cover counts for less where the discriminants may have learnt from real coats
NOISE = 0.3  # pixels that the regression may find on anyone
DISTRUST = 2.5  # a band's log weight falls by this for each further pixel
MOST_DISTRUST = 2.0  # a broad stranger looks covered too, and their trunk must still count for something


def fit_cover(inputs: np.ndarray, items: Augmented, bands: list[slice]) -> np.ndarray:
    """Coefficients (D + 1, bands) of the pixels that cover each band, from the items' `inputs` (n, D)."""
    covered = np.minimum(items.covered, THICKEST_COVER)
    by_band = np.column_stack([covered[:, band].mean(axis=1) for band in bands])
    real = len(items.samples)
    if not items.shows_variation or real == len(inputs):
        return ridge_regression(inputs, by_band, RIDGE)

    # Some of these walks may have real coats, so they are no examples of the bare body. Most are bare.
    coefficients = ridge_regression(inputs[real:], by_band[real:], RIDGE)
    coefficients[-1] = -np.median(inputs[:real] @ coefficients[:-1], axis=0)
    return SEEN_BEFORE * coefficients


def distrust(inputs: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """What to take from the logarithm of each band's weight: (n, bands)."""
    covered = inputs @ coefficients[:-1] + coefficients[-1]
    return np.clip(DISTRUST * (covered - NOISE), 0, MOST_DISTRUST)
