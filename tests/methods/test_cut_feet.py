import numpy as np
from skimage.transform import resize

from gaitsub import make_method
from gaitsub.methods.stages.cut_feet import cut_feet


def test_a_copy_is_cut_enlarged_and_trimmed():
    image = np.random.default_rng(0).random((20, 16))
    expected = resize(image[:16], (20, 20), order=1, mode="edge")[:, 2:-2]
    # The last row is interpolated towards the first that was cut.
    np.testing.assert_allclose(cut_feet(image[None], 0.2)[0, :-1], expected[:-1], atol=1e-6)


def test_lda_sync_learns_from_the_copies_and_averages_their_features(labelled):
    samples, labels = labelled(10, 4)
    copies = [cut_feet(samples, share) for share in (0, 0.1, 0.2)]
    plain = make_method("lda").fit(np.concatenate(copies), np.tile(labels, 3))
    ours = make_method("lda-sync", synthetic_templates=3, synthetic_cut=0.2).fit_transform(samples, labels)
    np.testing.assert_allclose(ours, np.mean([plain.transform(each) for each in copies], 0), atol=1e-6)
