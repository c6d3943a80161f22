"""Manifests, configs and protocols, as they are pasted and exported."""

import unicodedata
from pathlib import Path

import numpy as np
import pytest

from gaitsub.evaluation.selectors import select
from tests.tools import refused


def refusal_of_manifest(*subjects):
    rows = [f"walk-{number},{subject}" for number, subject in enumerate(subjects)]
    Path("walks.csv").write_text("\n".join(["path,subject", *rows]), "utf-8")
    return refused("preprocess", "walks.csv", "-o", "s.h5")


@pytest.mark.parametrize("subject", ["bob\0", "\x1b[32mbob\x1b[0m"], ids=["NUL", "colour codes"])
def test_a_control_character_is_no_part_of_a_name(subject):
    assert "line 3: the subject" in refusal_of_manifest("ann", subject)


@pytest.mark.parametrize("mark", ["\u200b", "\u200e", "\ufeff", "\xad"], ids=ascii)
def test_an_invisible_mark_makes_no_second_person(mark):
    assert "Use one spelling" in refusal_of_manifest("ann", f"ann{mark}")


def test_a_selector_matches_in_any_unicode_form():
    labels = {"path": np.array(["a", "b"]), "subject": np.array(["Zoë", "Zoe"])}
    assert select({"subject": unicodedata.normalize("NFD", "Zoë")}, labels).tolist() == [True, False]


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("--config", 'seed = 1\nmethod =\xa0"pca"', r"method =\xa0"),
        ("--config", "method = \u201cpca\u201d", r"\u201cpca"),
        ("--config", 'preprocess.kind = "Average"', "choose from: half-cycle, average"),
        ("--protocol", 'views = "Within"\ngallery = { set = "a" }', "choose from: pooled, within, across"),
    ],
    ids=["no-break space", "curly quotes", "kind", "views"],
)
def test_faulty_toml_shows_its_cause(option, text, cause):
    Path("my.toml").write_text(text, "utf-8")
    assert cause in refused("preprocess", "walks", "-o", "s.h5", option, "my.toml")
