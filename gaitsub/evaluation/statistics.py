"""Confidence intervals, a paired test, and its correction for many comparisons.

Subjects are the unit, since one person's probes are not independent.
A tally is an array (2, subjects, probe sets) of weighted hits and of weights.
"""

from collections.abc import Sequence

import numpy as np

RESAMPLES = 2000
TAIL = 2.5  # per cent on each side of a 95% interval
# Resampling shows only the variation that the subjects in hand have. These are the usual conditions for
# trusting it: enough subjects, and enough of them on each side of the mean.
LEAST_SUBJECTS = 30
LEAST_ON_EACH_SIDE = 10
ROUNDING = 1e-12
# The paired test draws until it has seen enough extreme cases to know p within a tenth of itself. Its
# smallest p stays under 0.001 when it is corrected for up to a hundred comparisons.
ENOUGH_EXTREMES = 100
MOST_SWAPS = 100_000
LEAST_P = 1 / (1 + MOST_SWAPS)


def mean_rate(tally: np.ndarray) -> np.ndarray:
    """The plain mean over probe sets, from hits and weights (2, ..., sets) summed over subjects."""
    hits, weights = tally
    rates = np.divide(hits, weights, out=np.zeros_like(hits), where=weights > 0)
    scored_sets = np.count_nonzero(weights, axis=-1)
    return 100 * rates.sum(axis=-1) / np.maximum(1, scored_sets)


def interval(tally: np.ndarray) -> list[float]:
    """The 95% interval of the mean rate."""
    if _varied_enough(tally):
        return _bootstrap_interval(tally)
    return _cautious_interval(tally)


def _varied_enough(tally: np.ndarray) -> bool:
    """Whether the bootstrap can be trusted."""
    hits, weights = tally
    set_rates = hits.sum(axis=0) / np.maximum(weights.sum(axis=0), ROUNDING)
    surplus = (hits - weights * set_rates).sum(axis=1)
    on_each_side = min(np.sum(surplus > ROUNDING), np.sum(surplus < -ROUNDING))
    return len(hits) >= LEAST_SUBJECTS and on_each_side >= LEAST_ON_EACH_SIDE


def _bootstrap_interval(tally: np.ndarray) -> list[float]:
    count = tally.shape[1]
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return np.percentile(mean_rate(draws @ tally), [TAIL, 100 - TAIL]).tolist()


def _cautious_interval(tally: np.ndarray) -> list[float]:
    """Allow for one more subject, who always misses for the low end and always hits for the high end.

    The subjects get random shares from a flat Dirichlet distribution. With one probe for each subject,
    this is the exact binomial interval of Clopper and Pearson.
    """
    hits, weights = tally
    usual_weights = weights.sum(axis=0) / np.maximum(1, np.count_nonzero(weights, axis=0))
    shares = np.random.default_rng(0).dirichlet(np.ones(len(hits) + 1), RESAMPLES)

    def rates_with(extra_hits: np.ndarray) -> np.ndarray:
        extended = np.stack([np.vstack([hits, extra_hits]), np.vstack([weights, usual_weights])])
        return mean_rate(shares @ extended)

    low = np.percentile(rates_with(np.zeros_like(usual_weights)), TAIL)
    high = np.percentile(rates_with(usual_weights), 100 - TAIL)
    return [float(low), float(high)]


def paired_p_value(first: np.ndarray, second: np.ndarray) -> float:
    """A two-sided permutation test that swaps two methods' tallies for whole subjects."""
    first_hits, weights = first
    second_hits, _ = second
    gains = ((first_hits - second_hits) / np.maximum(weights.sum(axis=0), ROUNDING)).sum(axis=1)
    observed = abs(gains.sum())
    if observed < ROUNDING:
        return 1.0
    # Hoeffding's bound spares the draws where none of them could be expected to be as extreme.
    if 2 * np.exp(-(observed**2) / (2 * (gains @ gains))) < LEAST_P:
        return LEAST_P

    random = np.random.default_rng(0)
    swaps = 0
    as_extreme = 0
    while as_extreme < ENOUGH_EXTREMES and swaps < MOST_SWAPS:
        signs = random.choice([-1.0, 1.0], (RESAMPLES, len(gains)))
        as_extreme += int(np.sum(np.abs(signs @ gains) >= observed - ROUNDING))
        swaps += RESAMPLES
    return (1 + as_extreme) / (1 + swaps)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction. Calling those under a level different errs at all no more often than that.

    The smallest of m values is multiplied by m, the next by m - 1 and so on, and none overtakes a larger one.
    """
    order = np.argsort(p_values, kind="stable")
    factors = np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(factors * np.array(p_values)[order])
    return np.minimum(corrected, 1).tolist()
