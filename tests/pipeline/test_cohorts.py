"""Who is in a gallery's cohort, and who must never be."""

from pathlib import Path

import numpy as np
import pytest

import gaitsub as library
from gaitsub.pipeline import cohorts
from tests.tools import as_json, gaitsub, refused, walk, write_walk

SMALL = {"size": "32x22", "frames": 10}


def people(numbers, takes=(0, 1), name="p{}".format):
    return {name(number): [walk(number, take) for take in takes] for number in numbers}


@pytest.fixture(scope="module")
def training():
    return library.preprocess(people(range(1, 17)), **SMALL)


@pytest.fixture(scope="module")
def model(training):
    return library.train("band-kda", training, distortions=2, people=0, landmarks=100)


def traces(model, training, name):
    """The bytes of one person's templates in the model's cohort."""
    digests = training.select(subject=name).walks.subject_digests()
    theirs = model.cohort.pick(np.isin(model.cohort.subjects, digests))
    assert len(theirs.templates)
    return [row.tobytes() for row in theirs.templates]


def holds(path, wanted):
    content = Path(path).read_bytes()
    return [trace in content for trace in wanted]


@pytest.mark.parametrize(("name", "takes"), [("p3", (5, 6)), ("ann", (0, 1)), ("ann", (5, 6))])
def test_nobody_is_in_their_own_cohort_under_any_name(name, takes, model, training):
    gallery = library.enroll({name: [walk(3, take) for take in takes]}, model, output="gallery.h5")
    assert gallery.model.cohort.people == 15 and model.cohort.people == 16
    assert not any(holds("gallery.h5", traces(model, training, "p3")))
    assert all(holds("gallery.h5", traces(model, training, "p4")))


def test_a_removed_person_leaves_the_cohort_and_the_model_cannot_bring_them_back(model, training):
    library.enroll(people([3, 31]), model, output="gallery.h5")
    gaitsub("enroll", "gallery.h5", "--remove", "p3", "--remove", "p4")  # p4 is only in the cohort
    library.enroll(people([32]), model, output="gallery.h5")
    assert not any(holds("gallery.h5", traces(model, training, "p3") + traces(model, training, "p4")))
    assert library.load("gallery.h5").model.cohort.people == 14


def test_a_models_cohort_is_bounded_and_is_saved(training, monkeypatch):
    monkeypatch.setattr(cohorts, "MOST_PEOPLE", 9)
    library.train("pca", training).save("model.h5")
    assert library.load("model.h5").cohort.people == 9
    monkeypatch.setattr(cohorts, "MOST_VALUES", 10)
    assert library.train("pca", training).cohort is None


def test_the_users_own_strangers_give_names_to_people_who_trained_the_model_alone(training):
    team = training.select(subject=["p1", "p2", "p3"])
    team.save("team.h5")
    library.train("band-kda", team, distortions=2, people=12, landmarks=100).save("model.h5")
    training.save("others.h5")  # the team is among them, and must be left out
    gaitsub("enroll", "model.h5", "team.h5", "-o", "gallery.h5")
    assert not as_json("identify", "gallery.h5", write_walk("new", walk(1, 5)))["calibrated"]
    gaitsub("enroll", "gallery.h5", "--cohort", "others.h5")
    gallery = library.load("gallery.h5")
    assert gallery.model.cohort.people == 13
    assert gallery.identify(["new"]).calibrated
    assert not any(answer.subject for answer in gallery.identify([walk(number) for number in range(31, 36)]))

    training.select(subject=[f"p{number}" for number in range(1, 10)]).save("few.h5")
    assert "who are not enrolled, and this has 6" in refused("enroll", "gallery.h5", "--cohort", "few.h5")


def test_a_walks_answer_does_not_depend_on_the_other_walks(model):
    gallery = library.enroll(people([31, 32, 33]), model)
    walks = [walk(number, 5) for number in (31, 40, 32)]
    for together, frames in zip(gallery.identify(walks), walks, strict=True):
        assert together.margin == pytest.approx(gallery.identify([frames])[0].margin, abs=1e-3)
        scores = [candidate.score for candidate in together.candidates]
        assert scores == sorted(scores, reverse=True)
