import numpy as np
import pytest
from scipy import linalg, ndimage
from skimage.filters import gabor_kernel

import gaitsub
from gaitsub import make_method
from gaitsub.algebra.eigen import unit
from gaitsub.algebra.resample import resize
from gaitsub.methods.band_kda import discriminant, reliability
from gaitsub.methods.band_kda.cadence import Cadence, fit_cadence
from gaitsub.methods.band_kda.class_scores import as_class_scores, shared_axes
from gaitsub.methods.band_kda.context import fit_context
from gaitsub.methods.band_kda.decorrelation import decorrelated, fit_decorrelation
from gaitsub.methods.band_kda.foot_line import correct_foot_line
from gaitsub.methods.band_kda.kernels import Experts, Landmarks, fit_whitening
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


def fitted(kernel, vectors, contexts, labels, walks, count, ridge):
    chunks = discriminant.make_chunks(labels, walks)
    (even, odd), _ = discriminant.gather_scatter(
        lambda items: kernel(vectors[items], contexts[items]), chunks, np.zeros(0, int)
    )
    return discriminant.fit_discriminant(even + odd, ridge * kernel.penalty(), count)


def test_the_gathered_scatter_is_the_plain_one(monkeypatch):
    monkeypatch.setattr(discriminant, "CHUNK", 20)
    random = np.random.default_rng(0)
    values = random.normal(size=(120, 5)).astype(np.float32)
    walks = random.permutation(120) % 30
    labels = walks % 7
    chunks = discriminant.make_chunks(labels, walks)
    scatters, means = discriminant.gather_scatter(values.__getitem__, chunks, np.array([3, 4, 29]))

    of_walk = np.array([values[walks == each].mean(0) for each in walks])
    of_subject = np.array([values[labels == each].mean(0) for each in labels])
    for fold, scatter in enumerate(scatters):
        between_walks = (of_walk - of_subject)[labels % 2 == fold]
        inside_walks = (values - of_walk)[labels % 2 == fold]
        plain = between_walks.T @ between_walks + discriminant.WITHIN_WALK * inside_walks.T @ inside_walks
        np.testing.assert_allclose(scatter.within, plain, atol=1e-3)
    np.testing.assert_allclose(means, [values[walks == each].mean(0) for each in (3, 4, 29)], atol=1e-5)


@pytest.mark.parametrize("subjects", [4, 40])
def test_without_landmarks_the_discriminant_spans_fishers(subjects, scatters):
    random = np.random.default_rng(0)
    labels = np.arange(9 * subjects) // 9
    centres = random.normal(size=(subjects, 6)) * [3, 3, 3, 0.3, 0.3, 0.3]
    vectors = (centres[labels] + random.normal(size=(len(labels), 6))).astype(np.float32)
    kernel = Landmarks.at(fit_whitening(vectors, labels), vectors[:0], 1)
    axes = fitted(kernel, vectors, vectors, labels, np.arange(len(labels)), 3, 0).axes
    _, fishers = linalg.eigh(*scatters(kernel(vectors, None), labels))
    assert linalg.subspace_angles(axes, fishers[:, -3:]).max() < 0.02


def test_added_streams_are_least_squares_estimates_of_the_subject(monkeypatch):
    """Two streams see the same people differently. Each must give its regression on the class indicators."""
    monkeypatch.setattr(discriminant, "ROUNDING_RIDGE", 0)
    random = np.random.default_rng(0)
    labels = np.arange(240) % 6
    items = np.arange(240)
    indicators = np.eye(6)[labels] - 1 / 6
    streams = [
        (random.normal(size=(6, 9))[labels] + random.normal(size=(240, 9))).astype(np.float32) for _ in "ab"
    ]
    chunks = discriminant.make_chunks(labels, items)
    found = []
    for values in streams:
        (even, odd), _ = discriminant.gather_scatter(values.__getitem__, chunks, items[:0])
        found.append(as_class_scores(discriminant.fit_discriminant(even + odd, np.zeros((9, 9)), 5)))

    ours = []
    plain = []
    for values, each, axes in zip(streams, found, shared_axes(found, 5), strict=True):
        centred = values - values.mean(0)
        ours.append((values - each.centre) @ axes)
        plain.append(np.sqrt(6) * centred @ np.linalg.lstsq(centred, indicators)[0])
    np.testing.assert_allclose(ours[0] @ ours[1].T, plain[0] @ plain[1].T, atol=2e-3)


