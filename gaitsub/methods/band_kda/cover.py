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
CLEAR_COAT = 0.5  # pixels
COAT_DISTRUST = 4.0
SHINS = 13  # the row at which they begin; cover below it is a shadow
TALL_STREAMS = ("texture", "gabor")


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


def distrust(
    inputs: np.ndarray, coefficients: np.ndarray, bands: list[slice], streams: list[str]
) -> np.ndarray:
    """What to take from the logarithm of each group's weight: (n, streams * bands)."""
    covered = inputs @ coefficients[:-1] + coefficients[-1]
    by_band = np.clip(DISTRUST * (covered - NOISE), 0, MOST_DISTRUST)

    # A clear coat spoils more than the rows that it widens: it may have a collar or a hood.
    above_shins = np.array([band.stop <= SHINS for band in bands])
    coat = np.clip(COAT_DISTRUST * (covered - CLEAR_COAT), 0, MOST_DISTRUST) * above_shins
    by_band[:, :-1] = np.maximum(by_band[:, :-1], coat[:, 1:])
    # Gabor filters are so tall that every band sees it.
    everywhere = np.maximum(by_band, coat.max(axis=1, keepdims=True))
    return np.hstack([everywhere if name in TALL_STREAMS else by_band for name in streams])
