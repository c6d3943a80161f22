import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import ElasticNet, lars_path_gram

from gaitsub.algebra.binary import class_mode_scatters
from gaitsub.algebra.contraction import DenseContraction, OutlineContraction
from gaitsub.algebra.eigen import discriminant_axes
from gaitsub.algebra.elastic_net import elastic_net, elastic_net_at
from gaitsub.algebra.ellipsoid import nearest_on_ellipsoid
from gaitsub.algebra.resample import resize
from gaitsub.algebra.scatter import class_deviations, mode_scatter, mode_scatters
from gaitsub.algebra.stacks import BLOCK_VALUES
from gaitsub.algebra.tensor import mode_product, rank_one_features
from gaitsub.runtime.threads import threads

shapes, seeds = st.lists(st.integers(1, 6), min_size=1, max_size=4), st.integers(0, 1000)


@given(shapes, seeds)
def test_mode_products_are_the_sums_that_define_them(shape, seed):
    random = np.random.default_rng(seed)
    block, mode = random.normal(size=(3, *shape)), seed % len(shape)
    matrix = random.normal(size=(shape[mode], 2))
    plain = np.moveaxis(np.tensordot(block, matrix, (mode + 1, 0)), -1, mode + 1)
    np.testing.assert_allclose(mode_product(block, matrix, mode), plain, atol=1e-12)

    vectors, plain = [random.normal(size=(size, 1)) for size in shape], block
    for vector in reversed(vectors):
        plain = plain @ vector[:, 0]
    np.testing.assert_allclose(rank_one_features(block, vectors)[:, 0], plain, atol=1e-10)


@given(shapes, seeds, st.booleans())
def test_contracting_the_outline_equals_contracting_the_samples(shape, seed, binary):
    random = np.random.default_rng(seed)
    samples = random.random((5, 4, *shape))
    samples = (samples > 0.5).astype(np.uint8) if binary else samples
    vectors = [random.normal(size=size) for size in samples.shape[1:]]
    outline, dense = OutlineContraction(samples), DenseContraction(samples.astype(float))
    for mode in [*range(len(vectors))] * 2:
        np.testing.assert_allclose(outline(vectors, mode), dense(vectors, mode), atol=1e-10)
        vectors[mode][:] = random.normal(size=len(vectors[mode]))  # what was kept must not outlive its vector