def test_decorrelation_levels_the_widest_directions_and_leaves_the_rest():
    random = np.random.default_rng(0)
    shared = random.normal(0, [5, 3, 2], (2000, 3)) @ random.normal(size=(3, 24))
    features = (shared + random.normal(size=(2000, 24))).reshape(2000, 6, 4)
    before, after = (
        linalg.svdvals(each.reshape(2000, -1))
        for each in (features, decorrelated(features, fit_decorrelation(features, 3)))
    )
    np.testing.assert_allclose(after, np.minimum(before, before[3]))


def test_cadences_meet_in_a_gaussian_of_their_ratio_whatever_the_octave():
    octaves = np.linspace(-0.4, 0.4, 41)
    features = Cadence(np.zeros(2, np.float32), 0.08)(np.zeros((41, 1)), 25 * 2**octaves, 24)
    np.testing.assert_allclose(features @ features[20], np.exp(-0.5 * (octaves / 0.08) ** 2), atol=1e-3)

    doubled, unknown = Cadence(np.zeros(2, np.float32), 0.08)(np.zeros((2, 1)), np.array([50, np.nan]), 24)
    np.testing.assert_allclose(doubled, features[20], atol=1e-5)
    assert not unknown.any()


def test_cadence_allows_for_a_camera_that_drops_frames_and_for_unsteady_people():
    random = np.random.default_rng(0)
    labels = np.arange(2000) % 40
    drops = random.random((2000, 1)) < 0.3
    own_pace = 25 * 2 ** random.normal(0, 0.1, 40)[labels]
    steady = fit_cadence(drops.astype(np.float32), own_pace * 2 ** (-0.05 * drops[:, 0]), labels)
    assert steady.shift[0] == pytest.approx(-0.05, abs=0.005)

    unsteady = fit_cadence(drops.astype(np.float32), own_pace * 2 ** random.uniform(0, 1, 2000), labels)
    features = unsteady(np.zeros((2, 1)), np.array([25, 35]), 24)
    assert features[0] @ features[1] > 0.95  # so it tells nobody apart


def test_cadence_tells_twins_apart_from_training_to_identifying(tmp_path):
    """The same pictures at two paces: only the period differs."""

    def at_pace(frames, pace):
        return frames[np.arange(0, len(frames) - 1, pace).round().astype(int)]

    paces = {"slow": 0.8, "quick": 1.0}
    takes = [walk(1, take) for take in range(4)]
    walks = {name: [at_pace(frames, pace) for frames in takes] for name, pace in paces.items()}
    samples = gaitsub.preprocess({name: own[:3] for name, own in walks.items()}, jobs=1)
    small = {"people": 8, "distortions": 2, "landmarks": 30, "streams": "outline"}
    gaitsub.train("band-kda", samples, cadence="always", **small).save(tmp_path / "model.h5")
    model = gaitsub.load(tmp_path / "model.h5")

    cadences = gaitsub.project(model, samples).array()[:, -1]
    alike = unit(cadences) @ unit(cadences).T
    same = samples.subjects[:, None] == samples.subjects
    assert alike[same].mean() > 0.5 > 0.1 > alike[~same].mean()
    answers = gaitsub.enroll(samples, model=model).identify(
        [own[3] for own in walks.values()], closed_set=True
    )
    assert [answer.subject for answer in answers] == list(paces)


def test_cadence_is_refused_for_samples_that_have_no_period():
    with pytest.raises(gaitsub.DataError, match="periods"):
        make_method("band-kda", cadence="always", people=0, distortions=1).fit(*half_cycles([1, 2]))


def test_landmarks_separate_what_no_line_can():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 300)
    vectors = np.c_[np.cos(angles), np.sin(angles)].astype(np.float32)
    labels = (np.sin(2 * angles) > 0).astype(int)
    kernel = Landmarks.at(fit_whitening(vectors, labels), vectors[:40], 2)
    found = fitted(kernel, vectors, vectors, labels, np.arange(300), 1, 1e-3)(kernel(vectors, None))
    assert abs(np.corrcoef(found[:, 0] > 0, labels)[0, 1]) > 0.9


