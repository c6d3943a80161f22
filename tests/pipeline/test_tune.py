import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import gaitsub as library
from gaitsub.algebra.stacks import LazyStack
from tests.tools import as_json, gaitsub, refused


def test_tune_writes_a_config_for_run(done, tree):
    table = gaitsub(
        "tune", "pca", done / "samples.h5", "-o", "best.toml", "--search", "features=1,2,6"
    ).stdout
    assert "held-out walks" in table
    best = tomllib.loads(Path("best.toml").read_text("utf-8"))
    assert best["train"]["pca"].get("features") != 1
    assert as_json("run", tree, "-o", "out", "--config", "best.toml")["method"] == "pca"
    tuning = library.tune("pca", done / "samples.h5", {"features": [1, 2, 6]}, jobs=1)
    assert str(tuning) == table.rstrip() and tuning.best.get("features") == best["train"]["pca"].get(
        "features"
    )


def test_tune_reads_no_probe(done):
    samples = library.load(done / "samples.h5")
    read = set()

    def watched(rows):
        read.update(np.arange(len(samples))[rows].tolist())
        return samples.packed[rows]

    library.tune("pca", replace(samples, packed=LazyStack(samples.packed.shape, watched)), jobs=1)
    assert read == set(np.flatnonzero(np.isin(samples.labels["condition"], ["nm-01", "nm-02"])))


def test_tune_distorts_where_each_subject_has_one_walk(done):
    Path("one.toml").write_text('gallery = { condition = "nm-01" }')
    table = gaitsub("tune", "lda", done / "samples.h5", "-o", "best.toml", "--protocol", "one.toml").stdout
    assert "distorted copies" in table


def test_values_of_a_repeated_search_are_all_tried(done):
    searches = "--search", "features=1", "--search", "features=3"
    table = gaitsub("tune", "pca", done / "samples.h5", "-o", "best.toml", *searches, "-j", "1").stdout
    assert [line.split()[0] for line in table.splitlines()[3:]] == ["None", "1", "3"]


def test_a_whole_number_among_the_values_of_a_float_is_tried_once(done):
    class Scaled(library.Method):
        scale: float = library.parameter(1.0, search=(1, 2))

        def project(self, block):
            return self.scale * block.mean(axis=2)

    tuning = library.tune(Scaled(), done / "samples.h5", jobs=1)
    assert [repr(setting.parameters["scale"]) for setting in tuning.tried] == ["1.0", "2.0"]


@pytest.mark.parametrize("search", ["features=x", "features=0", "size=3", "features"])
def test_a_wrong_search_is_refused(search, done):
    assert refused("tune", "pca", done / "samples.h5", "-o", "best.toml", "--search", search, status=2)
