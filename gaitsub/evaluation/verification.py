"""Verification and open-set figures, from z-normalised scores counted in fine histograms."""

import numpy as np

from gaitsub.algebra.eigen import squared_lengths

# The bins cover z-scores from -8 to 24. Bin 0 is kept for probes that could not be scored.
LOWEST = -8.0
STEP = 0.002
BINS = 16_000
IMPOSTOR = 0  # the rows of a pair of histograms
GENUINE = 1
FALSE_ALARMS = (1, 10)  # per cent
ROUNDING = 1e-9
LEAST_DEVIATION = 1e-30  # for a probe that is equally far from everyone


def z_normalise(distances: np.ndarray) -> np.ndarray:
    """The Gait Challenge's normalisation: each row of (probes, subjects) by its own mean and deviation."""
    scores = distances.mean(axis=1, keepdims=True) - distances
    deviation = np.sqrt(squared_lengths(scores) / scores.shape[1])
    return np.divide(scores, np.maximum(deviation, LEAST_DEVIATION)[:, None], out=scores)


def histograms(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Counts (2, BINS) of impostor and genuine scores. `truth` is each row's genuine column, or -1."""
    bins = np.clip((scores - LOWEST) * (1 / STEP), 1, BINS - 1).astype(np.intp)
    mated = truth >= 0
    genuine = np.bincount(bins[mated, truth[mated]], minlength=BINS)
    everyone = np.bincount(bins.ravel("K"), minlength=BINS)
    return np.stack([everyone - genuine, genuine])


def error_curves(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False alarms and misses in per cent, as the threshold rises past each bin."""
    rejected = np.cumsum(counts, axis=1) / np.maximum(1, counts.sum(axis=1, keepdims=True))
    return 100 * (1 - rejected[IMPOSTOR]), 100 * rejected[GENUINE]


def verification_rates(counts: np.ndarray) -> tuple[float | None, dict[str, float] | None]:
    """The equal error rate, and the verification rate at each of FALSE_ALARMS. None without impostors."""
    if not counts[IMPOSTOR].any():
        return None, None
    alarms, misses = error_curves(counts)
    equal_error = np.interp(0, misses - alarms, (misses + alarms) / 2)
    rates = {}
    for level in FALSE_ALARMS:
        lowest_threshold = np.argmax(alarms <= level + ROUNDING)
        rates[str(level)] = float(100 - misses[lowest_threshold])
    return float(equal_error), rates


def detection_rates(mated: np.ndarray, unmated: np.ndarray) -> dict[str, float] | None:
    """The detection and identification rate, where the threshold lets a share of unmated probes through.

    `mated` holds the best score of each probe ranked first, and minus infinity for the others.
    """
    if not len(unmated):
        return None
    descending = np.sort(unmated)[::-1]
    rates = {}
    for level in FALSE_ALARMS:
        threshold = descending[len(descending) * level // 100]
        rates[str(level)] = float(100 * np.mean(mated > threshold))
    return rates
