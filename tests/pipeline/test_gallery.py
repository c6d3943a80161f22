import shutil
import subprocess
import unicodedata
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

import gaitsub as library
from tests.tools import COMMAND, as_json, gaitsub, refused, walk, write_walk

NAMES = [f"person-{number:02d}" for number in range(1, 21)]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Twenty people with two walks each, a model trained on those very walks, and their gallery."""
    folder = tmp_path_factory.mktemp("home")
    for number, name in enumerate(NAMES, 1):
        for take in (0, 1):
            write_walk(folder / "people" / name / f"walk-{take}", walk(number, take))
    gaitsub("preprocess", folder / "people", "-o", folder / "samples.h5", "--pattern", "{subject}/{walk}")
    quick = "--distortions", "2", "--people", "24", "--landmarks", "200"
    gaitsub("train", "band-kda", folder / "samples.h5", "-o", folder / "model.h5", *quick)
    gaitsub("enroll", folder / "model.h5", folder / "people", "-o", folder / "gallery.h5")
    return folder


@pytest.fixture
def gallery(home):
    return shutil.copy(home / "gallery.h5", "gallery.h5")


def test_known_people_are_named_in_the_order_given_and_strangers_are_not(gallery):
    numbers = [*range(20, 0, -1), *range(101, 121)]
    paths = [write_walk(f"new/{number}", walk(number, 5)).as_posix() for number in numbers]
    found = as_json("identify", gallery, *paths, "--top", "3")
    assert [each["path"] for each in found["walks"]] == paths
    named = [each["subject"] for each in found["walks"]]
    assert all(name in (None, right) for name, right in zip(named, NAMES[::-1], strict=False))
    assert named[:20].count(None) <= 4 and named[20:].count(None) >= 19
    scores = [each["score"] for each in found["walks"][0]["candidates"]]
    assert len(scores) == 3 and scores == sorted(scores, reverse=True)
    assert as_json("identify", gallery, paths[0], "--false-alarm", "20")["threshold"] < found["threshold"]
    assert "unknown" in gaitsub("identify", gallery, *paths[-3:]).stdout


def test_a_few_people_who_trained_the_model_alone_get_names_only_as_a_closed_set(home):
    few = library.load(home / "samples.h5").select(subject=NAMES[:3])
    library.train("pca", few).save("model.h5")
    log = gaitsub("enroll", "model.h5", home / "people" / NAMES[0], "--subject", "ann", "-o", "few.h5").stderr
    assert "built-in model, or give --cohort" in log
    path = home / "people" / NAMES[0] / "walk-0"
    (answer,) = as_json("identify", "few.h5", path)["walks"]
    assert answer["subject"] is None and answer["candidates"][0]["subject"] == "ann"
    assert "calibrate" in gaitsub("identify", "few.h5", path).stderr
    assert as_json("identify", "few.h5", path, "--closed-set")["walks"][0]["subject"] == "ann"
    gaitsub("enroll", "few.h5", "--remove", "ann")
    assert "nobody is enrolled" in refused("identify", "few.h5", path)


def test_a_closed_set_names_even_a_stranger_and_takes_no_rate(gallery):
    path = write_walk("new", walk(101))
    (answer,) = as_json("identify", gallery, path, "--closed-set")["walks"]
    assert answer["subject"] == answer["candidates"][0]["subject"]
    assert as_json("identify", gallery, path)["walks"][0]["subject"] is None
    assert "no strangers" in refused(
        "identify", gallery, path, "--closed-set", "--false-alarm", "5", status=2
    )


def test_unknown_says_how_near_it_came_and_at_what_rate_it_would_be_named(gallery):
    path = write_walk("new", walk(102))
    found = as_json("identify", gallery, path, "--false-alarm", "0.01")
    (answer,) = found["walks"]
    assert answer["margin"] == pytest.approx(answer["candidates"][0]["score"] - found["threshold"])
    assert (
        f"{-answer['margin']:.3f} short" in gaitsub("identify", gallery, path, "--false-alarm", "0.01").stdout
    )
    for factor, named in ((0.999, False), (1.001, True)):
        again = library.load(gallery).identify([path], false_alarm=factor * answer["false_alarm"])
        assert (again[0].subject is not None) == named


def test_an_unusable_walk_keeps_its_place(gallery, home):
    Path("empty").mkdir()
    first, second = as_json("identify", gallery, "empty", home / "people" / NAMES[2] / "walk-0")["walks"]
    assert (first["subject"], first["error"], second["subject"]) == (
        None,
        "no frames in the folder",
        NAMES[2],
    )


def test_commands_that_add_at_once_lose_no_one(gallery, home):
    folders = [write_walk(f"new/{number}", walk(number)) for number in (31, 32, 33)]
    commands = [
        [*COMMAND, "enroll", home / "model.h5", each, "--subject", each.name, "-o", gallery]
        for each in folders
    ]
    assert [process.wait() for process in list(map(subprocess.Popen, commands))] == [0, 0, 0]
    gaitsub("enroll", gallery, folders[0], "--subject", "31")  # the same walk again
    assert as_json("enroll", gallery, "--list")["people"] == dict.fromkeys(NAMES, 2) | {
        "31": 1,
        "32": 1,
        "33": 1,
    }


def test_a_removed_person_is_gone_from_the_bytes(gallery):
    with h5py.File(gallery) as file:
        traces = [NAMES[0].encode(), file["templates"][0].tobytes(), file["calibration/samples"][0].tobytes()]
    assert all(trace in Path(gallery).read_bytes() for trace in traces[:2])
    gaitsub("enroll", gallery, "--remove", NAMES[0])
    assert not any(trace in Path(gallery).read_bytes() for trace in traces)
    assert gaitsub("enroll", gallery, "--list").stdout.split()[::2] == NAMES[1:]
    assert "nobody is enrolled as" in refused("enroll", gallery, "--remove", NAMES[0])


def test_another_model_cannot_add_to_a_gallery(gallery, home):
    gaitsub("train", "pca", home / "samples.h5", "-o", "other.h5")
    assert "another model" in refused("enroll", "other.h5", home / "people", "-o", gallery)


def test_one_person_cannot_be_enrolled_twice(gallery):
    folder = write_walk("new", walk(40))
    gaitsub("enroll", gallery, folder, "--subject", "zc")
    assert "is 'Zc' the same person as 'zc'" in refused("enroll", gallery, folder, "--subject", "Zc")
    assert "the same walk is enrolled as zc" in refused("enroll", gallery, folder, "--subject", "zoe")


def test_enrolling_names_the_doubtful_walks(gallery):
    write_walk("new/eve/legs", walk(45) & (np.arange(144) > 72)[:, None])
    assert "eve/legs: doubtful: legs alone" in gaitsub("enroll", gallery, "new").stderr


def test_subject_names_the_walks_of_a_samples_file_but_never_merges_people(gallery, home):
    library.preprocess({"label": [walk(41), walk(41, 1)]}, output="new.h5")
    assert as_json("enroll", gallery, "new.h5", "--subject", "cleo")["people"]["cleo"] == 2
    assert "holds 20 people" in refused("enroll", gallery, home / "samples.h5", "--subject", "dan")


def test_removing_into_another_file_reads_the_first_and_leaves_it(gallery, home):
    gaitsub("enroll", home / "model.h5", write_walk("new", walk(42)), "--subject", NAMES[0], "-o", "b.h5")
    gaitsub("enroll", gallery, "--remove", NAMES[0], "-o", "b.h5")
    assert list(as_json("enroll", "b.h5", "--list")["people"]) == NAMES[1:]
    assert Path(gallery).read_bytes() == (home / "gallery.h5").read_bytes()


@pytest.mark.parametrize("as_samples", [False, True])
def test_a_random_protocol_enrols_its_gallery_alone(as_samples, tree, done):
    Path("halves.toml").write_text("gallery = {}\nrandom = { splits = 3, gallery_share = 0.5 }")
    samples = library.load(done / "samples.h5")
    model = library.train("pca", samples, protocol="halves.toml", split=2)
    gallery = library.enroll(samples if as_samples else tree, model, protocol="halves.toml")
    assert gallery.people == dict.fromkeys(["001", "002", "003", "004"], 2)
    assert model.learnt_from(gallery.enrolled.walks).all()


def test_the_false_alarm_rate_is_applied_or_refused(gallery):
    gaitsub("enroll", gallery, "--false-alarm", "5", "--list")
    assert as_json("info", gallery)["false_alarm"] == 5
    for rate in ("nan", "0", "100", "-1"):
        assert "between 0 and 100" in refused("enroll", gallery, "--false-alarm", rate, "--list", status=2)
        assert "between 0 and 100" in refused("identify", gallery, ".", "--false-alarm", rate, status=2)


@pytest.mark.parametrize(
    "options",
    [
        ["--list", "--subject", "ann"],
        ["--list", "-o", "other.h5"],
        ["--remove", NAMES[0], "--protocol", "casia-a"],
        ["people", "--subject", "ann", "--pattern", "{subject}"],
        ["people", "--subject", " "],
    ],
)
def test_options_that_cannot_apply_are_refused(options, gallery):
    assert refused("enroll", gallery, *options, status=2)


def test_a_name_is_the_same_in_every_unicode_form(gallery):
    decomposed = unicodedata.normalize("NFD", "Zoë")
    gaitsub("enroll", gallery, write_walk("one", walk(43)), "--subject", decomposed)
    assert (
        as_json("enroll", gallery, write_walk("two", walk(43, 1)), "--subject", "Zoë")["people"]["Zoë"] == 2
    )
    assert list(as_json("enroll", gallery, "--remove", "Zoë")["people"]) == NAMES


def test_too_few_walks_are_not_called_too_few_people(home):
    library.train("pca", library.load(home / "samples.h5").select(subject=NAMES[:3])).save("model.h5")
    for number in range(51, 61):
        write_walk(f"ten/{number}/walk", walk(number))
    log = gaitsub("enroll", "model.h5", "ten", "-o", "ten.h5").stderr
    assert "these 10 walks give 90; enrol more walks" in log


def test_python_gives_the_commands_answers(gallery, home):
    paths = [write_walk(f"new/{number}", walk(number, 5)) for number in (1, 2, 101)]
    enrolled = library.enroll(home / "people", home / "model.h5")
    assert enrolled.identify(paths).to_dict() == as_json("identify", gallery, *paths)
    from_arrays = library.load(gallery).identify([walk(number, 5) for number in (1, 2, 101)])
    assert [each.candidates for each in from_arrays] == [each.candidates for each in enrolled.identify(paths)]


def test_a_loaded_gallery_can_be_changed_and_saved_over_itself(gallery):
    loaded = library.load(gallery)
    loaded.enroll([walk(44), walk(44, 1)], subject="eve").remove(NAMES[0]).save(gallery)
    assert library.load(gallery).people == loaded.people == {"eve": 2} | dict.fromkeys(NAMES[1:], 2)
    assert loaded.identify([walk(44, 2)])[0].candidates[0].subject == "eve"


@pytest.fixture(scope="module")
def crowd():
    """Ten people to train on, fifteen others to enrol, and sixty strangers."""

    def sampled(numbers, takes):
        people = {f"p{number}": [walk.__wrapped__(number, take) for take in takes] for number in numbers}
        return library.preprocess(people, size="32x22", frames=10)

    enrolled = range(211, 226)
    return sampled(range(201, 211), (0, 1)), sampled(enrolled, (0, 1)), sampled(range(301, 361), (2,))


@pytest.mark.parametrize("name", library.METHODS)
def test_the_promise_holds_for_every_method_with_people_that_it_never_saw(name, crowd):
    training, enrolled, strangers = crowd
    model = library.train(name, training)
    galleries = [library.enroll(enrolled, replace(model, cohort=None)), library.enroll(enrolled, model)]
    for team in (["p211"], ["p212", "p213", "p214"]):
        galleries.append(library.enroll(enrolled.select(subject=team), model))
    for gallery in galleries:
        for promise, allowed in ((1, 3), (10, 13)):  # of 60: more would happen by chance under 1 time in 100
            answers = gallery.identify(strangers, false_alarm=promise)
            assert answers.calibrated
            assert np.sum([answer.subject is not None for answer in answers]) <= allowed


@pytest.mark.parametrize("name", ["hmm", "baseline"])
def test_a_method_that_follows_frames_names_the_enrolled(name, crowd):
    training, enrolled, _ = crowd
    gallery = library.enroll(enrolled, library.train(name, training))
    numbers = range(211, 226)
    answers = gallery.identify([walk.__wrapped__(number, 2) for number in numbers], false_alarm=10)
    rightly = [answer.subject == f"p{number}" for answer, number in zip(answers, numbers, strict=True)]
    assert sum(rightly) >= 12
