"""Walks that are given as arrays or paths."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from gaitsub.errors import DataError, UsageError
from gaitsub.readers.averages import read_averages
from gaitsub.readers.frames import read_frames
from gaitsub.readers.memory import loose_walks, source_in_memory
from gaitsub.readers.source import Walk
from gaitsub.silhouettes.mask import binarise
from tests.tools import walk, write_walk

MASKS = walk(1)[:6]
FORMS = {
    "boolean": MASKS,
    "list": list(MASKS),
    "float": MASKS.astype(float),
    "black on white": 255 - 255 * MASKS.astype(int),
    "one channel": MASKS[..., None],
    "colour": MASKS[..., None] * np.uint8([200, 0, 0]),
    "colour, float": MASKS[..., None] * [0.0, 0.5, 1.0],
    "alpha": np.where(MASKS[..., None], np.uint8([9, 9, 9, 255]), np.uint8([9, 9, 9, 0])),
}


@pytest.mark.parametrize("form", FORMS)
def test_arrays_of_any_mask_form(form):
    (stack,) = read_frames(Walk(FORMS[form], "ann").content).images
    np.testing.assert_array_equal(binarise(stack)[0], MASKS)


def test_labels_imply_a_protocol_as_in_a_manifest():
    write_walk("walks/one", MASKS)
    source = source_in_memory([Walk("walks/one", 5, set="gallery"), Walk(MASKS, 5, set="bag", View="090")])
    assert source.labels() == [
        {"path": "walks/one", "subject": "5", "set": "gallery", "view": ""},
        {"path": "walks[1]", "subject": "5", "set": "bag", "view": "090"},
    ]
    assert list(source.protocol.probes) == ["bag"]
    assert pickle.loads(pickle.dumps(source.walks[0])).content == Path.cwd() / "walks/one"


def test_a_mapping_of_people():
    source = source_in_memory({"ann": [MASKS, MASKS.copy()], "bob": np.array([MASKS, MASKS])})
    assert [each.path for each in source.walks] == ["ann[0]", "ann[1]", "bob[0]", "bob[1]"]
    assert (source.form, source.protocol) == ("frames", None)


@pytest.mark.parametrize("white", [1, 255, 65535])
@pytest.mark.parametrize("overshoot", [1, 1.0001])
def test_single_pictures_are_averages(white, overshoot):
    source = loose_walks([white * overshoot * MASKS.mean(0)])
    assert source.form == "averages"
    np.testing.assert_allclose(read_averages(source.walks[0].content)[0], 255 * MASKS.mean(0), atol=0.53)


@pytest.mark.parametrize(
    ("give", "cause"),
    [
        (lambda: [], "no walks"),
        (lambda: [MASKS], "needs its subject"),
        (lambda: [Walk(MASKS)], "no subject"),
        (lambda: [Walk(MASKS, 1.5)], "text or a whole number"),
        (lambda: [Walk(MASKS, "a", set="gallery"), Walk("b", "b")], "no set"),
        (lambda: [Walk("a", "a", path="x"), Walk("b", "b", path="x")], "two different walks"),
        (lambda: {"ann": MASKS}, "must be a list"),
        (lambda: {"ann": "walk"}, "must be a list"),
        (lambda: {"ann": []}, "no walks were given for 'ann'"),
        (lambda: {"ann": [MASKS, MASKS]}, "given twice"),
        (lambda: {"ann": [MASKS], "bob": [MASKS]}, "two subjects"),
        (lambda: {"ann": ["a"], "Ann": ["b"]}, "one spelling"),
        (lambda: {"ann": [MASKS * np.nan]}, r"ann\[0\]: .*NaN"),
        (lambda: {"ann": [[MASKS[0], MASKS[0, 1:]]]}, "differ in size"),
        (lambda: {"ann": [np.zeros((40, 17, 3))]}, "too narrow"),
        (lambda: {"ann": [None]}, "a path or an array"),
    ],
)
def test_mistakes_are_named(give, cause):
    with pytest.raises((DataError, UsageError), match=cause):
        source_in_memory(give())
