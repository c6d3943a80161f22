"""What a stranger's walk scores against one enrolled person, and the threshold that follows.

The scores are taken to be normal. Their centre and deviation differ between galleries, and a few people tell
little about them. So both are uncertain, and the threshold allows for that.
"""

from math import hypot
from typing import Self

import msgspec
import numpy as np

from gaitsub.evaluation.normal import normal_cdf, normal_quantile

# Pairs share their people, so n pairs tell as much as n to this power would if they did not.
PAIRS_EXPONENT = 0.75
# Of many scores only the upper half is fitted, or this many of the highest. The others are only counted.
LEAST_CENSORED = 40
MOST_FITTED = 2000
PRIOR_FREEDOM = 2  # the prior is Student's t, so that a gallery unlike all measured ones can overrule it
MEASURED_SPAN = 2  # standard errors: the prior's correlation is not extended to centres beyond this

ZOOMS = 10
SEARCH_STEPS = np.linspace(-8, 8, 33)  # in standard errors
MIXTURE_STEPS = np.linspace(-4, 4, 17)
BISECTIONS = 40


class Strangers(msgspec.Struct, frozen=True):
    """The distribution of strangers' scores, as far as it is known.

    Attributes:
        centre, deviation: Its mean and standard deviation.
        centre_error: The standard error of the centre.
        deviation_error: The standard error of the deviation's logarithm.
        correlation: Of those two errors.
    """

    centre: float
    centre_error: float
    deviation: float
    deviation_error: float
    correlation: float = 0.0

    @classmethod
    def vague(cls, scores: np.ndarray) -> Self:
        """A prior that gives only the scale of these scores."""
        deviation = float(scores.std())
        return cls(float(scores.mean()), 3 * deviation, deviation, 1.0)

    def refined(self, scores: np.ndarray, pairs: int) -> Self:
        """The posterior, given the scores of walks against other people, from so many `pairs` of people."""
        if not len(scores):
            return self
        weight = effective_pairs(pairs) / len(scores)
        fitted = len(scores) if len(scores) < LEAST_CENSORED else min(len(scores) // 2, MOST_FITTED)
        highest = np.sort(scores)[-fitted:].astype(float)

        belief = self
        for _ in range(ZOOMS):  # each grid is laid over the posterior that the last one found
            points = belief._grid(SEARCH_STEPS)
            likelihood = _log_likelihood(points, highest, len(scores) - fitted)
            belief = belief._fitted_to(points, self._log_prior(points) + weight * likelihood)
        return belief

    def widened(self, centre_error: float, deviation_error: float) -> Self:
        """With further errors, which are independent of each other and of those so far."""
        covariance = self.correlation * self.centre_error * self.deviation_error
        centre_error = hypot(self.centre_error, centre_error)
        deviation_error = hypot(self.deviation_error, deviation_error)
        correlation = covariance / (centre_error * deviation_error)
        return type(self)(self.centre, centre_error, self.deviation, deviation_error, correlation)

    def scaled(self, factor: float) -> Self:
        """With its deviation so many times as large."""
        return msgspec.structs.replace(self, deviation=factor * self.deviation)

    def threshold(self, people: int, false_alarm: float) -> float:
        """`false_alarm` is the per cent of strangers' walks that pass it for any of the people."""
        centres, log_deviations = self._grid(MIXTURE_STEPS)
        share = max(false_alarm / 100, np.finfo(float).tiny)
        for_each_person = -np.expm1(np.log1p(-share) / people)
        if_known = centres - np.exp(log_deviations) * normal_quantile(for_each_person)
        low = if_known.min()
        high = if_known.max()
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            if self.false_alarm(people, middle) > false_alarm:
                low = middle
            else:
                high = middle
        return float(high)

    def false_alarm(self, people: int, score: float) -> float:
        """The per cent of strangers' walks that pass this score for any of the people."""
        centres, log_deviations = self._grid(MIXTURE_STEPS)
        standard = (score - centres) / np.exp(log_deviations)
        tails = np.array([normal_cdf(-each) for each in standard.tolist()])
        with np.errstate(divide="ignore"):  # a tail may be the whole
            passing = -np.expm1(people * np.log1p(-tails))
        density = np.exp(-(MIXTURE_STEPS**2) / 2)
        return float(100 * np.average(passing, weights=np.outer(density, density).ravel()))

    def level(self, scores: np.ndarray, pairs: int) -> float:
        """The mean of strangers' scores, from this prior and the same evidence as `refined` takes."""
        if not len(scores):
            return self.centre
        weights = (self.centre_error**-2, effective_pairs(pairs) / self.deviation**2)
        return float(np.average([self.centre, scores.mean()], weights=weights))

    def _mean(self) -> np.ndarray:
        return np.array([[self.centre], [np.log(self.deviation)]])

    def _root(self) -> np.ndarray:
        """The Cholesky factor of the errors' covariance."""
        shared = self.deviation_error * self.correlation
        own = self.deviation_error * np.sqrt(1 - self.correlation**2)
        return np.array([[self.centre_error, 0], [shared, own]])

    def _grid(self, steps: np.ndarray) -> np.ndarray:
        """Centres and logarithms of deviations, (2, points), at these numbers of standard errors."""
        return self._mean() + self._root() @ np.reshape(np.meshgrid(steps, steps), (2, -1))

    def _log_prior(self, points: np.ndarray) -> np.ndarray:
        (centre_error, _), (shared, own) = self._root()
        centre_offsets, deviation_offsets = points - self._mean()
        of_centre = centre_offsets / centre_error
        of_deviation = (deviation_offsets - shared * np.clip(of_centre, -MEASURED_SPAN, MEASURED_SPAN)) / own
        # The deviation's prior stays normal: one pair of people must not be able to drive it to zero.
        return -(PRIOR_FREEDOM + 1) / 2 * np.log1p(of_centre**2 / PRIOR_FREEDOM) - of_deviation**2 / 2

    def _fitted_to(self, points: np.ndarray, log_density: np.ndarray) -> Self:
        """With the moments of a density on this one's search grid."""
        weights = np.exp(log_density - log_density.max())
        centre, log_deviation = np.average(points, axis=1, weights=weights).tolist()
        cell = self._root() * (SEARCH_STEPS[1] - SEARCH_STEPS[0])
        within_cell = cell @ cell.T / 12  # keeps a peak that is narrower than a cell from vanishing
        covariance = np.cov(points, aweights=weights, bias=True) + within_cell
        centre_error, deviation_error = np.sqrt(covariance.diagonal()).tolist()
        correlation = float(covariance[0, 1]) / (centre_error * deviation_error)
        return type(self)(centre, centre_error, float(np.exp(log_deviation)), deviation_error, correlation)


def effective_pairs(pairs: int) -> float:
    return float(pairs**PAIRS_EXPONENT)


def _log_likelihood(points: np.ndarray, highest: np.ndarray, lower: int) -> np.ndarray:
    """For each point, that of the `highest` scores, in rising order, and of `lower` more below them."""
    from scipy.special import log_ndtr  # slow to import, and `identify` never needs it

    centres, log_deviations = points
    standard = (highest[:, None] - centres) / np.exp(log_deviations)
    log_densities = -(standard**2) / 2 - log_deviations
    return log_densities.sum(axis=0) + lower * log_ndtr(standard[0])
