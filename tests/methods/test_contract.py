"""What every named method promises."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from gaitsub import DataError, make_method
from gaitsub.algebra.stacks import BLOCK_VALUES, LazyStack
from gaitsub.methods import METHODS
from gaitsub.runtime.threads import threads

pytestmark = pytest.mark.parametrize("name", METHODS)

# The same code with fewer repeats.
QUICK = {
    "band-kda": {
        "distortions": 1,
        "people": 5,
        "landmarks": 30,
        "band_rows": 8,
        "streams": "outline,straight",
    },
    "rumlda-a": {"learners": 3},
    "dtrod": {"features": 8},
}


def make(name):
    return make_method(name, **QUICK.get(name, {}))


def walkers(counts=(5, 5, 5, 5), shape=(16, 12, 4)):
    """Binary half cycles: each subject has an outline of their own, and the side borders stay empty."""
    random = np.random.default_rng(0)
    height, width, frames = shape
    labels = np.repeat(np.arange(len(counts)), counts)
    reach = random.uniform(0.05, 0.35, (len(counts), height, 1, 1))[labels]
    reach = reach + random.uniform(-0.04, 0.04, (len(labels), height, 1, frames))
    return (np.abs(np.linspace(-0.5, 0.5, width))[:, None] < reach).astype(np.uint8), labels


def assert_same_state(first, second):
    assert first.state().keys() == second.state().keys()
    for key, value in first.state().items():
        np.testing.assert_array_equal(value, second.state()[key], err_msg=key)


def test_restored_state_gives_the_same_features_and_weights(name):
    samples, labels = walkers()
    model = make(name).fit(samples, labels)
    assert all(value.dtype.kind in "biuf" for value in model.state().values())
    restored = make(name).restore({key: value.copy() for key, value in model.state().items()})
    np.testing.assert_allclose(restored.transform(samples), model.transform(samples), rtol=1e-4, atol=1e-5)
    np.testing.assert_array_equal(restored.match_weights(), model.match_weights())


SINGULAR = {
    "a subject with one sample": walkers((4, 1, 3)),
    "one sample each": walkers((1, 1, 1)),
    "tiny": walkers((2, 2), (2, 3, 1)),
    "repeated samples": (np.repeat(walkers((1, 1))[0], 2, 0), np.array([0, 0, 1, 1])),
    "all empty": (np.zeros((4, 16, 12, 4), np.uint8), np.array([0, 0, 1, 1])),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", SINGULAR)
def test_singular_data_gives_finite_features_and_distances(name, case, match):
    samples, labels = SINGULAR[case]
    model = make(name).fit(samples, labels)
    for probes in (samples, 1 - samples):
        features = model.project(probes)
        assert features.size and np.isfinite(features).all()
        assert np.isfinite(match(model, model.project(samples), labels, features)).all()


def test_state_does_not_depend_on_threads(name):
    samples, labels = walkers((30, 30, 30), (16, 12, 64))
    assert samples.size > BLOCK_VALUES  # or there would be nothing to share out
    with threads(1):
        first = make(name).fit(samples, labels)
    with threads(2):
        assert_same_state(first, make(name).fit(samples, labels))


def test_lazy_samples_give_the_same_state(name):
    samples, labels = walkers()
    lazy = LazyStack(samples.shape, samples.__getitem__)
    assert_same_state(make(name).fit(lazy, labels), make(name).fit(samples, labels))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_input_is_untouched_and_sets_the_precision(name, dtype):
    samples, labels = walkers()
    samples = samples.astype(dtype)
    samples.flags.writeable = labels.flags.writeable = False
    expected = np.float64 if dtype == np.float64 else np.float32
    exceptions = {"band-kda": np.float32, "baseline": dtype}
    assert make(name).fit_transform(samples, labels).dtype == exceptions.get(name, expected)


def test_double_precision_is_kept_all_the_way(name):
    """A change that single precision would round away shows in the features, except in band-kda's."""
    samples, labels = walkers()
    samples = samples + 0.25
    nudged = samples + 1e-10 * np.random.default_rng(0).random(samples.shape)
    model = make(name).fit(samples, labels)
    features = model.transform(samples)
    change = np.abs(model.transform(nudged) - features).max() / np.abs(features).max()
    if name == "band-kda":
        assert change == 0
    else:
        assert 1e-13 < change < 1e-7


def test_walks_project_as_their_samples_do(name):
    samples, labels = walkers()
    model = make(name).fit(samples, labels)
    features, counts = model.project_walks(samples[:5], np.array([2, 3]))
    np.testing.assert_array_equal(features, model.project(samples[:5]))
    assert counts.tolist() == [2, 3]


def test_a_method_for_averages_learns_the_same_from_half_cycles(name):
    samples, labels = walkers()
    averages = samples.mean(axis=3, dtype=np.float32)
    if make(name).takes == "half-cycles":
        with pytest.raises(DataError, match="--kind half-cycle"):
            make(name).fit(averages, labels)
        return
    from_averages = make(name).fit_transform(averages, labels)
    same = np.array_equal(from_averages, make(name).fit_transform(samples, labels))
    assert same == (make(name).takes == "averages")


def test_clone_learns_the_same_inside_a_pipeline(name):
    samples, labels = walkers()
    model = make(name).fit(samples[::2], labels[::2])
    pipeline = clone(make_pipeline(model, KNeighborsClassifier(1)))
    assert not pipeline[0].__sklearn_is_fitted__()
    assert pipeline.fit(samples[::2], labels[::2]).score(samples[1::2], labels[1::2]) > 0.5
    assert_same_state(pipeline[0], model)


def test_every_value_to_search_is_allowed(name):
    for key, declared in make(name).parameters().items():
        for value in declared.search:
            make_method(name, **{key: value})
