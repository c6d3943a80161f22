"""The threshold keeps its promise where the truth is known, because it was drawn."""

import numpy as np
import pytest
from scipy import stats

from gaitsub.evaluation.strangers import Strangers

PRIOR = Strangers(centre=2, centre_error=1, deviation=1.5, deviation_error=0.2, correlation=-0.5)


@pytest.mark.parametrize("people", [1, 3, 15])
def test_the_promise_holds_over_galleries_drawn_from_the_prior(people):
    random = np.random.default_rng(0)
    pairs = people * (people - 1) // 2
    errors = np.array([PRIOR.centre_error, PRIOR.deviation_error])
    covariance = np.outer(errors, errors) * [[1, PRIOR.correlation], [PRIOR.correlation, 1]]
    named = []
    for centre, log_deviation in random.multivariate_normal([2, np.log(1.5)], covariance, 200):
        truth = stats.norm(centre, np.exp(log_deviation))
        threshold = PRIOR.refined(truth.rvs(pairs, random), pairs).threshold(people, 5)
        named.append(1 - truth.cdf(threshold) ** people)
    assert 0.03 < np.mean(named) < 0.06


def test_many_pairs_overrule_a_prior_that_is_far_off():
    scores = np.random.default_rng(0).normal(12, 1.5, 200_000)
    threshold = PRIOR.refined(scores, len(scores)).threshold(600, 1)
    assert 0.005 < 1 - stats.norm.cdf(threshold, 12, 1.5) ** 600 < 0.013


@pytest.mark.parametrize("rate", [1e-6, 1, 99])
def test_the_rate_of_a_threshold_is_the_one_that_made_it(rate):
    assert PRIOR.false_alarm(3, PRIOR.threshold(3, rate)) == pytest.approx(rate, rel=1e-4)
