import numpy as np
import pytest
from sklearn.decomposition import PCA

from gaitsub import make_method
from gaitsub.methods.linear.lda import LDA
from gaitsub.methods.tensor.mpca import MPCA


def unfolding_svd(tensors, mode):
    axes, roots, _ = np.linalg.svd(
        np.moveaxis(tensors, mode + 1, 0).reshape(tensors.shape[mode + 1], -1), False
    )
    return roots**2, axes


@pytest.mark.parametrize("shape", [(7, 6), (7, 6, 2), (5, 4, 3, 6)])
def test_one_sweep_from_the_truncated_unfoldings(labelled, assert_parallel, shape):
    samples, labels = labelled(*shape)
    model, centred = MPCA(energy=0.7).fit(samples, labels), samples - samples.mean(0)
    axes, products = [], np.ones(1)
    for mode in range(len(shape)):
        values, vectors = unfolding_svd(centred, mode)
        axes.append(vectors[:, : np.argmax(values.cumsum() >= 0.7 * values.sum()) + 1])
    for mode in range(len(shape)):
        partial = centred
        for other in set(range(len(shape))) - {mode}:
            partial = np.moveaxis(np.moveaxis(partial, other + 1, -1) @ axes[other], -1, other + 1)
        values, vectors = unfolding_svd(partial, mode)
        axes[mode] = vectors[:, : axes[mode].shape[1]]
        products = np.kron(products, values[: axes[mode].shape[1]])
        assert_parallel(model.projections_[mode], axes[mode])
    np.testing.assert_allclose(model.match_weights(), np.sqrt(products.max() / products[model.order_]))


def test_on_vectors_it_is_pca(labelled, assert_parallel):
    samples, labels = labelled(8)
    ours = MPCA(energy=0.9).fit(samples, labels).projections_[0]
    assert_parallel(ours, PCA(0.9).fit(samples).components_.T)


def test_mpca_lda_is_plain_lda_of_the_best_features(labelled):
    samples, labels = labelled(7, 6, 2)
    best = make_method("mpca").fit_transform(samples, labels)[:, :10]
    expected = LDA(ridge=0.0, whiten=False).fit_transform(best, labels)
    ours = make_method("mpca-lda", mpca_features=10).fit_transform(samples, labels)
    np.testing.assert_allclose(ours, expected, atol=1e-8)
