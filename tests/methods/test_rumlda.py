import os
import subprocess
import sys

import numpy as np
import pytest

from gaitsub.methods.tensor.rumlda import RUMLDA


def contract(samples, vectors, keep):
    for mode in reversed(range(len(vectors))):
        samples = samples if mode == keep else np.tensordot(samples, vectors[mode], (mode + 1, 0))
    return samples


def by_eigenvalue(matrix):
    values, vectors = np.linalg.eig(matrix)
    order = np.argsort(-values.real)
    return values.real[order], vectors.real[:, order]


def transcription(samples, labels, scatters, count, eta, sweeps):
    """Section 3.3, Fig. 1 and eqs. 9-15 as printed, with the newest vectors."""
    samples = samples - samples.mean(0)
    modes, bases, scores = range(samples.ndim - 1), [], 1
    for mode in modes:
        between, within = scatters(np.moveaxis(samples, mode + 1, 1), labels)
        values, vectors = by_eigenvalue(np.linalg.inv(within) @ between)
        bases.append(vectors)
        scores = np.multiply.outer(scores, values[: len(set(labels)) - 1])
    found = np.zeros((len(samples), 0))
    for p, place in enumerate(np.argsort(-scores, axis=None)[:count]):
        emp = [
            basis[:, pick] for basis, pick in zip(bases, np.unravel_index(place, scores.shape), strict=True)
        ]
        for mode in [*modes] * sweeps:
            y = contract(samples, emp, mode)
            between, within = scatters(y, labels)
            inverse, a = np.linalg.inv(within + eta * np.eye(len(within))), y.T @ found
            r = np.eye(len(within)) - a @ np.linalg.inv(a.T @ inverse @ a + 1e-6 * np.eye(p)) @ a.T @ inverse
            emp[mode] = by_eigenvalue(inverse @ r @ between)[1][:, 0]
        found = np.c_[found, contract(samples, emp, None)]
    return found


def largest_correlation(features):
    return np.abs(np.corrcoef(features.T) - np.eye(features.shape[1])).max()


@pytest.mark.parametrize("eta", [0, 5])
@pytest.mark.parametrize("shape", [(7, 6), (7, 5, 3), (6, 5, 4, 3)])
def test_agrees_with_the_equations(labelled, scatters, shape, eta):
    samples, labels = labelled(*shape)
    ours = RUMLDA(features=5, eta=eta, iterations=4, epsilon=0).fit_transform(samples, labels)
    plain = transcription(samples, labels, scatters, 5, eta, 4)
    np.testing.assert_allclose(ours, plain * np.sign(np.sum(ours * plain, 0)), atol=2e-3)


def test_a_vector_sample_gives_classical_lda(labelled, scatters, assert_parallel):
    samples, labels = labelled(6)
    between, within = scatters(samples, labels)
    model = RUMLDA(features=3, eta=0).fit(samples, labels)
    assert_parallel(model.projections_[0], by_eigenvalue(np.linalg.inv(within) @ between)[1][:, :3])


@pytest.mark.parametrize("shape", [(9, 5, 3), (4, 9, 3)])
def test_features_are_uncorrelated_up_to_the_largest_mode_and_not_past_it(labelled, shape):
    samples, labels = labelled(*shape)
    features = RUMLDA().fit_transform(samples, labels)
    assert features.shape[1] == 9 and largest_correlation(features) < 1e-4
    assert largest_correlation(RUMLDA(features=12).fit_transform(samples, labels)) > 1e-2


def test_the_default_stops_at_the_rank_of_the_mode(labelled):
    samples, labels = labelled(5, 4, 3)
    features = RUMLDA().fit_transform(samples.repeat(2, 1), labels)
    assert features.shape[1] == 5 and largest_correlation(features) < 1e-4


def test_the_default_eta_is_scale_free(labelled):
    samples, labels = labelled(7, 5, 3)
    features = RUMLDA().fit_transform(samples, labels)
    np.testing.assert_allclose(RUMLDA().fit_transform(255 * samples, labels) / 255, features, atol=1e-4)


def test_stored_ratios_are_those_of_the_features(labelled, scatters):
    samples, labels = labelled(7, 5, 3)
    model = RUMLDA().fit(samples, labels)
    between, within = scatters(model.transform(samples), labels)
    np.testing.assert_allclose(model.scatter_ratios_, np.diag(between) / np.diag(within), rtol=1e-6)


FIRST_FIT = """
import sys, numpy as np, threadpoolctl, gaitsub
from gaitsub.algebra.scatter import ClassScatters

seen = set()

def counting_threads(self, vectors, find=ClassScatters.__call__):
    seen.update(library["num_threads"] for library in threadpoolctl.threadpool_info())
    return find(self, vectors)

ClassScatters.__call__ = counting_threads
method = gaitsub.make_method(sys.argv[1], features=1, iterations=1)
assert "scipy.sparse" not in sys.modules, "projecting does not need it"
method.fit(np.random.default_rng(0).random((6, 3, 2)), [0, 1] * 3)
print(*seen)
"""


@pytest.mark.parametrize("name", ["rumlda", "rumlda-a", "dtrod"])
def test_a_programs_first_fit_holds_scipys_blas_to_one_thread_too(name):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    command = [sys.executable, "-c", FIRST_FIT, name]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    assert done.stdout.split() == ["1"]


def test_usf_training_features_are_uncorrelated(usf):
    features = RUMLDA().fit_transform(*usf[0])
    assert features.shape[1] == 32 and largest_correlation(features) < 1e-4
