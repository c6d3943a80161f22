import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg

from gaitsub.algebra.elastic_net import elastic_net
from gaitsub.methods.tensor.dater import DATER
from gaitsub.methods.tensor.sbda import SBDA, Scatters, constrained_column


@pytest.mark.parametrize("cardinality", [2, 3, 6])
def test_columns_are_sparse_and_stay_independent(labelled, cardinality):
    model = SBDA(rows=5, columns=4, cardinality=cardinality, iterations=10).fit(*labelled(14, 10))
    for projection in model.projections_:
        assert np.count_nonzero(projection, axis=0).max() <= cardinality
        assert np.linalg.svd(projection, compute_uv=False).min() > 0.05


class Recording(SBDA):
    """Keeps what each inner loop returned: V's, U's, V's again, and so on."""

    def solve_side(self, start, scatters):
        side = super().solve_side(start, scatters)
        vars(self).setdefault("sides_solved", []).append(side)
        return side


def bilinear_scatter(left, deviations, right):
    return np.sum((left.T @ deviations @ right) ** 2)


def test_the_stored_objective_is_equation_7_under_its_constraint(labelled):
    """With room for every weight the L1 terms vanish, so the rest can be summed from the definitions."""
    samples, labels = labelled(9, 7)
    mu, alpha = 0.3, 0.5
    model = Recording(4, 3, ridge=0, cardinality=9, mu=mu, alpha=alpha).fit(samples, labels)
    class_means = np.array([samples[labels == label].mean(0) for label in labels])
    within = samples - class_means

    assert len(model.objective_) > 1
    for iteration, stored in enumerate(model.objective_):
        v, u = model.sides_solved[2 * iteration : 2 * iteration + 2]
        j_w = bilinear_scatter(u.dense, within, v.dense)
        j_d = bilinear_scatter(u.sparse - u.dense, within, v.sparse - v.dense)
        squares = np.sum(u.sparse**2) + np.sum(v.sparse**2)
        assert stored == pytest.approx(mu * j_w + (1 - mu) * j_d + alpha * squares)
        assert bilinear_scatter(u.dense, class_means - samples.mean(0), v.dense) == pytest.approx(1)
    for projection, side in zip(model.projections_, (u, v), strict=True):
        np.testing.assert_allclose(projection, side.sparse / np.linalg.norm(side.sparse, axis=0))


@pytest.mark.parametrize("seed", range(3))
def test_the_inner_loop_descends_to_the_minimum_of_equation_14(seed):
    """The inner loop has no early stop. For one column and no L1 term, the minimum is an eigenvalue."""
    random = np.random.default_rng(seed)
    within, between, divergence = (each.T @ each for each in random.normal(size=(3, 12, 4)))
    start = random.normal(size=(4, 1))
    mu, alpha = 0.6, 2.0

    values = []
    for steps in (1, 2, 3, 4, 200):
        solver = SBDA(cardinality=4, mu=mu, alpha=alpha, inner_iterations=steps)
        side = solver.solve_side(start, Scatters(within, between, divergence))
        values.append(side.fit + side.penalty)
    assert np.all(np.diff(values) < 0)

    # The best p for a given v is a ridge regression, which leaves a quadratic form in v.
    gram = (1 - mu) * divergence
    form = mu * within + gram - gram @ np.linalg.solve(gram + alpha * np.eye(4), gram)
    assert values[-1] == pytest.approx(linalg.eigvalsh(form, between).min(), rel=1e-5)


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
