"""Names from the built-in model, with no training, and the causes of "unknown"."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from scipy import ndimage

import gaitsub as library
from gaitsub.evaluation.strangers import Strangers
from gaitsub.pipeline import causes
from gaitsub.pipeline.calibrate import Calibration
from gaitsub.pipeline.templates import walk_templates
from gaitsub.silhouettes.spoiling import thickened, with_holes
from gaitsub.synthetic.camera import Camera
from gaitsub.synthetic.people import invent_person
from gaitsub.synthetic.scene import Scene
from gaitsub.walks.packing import pack
from tests.tools import as_json, gaitsub, refused, write_walk


@cache
def filmed(person, take=0, view=90, cycles=2.5):
    scene = Scene(invent_person(np.random.default_rng([7, person])), Camera(view=view))
    return scene.masks(scene.passing(cycles, phase=0.3 * take), np.random.default_rng([person, take]))


@pytest.fixture
def people():
    for take in (0, 1):
        write_walk(f"people/ann/walk-{take}", filmed(0, take))
    return "people"


def test_one_person_is_enrolled_with_no_model_and_named(people):
    gaitsub("enroll", people, "-o", "gallery.h5")
    walks = [write_walk(f"new/{person}", filmed(person, 2)) for person in range(6)]
    found = as_json("identify", "gallery.h5", *walks)
    assert [each["subject"] for each in found["walks"]] == ["ann", *[None] * 5]
    assert library.enroll(people).identify(walks).to_dict() == found


def test_a_gallery_grows_without_the_model_that_it_began_with(people, monkeypatch):
    gaitsub("enroll", people, "-o", "gallery.h5", "--false-alarm", "2")
    monkeypatch.setattr("gaitsub.pipeline.enroll.built_in_model", lambda: pytest.fail("it may have changed"))
    gaitsub("enroll", write_walk("one", filmed(1)), "--subject", "bob", "-o", "gallery.h5")
    found = as_json("identify", "gallery.h5", write_walk("two", filmed(1, 1)))
    assert (found["walks"][0]["subject"], found["false_alarm"]) == ("bob", 2)


def test_a_threshold_that_was_made_for_another_scale_is_made_again(people):
    gallery = library.enroll(people)
    walks = [filmed(0, 2), filmed(1, 2)]
    expected = gallery.identify(walks)
    gallery._calibration = Calibration(Strangers(0.9, 0.1, 0.2, 0.1))  # it has no level
    gallery.save("earlier.h5")
    found = library.load("earlier.h5").identify(walks)
    assert found.threshold == pytest.approx(expected.threshold)
    assert [answer.subject for answer in found] == ["ann", None]


def test_masks_of_another_kind_raise_the_threshold():
    def threshold(spoil):
        gallery = library.enroll({"ann": [spoil(filmed(0, take)) for take in (0, 1)]})
        return gallery.identify([filmed(1)]).threshold

    thicken = partial(ndimage.maximum_filter1d, size=9, axis=2)
    assert threshold(thicken) > threshold(np.copy) + 0.5


@pytest.mark.parametrize("spoil", [partial(thickened, pixels=3), partial(with_holes, share=0.1)])
def test_a_flaw_that_everyone_would_share_shows_in_the_features_of_one_person(spoil):
    model = library.load("built-in")
    for person in range(3):
        clean = library.preprocess({"ann": [filmed(person)]})
        spoilt = replace(clean, packed=pack(spoil(clean.array()) > 0))
        usual, moved = (model.cohort.drift(walk_templates(model, each)[0]) for each in (clean, spoilt))
        assert moved > 1.5 * usual


def test_a_source_needs_a_gallery_to_go_to(people):
    assert "-o gallery.h5" in refused("enroll", people, status=2)


def test_unknown_gives_its_likely_cause(people):
    gallery = library.enroll(people)
    in_shreds = filmed(0, 2).copy()
    in_shreds[:, :, np.arange(in_shreds.shape[2]) % 4 < 2] &= (np.arange(in_shreds.shape[1]) % 8 == 0)[
        :, None
    ]
    walks = [filmed(0, 2), filmed(0, 2, view=30), filmed(0, 2, cycles=1.1), in_shreds]
    answers = gallery.identify(walks, false_alarm=1e-30)  # so that nobody is named
    plain, turned, short, poor = (answer.causes for answer in answers)
    assert (plain, turned) == ([], [causes.ANOTHER_VIEW])
    assert causes.TOO_SHORT in short
    assert poor[0].startswith("poor masks")
    assert causes.ANOTHER_VIEW in repr(answers)
