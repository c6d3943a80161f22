"""The packaged model."""

import shutil
from pathlib import Path

import numpy as np

import gaitsub as library
from gaitsub.pipeline.built_in import MODEL_FILE, built_in_model
from gaitsub.pipeline.synthetic_samples import synthetic_samples
from tests.tools import as_json, gaitsub, refused


def test_it_is_small_and_learnt_from_synthetic_people():
    assert MODEL_FILE.stat().st_size < 10_000_000
    described = as_json("info", "built-in")
    assert described["method"] == "band-kda" and described["synthetic"]
    assert library.load("built-in").provenance == built_in_model().provenance


def test_it_knows_new_synthetic_people_across_views_and_conditions():
    """This fails if the method's descriptors change and the model is not built again."""
    features = library.project("built-in", synthetic_samples(range(10), 6, seed=99))
    walks = np.add.reduceat(features.array(), features.walks.spans().starts).reshape(60, -1)
    walks /= np.linalg.norm(walks, axis=1, keepdims=True)
    nearest = (walks @ walks.T - 2 * np.eye(60)).argmax(axis=1)
    assert np.mean(features.walks.subjects[nearest] == features.walks.subjects) > 0.85


def test_the_word_serves_as_a_model_and_a_file_of_that_name_comes_first(done):
    gaitsub("project", "built-in", done / "samples.h5", "-o", "features.h5")
    result = as_json("evaluate", "features.h5")
    assert not result["synthetic"] and "the model learnt from synthetic people alone" in result["notes"]
    gaitsub("show", "built-in", "-o", "model.png")
    assert Path("model.png").stat().st_size

    shutil.copy(done / "model.h5", "built-in")
    assert as_json("info", "built-in")["method"] == library.load("built-in").provenance.method == "lda"


def test_other_samples_are_refused_with_the_remedy(tree):
    gaitsub("preprocess", tree, "-o", "averages.h5", "--kind", "average")
    assert "64x44x20 half-cycle" in refused("project", "built-in", "averages.h5", "-o", "features.h5")


def test_its_cohort_is_of_synthetic_people_who_did_not_train_it():
    model = built_in_model()
    assert model.cohort.synthetic and model.cohort.people == 100
    assert not np.isin(model.cohort.subjects, model.trained_subjects).any()
