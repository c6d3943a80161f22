import numpy as np
import pytest
from scipy import linalg, ndimage
from skimage.filters import gabor_kernel

from gaitsub import make_method
from gaitsub.algebra.resample import resize
from gaitsub.methods.band_kda.kernel_discriminant import fit_discriminant, fit_kernel
from gaitsub.methods.stages.descriptors import WAVELENGTHS, edge_histograms, gabor_magnitudes
from gaitsub.methods.stages.distortions import DISTORTIONS, Draws, distorted_copies
from gaitsub.methods.stages.phases import phase_means
from gaitsub.silhouettes.walk import process_walk
from gaitsub.walks.packing import unpack
from tests.tools import walk


def half_cycles(subjects, take=0, **conditions):
    walks = [walk(subject, take, **conditions).astype(np.uint8) for subject in subjects]
    sampled = [process_walk([frames], np.arange(len(frames)), (64, 44), 10) for frames in walks]
    samples = [unpack(each.rows, (64, 44, 10)) for each in sampled]
    return np.concatenate(samples).astype(np.uint8), np.repeat(subjects, list(map(len, samples)))


def test_gabor_magnitudes_follow_scikit_images_filters():
    image = half_cycles([1])[0].mean((0, 3), dtype=np.float32)
    ours = gabor_magnitudes(image[..., None]).reshape(16, len(WAVELENGTHS), 6, 11) ** 2
    for scale, direction in np.ndindex(2, 6):
        sigma = 0.45 * WAVELENGTHS[scale]
        kernel = gabor_kernel(
            1 / WAVELENGTHS[scale], direction * np.pi / 6, sigma_x=sigma, sigma_y=sigma, n_stds=5
        )
        theirs = resize(
            np.abs(ndimage.convolve(image.astype(complex), kernel, mode="constant"))[None], (16, 11)
        )
        assert np.corrcoef(ours[:, scale, direction].ravel(), theirs.ravel())[0, 1] > 0.97


def test_an_edge_votes_for_its_own_signed_direction():
    image = np.zeros((64, 44, 1), np.float32)
    image[:, 11:33] = 1
    votes = edge_histograms(image)[8].reshape(2, 12, 8)[0]
    assert votes[:, :4].sum(1).argmax() == 0 and votes[:, 4:].sum(1).argmax() == 6


def test_phase_means_ignore_where_the_walker_stands():
    samples = half_cycles([1])[0]
    samples[:, :, :4] = samples[:, :, -4:] = 0
    np.testing.assert_allclose(phase_means(np.roll(samples, 3, 2)), phase_means(samples), atol=1e-3)


def test_without_landmarks_the_discriminant_spans_fishers(labelled, scatters):
    vectors, labels = labelled(6)
    vectors = vectors[np.concatenate([np.flatnonzero(labels == each)[:9] for each in range(4)])].astype(
        np.float32
    )
    labels, walks = np.arange(36) // 9, np.arange(36)
    kernel = fit_kernel(vectors, labels, np.zeros(0, int), 1)
    axes = fit_discriminant(kernel, vectors, labels, walks, 3, 0, 1).axes
    assert (
        linalg.subspace_angles(axes, linalg.eigh(*scatters(kernel(vectors), labels))[1][:, -3:]).max() < 0.02
    )


def test_landmarks_separate_what_no_line_can():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 300)
    vectors, labels = (
        np.c_[np.cos(angles), np.sin(angles)].astype(np.float32),
        (np.sin(2 * angles) > 0).astype(int),
    )
    kernel = fit_kernel(vectors, labels, np.arange(40), 2)
    centre, axes, _ = fit_discriminant(kernel, vectors, labels, np.arange(300), 1, 1e-3, 2)
    assert abs(np.corrcoef(((kernel(vectors) - centre) @ axes)[:, 0] > 0, labels)[0, 1]) > 0.9


@pytest.mark.parametrize("change", DISTORTIONS)
@pytest.mark.parametrize("size", [(32, 22), (128, 88)])
def test_each_distortion_changes_a_silhouette_and_leaves_it_one(change, size):
    pictures = resize(half_cycles([1, 2, 3])[0], size).transpose(0, 3, 1, 2).copy()
    changed = change(pictures.copy(), Draws(np.random.default_rng(0), pictures))
    assert changed.min() >= -1e-5 and changed.max() <= 1 + 1e-5
    assert 0 < np.abs(changed - pictures).mean() < 0.12


def test_distorted_half_cycles_stay_binary_and_follow_the_seed():
    samples = half_cycles([1])[0]
    copies = distorted_copies(samples, 2, seed=0)
    assert copies.shape == (2 * len(samples), 64, 44, 10) and set(np.unique(copies)) == {0, 1}
    assert (copies == distorted_copies(samples, 2, 0)).all() and (
        copies != distorted_copies(samples, 2, 1)
    ).any()


def test_a_sample_is_projected_alone():
    model = make_method("band-kda", distortions=2, people=0, landmarks=50).fit(*half_cycles([1, 2, 3]))
    probes = half_cycles([1, 4], 1, surface="C")[0]
    np.testing.assert_allclose(model.transform(probes[:1]), model.transform(probes)[:1], atol=2e-3)


@pytest.mark.parametrize("name", ["rumlda", "sbda"])
def test_the_front_ends_are_options_of_the_papers_methods(name):
    samples, labels = half_cycles([1, 2, 3])
    features = [
        make_method(name, **each).fit_transform(samples, labels)[:, 0]
        for each in ({}, {"gabor": True}, {"distortions": 2})
    ]
    assert len({each.tobytes() for each in features}) == 3
