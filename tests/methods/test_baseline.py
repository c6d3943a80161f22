import numpy as np
import pytest

from gaitsub import make_method
from gaitsub.errors import DataError


def test_score_is_the_median_of_the_best_frame_correlations(match):
    samples = (np.random.default_rng(0).random((7, 6, 5, 4)) < 0.4).astype(np.uint8)
    gallery, probe = np.split(samples, [4])
    labels = np.array([0, 0, 1, 1])
    model = make_method("baseline").fit(gallery, labels)
    assert model.project(gallery).dtype == np.uint8

    def correlation(first, second):
        return np.mean((first & second).sum((0, 1)) / (first | second).sum((0, 1)))

    expected = [
        np.median([max(correlation(step, known) for known in gallery[labels == label]) for step in probe])
        for label in (0, 1)
    ]
    distances = match(model, model.project(gallery), np.arange(2), model.project(probe), [2, 2], [3])
    np.testing.assert_allclose(1 - distances[0], expected, 1e-5)


def test_averages_are_refused_with_the_remedy(labelled):
    with pytest.raises(DataError, match="--kind half-cycle"):
        make_method("baseline").fit(*labelled(6, 5))