def test_experts_undo_a_change_that_depends_on_the_context():
    """In the second view every vector is negated, so no one line separates the two people."""
    random = np.random.default_rng(0)
    labels, views = random.integers(2, size=(2, 400))
    vectors = random.normal(size=(400, 48)).astype(np.float32)
    vectors[:, 0] += 8 * (2 * labels - 1) * (2 * views - 1)
    contexts = (5 * views[:, None] + random.normal(size=(400, 3))).astype(np.float32)
    kernel = Experts.among(fit_whitening(vectors, labels), contexts, 4, random)
    found = fitted(kernel, vectors, contexts, labels, np.arange(400), 1, 1e-2)(kernel(vectors, contexts))
    assert abs(np.corrcoef(found[:, 0] > 0, labels)[0, 1]) > 0.95


def test_the_context_finds_the_view_and_not_the_person():
    random = np.random.default_rng(0)
    walks = np.arange(2400) // 3
    labels = walks // 20
    views = random.normal(size=800)[walks]
    builds = random.normal(size=40)[labels]
    inputs = random.normal(size=(2400, 30))
    inputs[:, 0] += 3 * views + 9 * builds  # the widest direction mixes the two
    inputs[:, 1] += 9 * builds
    inputs = (inputs - inputs.mean(0)).astype(np.float32)
    first = inputs @ fit_context(inputs, labels, walks)[0][:, 0]
    assert abs(np.corrcoef(first, views)[0, 1]) > 0.85 and abs(np.corrcoef(first, builds)[0, 1]) < 0.15


def test_a_band_is_distrusted_only_where_the_context_shows_it_covered():
    random = np.random.default_rng(0)
    labels = np.arange(800) // 20
    covered = random.random(800) < 0.3
    noise = np.full((800, 4, 1), 1.2)
    noise[covered, :2] = 20
    features = random.normal(size=(40, 4, 12))[labels] + noise * random.normal(size=(800, 4, 12))
    features = (features / np.linalg.norm(features, axis=2, keepdims=True)).astype(np.float32)
    contexts = np.c_[(covered - 0.3) / covered.std(), random.normal(size=800)].astype(np.float32)

    trials = reliability.draw_trials(labels, random)
    probes = trials.walks[trials.probes]
    own = np.take_along_axis(trials.walks[trials.rivals], trials.truth, axis=1)
    assert (labels[probes] == labels[own]).all() and (probes != own).all()
    cosines = np.stack([reliability.trial_cosines(trials, features[trials.walks, g]) for g in range(4)], -1)
    matrix = reliability.fit_reliability(trials, cosines, contexts[trials.walks], np.eye(4, dtype=np.float32))
    weights = np.exp(reliability.log_weights(contexts, matrix))
    upper_over_lower = weights[:, :2].sum(1) / weights[:, 2:].sum(1)
    assert upper_over_lower[covered].max() < 0.7 < 0.8 < upper_over_lower[~covered].min()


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


@pytest.fixture(scope="module")
def plain_walkers():
    """A model of one condition, and unseen walks of its subjects."""
    model = make_method("band-kda", people=0, landmarks=60, streams="outline,texture")
    subjects = list(range(1, 11))
    return model.fit(*half_cycles(subjects)), half_cycles(subjects, 1)[0]


def test_a_coat_silences_the_trunk_of_its_own_walk(plain_walkers):
    model, plain = plain_walkers
    coated = plain.copy()
    coated[:, 12:38] = ndimage.maximum_filter1d(plain[:, 12:38], 5, axis=2)
    shares = []
    for samples in (plain, coated):
        weights = np.linalg.norm(model.project(samples), axis=2)
        np.testing.assert_allclose(np.sum(weights**2, axis=1), 1, atol=1e-4)
        shares.append(weights[:, 5:9].mean() / weights[:, 12:16].mean())
    assert shares[1] < shares[0] / 2


def test_hidden_feet_are_found_and_the_size_is_restored(plain_walkers):
    model, plain = plain_walkers
    coefficients = model.state()["bandkda/foot_line"]
    rows = np.rint((np.arange(64) + 0.5) * 0.92 - 0.5).astype(int)
    columns = np.rint((np.arange(44) - 21.5) * 0.92 + 21.5).astype(int)
    without_feet = plain[:, rows][:, :, columns]
    true, stretched = (phase_means(each) for each in (plain, without_feet))

    def gap(first, second):
        return np.abs(first - second)[:, :, :52].mean()

    corrected = [correct_foot_line(each, coefficients) for each in (true, stretched)]
    assert gap(*corrected) < 0.8 * gap(true, stretched)
