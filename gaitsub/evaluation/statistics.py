"""Confidence intervals and a paired test.

Subjects are the unit, since one person's probes are not independent.
A tally is an array (2, subjects, probe sets) of weighted hits and of weights.
"""

import numpy as np

RESAMPLES = 2000
TAIL = 2.5  # per cent on each side of a 95% interval
# Resampling shows only the variation that the subjects in hand have. These are the usual conditions for
# trusting it: enough subjects, and enough of them on each side of the mean.
LEAST_SUBJECTS = 30
LEAST_ON_EACH_SIDE = 10
ROUNDING = 1e-12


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
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (RESAMPLES, len(gains)))
    as_extreme = np.sum(np.abs(signs @ gains) >= abs(gains.sum()) - ROUNDING)
    return float((1 + as_extreme) / (1 + RESAMPLES))
