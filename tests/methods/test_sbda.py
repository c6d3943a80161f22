import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg

from gaitsub.algebra.elastic_net import elastic_net
from gaitsub.methods.tensor.dater import DATER
from gaitsub.methods.tensor.sbda import SBDA, constrained_column


@pytest.mark.parametrize("cardinality", [2, 3, 6])
def test_columns_are_sparse_and_stay_independent(labelled, cardinality):
    model = SBDA(rows=5, columns=4, cardinality=cardinality, iterations=10).fit(*labelled(14, 10))
    for projection in model.projections_:
        assert np.count_nonzero(projection, axis=0).max() <= cardinality
        assert np.linalg.svd(projection, compute_uv=False).min() > 0.05
    assert len(model.objective_) > 1 and np.all(np.diff(model.objective_) < 0)


def test_mu_of_one_is_dater(labelled):
    data = labelled(9, 7)
    np.testing.assert_array_equal(SBDA(4, 3, mu=1).fit_transform(*data), DATER(4, 3).fit_transform(*data))


def test_one_elastic_net_step_tends_to_dater_as_the_penalties_vanish(labelled, scatters):
    """Theorem 1, with P_U = 0, where S_D is S_W."""
    samples, labels = labelled(9, 7)
    rows, columns = DATER(4, 3).fit(samples, labels).projections_
    divergence = scatters(samples.swapaxes(1, 2) @ rows, labels)[1]
    errors = [
        np.abs(elastic_net(divergence, columns[:, 0], alpha, 7)[0] - columns[:, 0]).max()
        for alpha in (1, 1e-3, 1e-7)
    ]
    assert errors == sorted(errors, reverse=True) and errors[-1] < 1e-6


@pytest.mark.parametrize("mu", [0.3, 0.99])
def test_one_side_tends_to_two_dimensional_lda(labelled, scatters, assert_parallel, mu):
    """Theorem 3."""
    samples, labels = labelled(9, 7)
    model = SBDA(columns=3, sides="columns", cardinality=7, mu=mu, alpha=1e-10, ridge=0).fit(samples, labels)
    np.testing.assert_array_equal(model.projections_[0], np.eye(9))
    assert_parallel(
        model.projections_[1], linalg.eigh(*scatters(samples.swapaxes(1, 2), labels))[1][:, :-4:-1]
    )


@given(st.integers(0, 1000), st.sampled_from([0, 1e-3, 1, 100]))
def test_a_column_meets_its_constraint_at_least_cost(seed, strength):
    random = np.random.default_rng(seed)
    cost, between = (each.T @ each for each in random.normal(size=(2, 8, 4)))
    pull = strength * random.normal(size=4)
    best = constrained_column(cost, pull, between, 0.3)
    assert best @ between @ best == pytest.approx(0.3)
    rivals = random.normal(size=(2000, 4))
    rivals *= np.sqrt(0.3 / np.sum(rivals @ between * rivals, 1))[:, None]
    assert (
        best @ cost @ best - 2 * pull @ best
        <= np.min(np.sum(rivals @ cost * rivals, 1) - 2 * rivals @ pull) + 1e-9
    )