@pytest.mark.parametrize("frames", [5, 40])
def test_shards_and_threads_leave_a_contraction_as_it_is(monkeypatch, frames):
    random = np.random.default_rng(0)
    samples = (random.random((3 * BLOCK_VALUES // (600 * frames), 30, 20, frames)) < 0.02).astype(np.uint8)
    vectors = [random.normal(size=size) for size in samples.shape[1:]]
    whole = OutlineContraction(samples)
    monkeypatch.setattr("gaitsub.algebra.contraction.SHARD_BLOCKS", 1)
    with threads(2):
        sharded = OutlineContraction(samples)
        assert len(sharded.shards) > 2
        for mode in range(3):
            np.testing.assert_allclose(sharded(vectors, mode), whole(vectors, mode), rtol=0, atol=1e-12)
    plain = np.einsum("nhwt,w,t->nh", samples, *vectors[1:])
    np.testing.assert_allclose(whole(vectors, 0), plain, atol=1e-10)


@given(shapes, seeds, st.integers(3, 150), st.sampled_from([2, 256]))
def test_counting_bits_gives_the_scatters_of_the_deviations(shape, seed, count, levels):
    random = np.random.default_rng(seed)
    samples = random.integers(levels, size=(count, *shape), dtype=np.uint8)
    labels = random.permutation(count) % 3
    within, between, mean = class_deviations(samples.astype(float), labels)
    expected = [*mode_scatters(within), *mode_scatters(between), mean]
    *scatters, found_mean = class_mode_scatters(samples, labels)
    for found, plain in zip([*scatters[0], *scatters[1]], expected[:-1], strict=True):
        np.testing.assert_allclose(found, plain, atol=1e-8 if levels == 2 else 1e-4 * plain.max() + 0.1)
    np.testing.assert_allclose(found_mean, mean, rtol=1e-5)


@pytest.mark.parametrize("count", [255, 256])
def test_the_sum_of_a_large_class_does_not_overflow(count):
    labels = np.repeat([0, 1], [count, 1])
    *_, mean = class_mode_scatters(np.ones((count + 1, 2, 3), np.uint8), labels)
    np.testing.assert_array_equal(mean, np.ones((2, 3)))


@given(shapes, seeds)
def test_total_scatter_is_within_plus_between(shape, seed):
    samples, labels = (
        np.random.default_rng(seed).normal(size=(9, *shape)),
        np.array([0, 1, 2, 0, 0, 1, 2, 2, 2]),
    )
    within, between, mean = class_deviations(samples, labels)
    for mode, total in enumerate(mode_scatters(samples - mean)):
        np.testing.assert_allclose(
            mode_scatter(within, mode) + mode_scatter(between, mode), total, atol=1e-10
        )


@given(seeds)
def test_discriminant_axes_diagonalise_both_scatters(seed):
    between, within = (each.T @ each for each in np.random.default_rng(seed).normal(size=(2, 20, 5)))
    values, axes = discriminant_axes(between, within)
    np.testing.assert_allclose(axes.T @ within @ axes, np.eye(5), atol=1e-9)
    np.testing.assert_allclose(axes.T @ between @ axes, np.diag(np.sort(values)[::-1]), atol=1e-9)


@pytest.mark.parametrize("scale", [1, 1e-9])
@pytest.mark.parametrize("cardinality", [1, 4, 9])
def test_elastic_net_agrees_with_coordinate_descent_at_any_scale(cardinality, scale):
    random = np.random.default_rng(cardinality)
    design, target, ridge = random.normal(size=(40, 12)), random.normal(size=12), 0.5
    weights, beta = elastic_net(design.T @ design, scale * target, ridge, cardinality)
    assert np.count_nonzero(weights) == cardinality
    l1, l2 = beta / scale / 80, ridge / 40
    descent = ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), fit_intercept=False, tol=1e-12).fit(
        design, design @ target
    )
    np.testing.assert_allclose(weights / scale, descent.coef_, atol=1e-6)


def correlated_problem(seed):
    """Neighbouring variables are alike, as rows of pixels are, so that weights also leave the path."""
    random = np.random.default_rng(seed)
    design = random.normal(size=(30, 12)).cumsum(axis=1)
    return design.T @ design, random.normal(size=12)


@given(seeds, st.integers(1, 12))
def test_elastic_net_stops_where_scikit_learns_path_first_gets_crowded(seed, cardinality):
    gram, target = correlated_problem(seed)
    penalties, _, path = lars_path_gram(gram @ target, gram + 0.1 * np.eye(12), n_samples=1, method="lasso")
    crowded = np.flatnonzero(np.sum(np.abs(path) > 1e-12, axis=0) > cardinality)
    last = crowded[0] - 1 if len(crowded) else -1
    weights, beta = elastic_net(gram, target, 0.1, cardinality)
    np.testing.assert_allclose(weights, path[:, last], atol=1e-8)
    assert beta == pytest.approx(2 * penalties[last], abs=1e-8)


@given(seeds, st.sampled_from([0, 0.1, 3, 100, 1e6]), st.sampled_from([0, 0.5]), st.booleans())
def test_elastic_net_meets_the_conditions_for_a_minimum_from_any_guess(seed, beta, ridge, twins):
    gram, target = correlated_problem(seed)
    if twins:  # an enlarged picture repeats its rows
        gram = gram[np.arange(12) // 2][:, np.arange(12) // 2]
    for guess in (None, target, -target):
        weights = elastic_net_at(gram, target, ridge, beta, guess)
        slopes = 2 * gram @ (weights - target) + 2 * ridge * weights
        held = weights != 0
        np.testing.assert_allclose(slopes[held], -beta * np.sign(weights[held]), atol=1e-6)
        assert np.all(np.abs(slopes[~held]) <= beta + 1e-6)


@given(seeds, st.sampled_from([0, 1e-3, 1, 100]), st.sampled_from([(4,), (4, 2)]), st.booleans())
def test_no_point_of_an_ellipsoid_is_nearer_than_the_nearest(seed, distance, shape, off_the_first_axis):
    random = np.random.default_rng(seed)
    gains = np.sort(random.random(4))[::-1]
    target = distance * random.normal(size=shape)
    if off_the_first_axis:
        target[0] = 0
    nearest = nearest_on_ellipsoid(target, gains, 0.3)
    assert np.sum(gains @ nearest**2) == pytest.approx(0.3)
    rivals = random.normal(size=(2000, 4, target.size // 4))
    rivals *= np.sqrt(0.3 / np.sum(gains @ rivals**2, axis=1))[:, None, None]
    distances = np.sum((rivals - target.reshape(4, -1)) ** 2, axis=(1, 2))
    assert np.sum((nearest - target) ** 2) <= distances.min() + 1e-9


@given(st.integers(2, 40), st.integers(2, 40))
def test_resizing_keeps_a_constant(old, new):
    np.testing.assert_allclose(resize(np.ones((1, old, 3)), (new,)), np.ones((1, new, 3)), atol=1e-6)
