import numpy as np
import pytest
import scipy.io

from gaitsub.evaluation.matching import Index


@pytest.fixture
def labelled():
    """Makes (samples, labels): four subjects of unequal size in double precision, with uneven noise."""

    def make(*shape):
        random = np.random.default_rng(0)
        labels = np.repeat(np.arange(4), [9, 12, 10, 14])
        noise = random.normal(size=(len(labels), *shape)) * random.uniform(0.3, 1.5, shape)
        return 3 + random.normal(size=(4, *shape))[labels] + noise, labels

    return make


@pytest.fixture
def scatters():
    """The textbook (S_B, S_W) of samples (n, I, ...), over the vectors of their first mode."""

    def compute(samples, labels):
        samples = samples.reshape(*samples.shape[:2], -1)
        between = within = 0
        for sample, label in zip(samples, labels, strict=True):
            centre = samples[labels == label].mean(0)
            within += (sample - centre) @ (sample - centre).T
            between += (centre - samples.mean(0)) @ (centre - samples.mean(0)).T
        return between, within

    return compute


@pytest.fixture
def assert_parallel():
    """Column for column, two matrices point along the same lines."""

    def check(ours, theirs):
        cosines = np.sum(ours * theirs, 0) / np.linalg.norm(ours, axis=0) / np.linalg.norm(theirs, axis=0)
        np.testing.assert_allclose(np.abs(cosines), 1, atol=1e-6)

    return check


@pytest.fixture
def match():
    """A model's distances (probe walks, subjects in sorted order), by its own matcher and weights.

    `gallery` and `probes` are features, and `subjects` has one entry for each gallery walk. By default
    every row is a walk of its own.
    """

    def distances(model, gallery, subjects, probes, gallery_counts=None, probe_counts=None):
        if gallery_counts is None:
            gallery_counts = np.ones(len(gallery), int)
        if probe_counts is None:
            probe_counts = np.ones(len(probes), int)
        weights = model.match_weights()
        if weights is not None:
            weights = weights[:, : gallery.shape[-1]]
        index = Index(model.matcher, gallery, np.asarray(gallery_counts), subjects, weights)
        return index.distances(probes, np.asarray(probe_counts))

    return distances


@pytest.fixture(scope="session")
def usf(real_data):
    """USF v1.7 as (half cycles, subjects): the gallery, then probes A to G."""

    def load(name):
        stored = scipy.io.loadmat(real_data / "usf-v1.7" / f"{name}.mat")
        half_cycles = np.ascontiguousarray(1 - np.moveaxis(stored["fea3D"], -1, 0))
        return half_cycles, stored["gnd"].ravel().astype(int)

    return [load(name) for name in ["Gal", *(f"Prb{letter}" for letter in "ABCDEFG")]]
