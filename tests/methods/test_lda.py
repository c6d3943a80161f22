import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from gaitsub import make_method
from gaitsub.methods.linear.lda import LDA


def test_unregularised_features_are_scikit_learns(labelled, assert_parallel):
    samples, labels = labelled(4, 3)
    ours = make_method("lda", pca_energy=1.0, ridge=0.0).fit_transform(samples, labels)
    assert_parallel(ours, LinearDiscriminantAnalysis().fit_transform(samples.reshape(-1, 12), labels))


def test_whitened_features_have_unit_covariance_within_classes(labelled, scatters):
    samples, labels = labelled(6)
    within = scatters(LDA(ridge=0.0).fit_transform(samples, labels), labels)[1]
    np.testing.assert_allclose(within / len(labels), np.eye(3), atol=1e-8)


def test_weights_are_the_inverse_roots_of_the_scatter_ratios(labelled, scatters):
    samples, labels = labelled(6)
    model = LDA(ridge=0.0, weighted=True)
    between, within = scatters(model.fit_transform(samples, labels), labels)
    expected = np.sqrt(within.diagonal() / between.diagonal())
    np.testing.assert_allclose(model.match_weights(), expected / expected[0])
    assert LDA().fit(samples, labels).match_weights() is None
