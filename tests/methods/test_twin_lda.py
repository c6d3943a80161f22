import numpy as np
from scipy.spatial.distance import cdist, pdist

from gaitsub import make_method


def test_distance_is_the_sum_of_both_normalised_class_distances(labelled, match):
    samples, labels = labelled(10, 4)
    expected = 0
    for name in ("lda", "lda-sync"):
        features = make_method(name).fit_transform(samples, labels)
        means = [features[labels == label].mean(0) for label in range(4)]
        expected += cdist(features, means) / pdist(means).mean()

    model = make_method("lda-fusion").fit(samples, labels)
    features = model.project(samples)
    np.testing.assert_allclose(match(model, features, labels, features), expected, atol=1e-6)
