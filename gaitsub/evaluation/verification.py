"""Verification and open-set figures, from z-normalised scores counted in fine histograms."""

from typing import Any

import numpy as np

LOWEST, STEP, BINS = -8.0, 0.002, 16_000
IMPOSTOR = 0
GENUINE = 1
FALSE_ALARMS = (1, 10)  # per cent


def z_normalise(distances: np.ndarray) -> np.ndarray:
    """The Gait Challenge's normalisation: each probe's scores by their own mean and deviation."""
    scores = distances.mean(1, keepdims=True) - distances
    deviation = np.sqrt(np.einsum("ij,ij->i", scores, scores) / scores.shape[1])
    return np.divide(scores, np.maximum(deviation, 1e-30)[:, None], out=scores)


def histograms(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Counts (2, BINS) of impostor and genuine scores. `truth` is each row's genuine column, or -1."""
    bins = np.clip((scores - LOWEST) * (1 / STEP), 1, BINS - 1).astype(np.intp)
    genuine = np.bincount(bins[truth >= 0, truth[truth >= 0]], minlength=BINS)
    return np.stack([np.bincount(bins.ravel("K"), minlength=BINS) - genuine, genuine])


def error_curves(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False alarms and misses in per cent, as the threshold rises past each bin."""
    impostors, genuine = np.cumsum(counts, 1) / np.maximum(1, counts.sum(1, keepdims=True))
    return 100 * (1 - impostors), 100 * genuine


def verification_rates(counts: np.ndarray) -> dict[str, Any]:
    if not counts[0].any():
        return {"eer": None, "verification_rate": None}
    alarms, misses = error_curves(counts)
    equal = np.interp(0, misses - alarms, (misses + alarms) / 2)
    rates = {str(level): float(100 - misses[np.argmax(alarms <= level + 1e-9)]) for level in FALSE_ALARMS}
    return {"eer": float(equal), "verification_rate": rates}


def detection_rates(mated: np.ndarray, unmated: np.ndarray) -> dict[str, float] | None:
    """The detection and identification rate, where the threshold lets a share of unmated probes through.

    `mated` holds the best score of each probe ranked first, and minus infinity for the others.
    """
    if not len(unmated):
        return None
    ordered = np.sort(unmated)[::-1]
    return {
        str(level): float(100 * np.mean(mated > ordered[len(ordered) * level // 100]))
        for level in FALSE_ALARMS
    }
