"""Outputs survive a full disk, damage is noticed, and artifacts are not mixed."""

import gc
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import psutil
import pytest

import gaitsub as library
from tests.tools import COMMAND, as_json, gaitsub, refused, walk


@pytest.mark.skipif(sys.platform == "win32", reason="a limit on file size is POSIX's")
@pytest.mark.parametrize("room", [100, 20_000])
@pytest.mark.parametrize("step", ["preprocess", "train", "project", "run"])
def test_a_full_disk_keeps_the_old_output(step, room, tree, done):
    import resource

    shutil.copytree(done, "out")
    arguments = {
        "preprocess": [tree, "-o", "out/samples.h5"],
        "train": ["pca", "out/samples.h5", "-o", "out/model.h5"],
        "project": ["out/model.h5", "out/samples.h5", "-o", "out/features.h5"],
        "run": [tree, "-o", "out", "--method", "pca"],
    }[step]
    room = min(room, (done / "features.h5").stat().st_size - 100)
    result = subprocess.run(
        [*COMMAND, step, *arguments],
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    errors = [line for line in result.stderr.splitlines() if not line.startswith("trained pca")]
    assert result.returncode == 1 and len(errors) == 1 and ".h5: cannot be written" in errors[0]
    assert {p.name: p.read_bytes() for p in Path("out").iterdir()} == {
        p.name: p.read_bytes() for p in done.iterdir()
    }


def test_only_an_output_of_the_same_kind_is_replaced(done):
    shutil.copytree(done, "out")
    Path("thesis.h5").write_text("mine")
    with h5py.File("theirs.h5", "w") as file:
        file.attrs["kind"] = "model"
    for name in ("thesis.h5", "theirs.h5", "out/features.h5", "out"):
        assert "exists and is not" in refused("train", "pca", "out/samples.h5", "-o", name)
    assert "also an input" in refused("train", "pca", "out/samples.h5", "-o", "out/../out/samples.h5")
    assert "exists and is not" in refused("evaluate", "out/features.h5", "--scores", "thesis.h5")
    assert Path("thesis.h5").read_text() == "mine"
    gaitsub("train", "pca", "out/samples.h5", "-o", "out/model.h5")
    assert as_json("info", "out/model.h5")["method"] == "pca"


def test_artifacts_that_do_not_belong_together_are_refused(tree, done):
    assert "this is a model file; expected a features file" in refused("evaluate", done / "model.h5")
    gaitsub("preprocess", tree, "-o", "small.h5", "--size", "32x22")
    assert "32x22x20 half-cycle" in refused("project", done / "model.h5", "small.h5", "-o", "f.h5")
    gaitsub("preprocess", tree, "-o", "average.h5", "--kind", "average")
    assert "--kind half-cycle" in refused("train", "baseline", "average.h5", "-o", "m.h5")
    shutil.copytree(done, "out")
    gaitsub("train", "pca", "out/samples.h5", "-o", "out/model.h5")
    assert "was not made from" in refused("report", "out", "-o", "page.html")


def test_a_model_is_never_scored_on_walks_that_trained_it(done):
    Path("swapped.toml").write_text('gallery = { condition = "nm-05" }\nprobes.p = { condition = "nm-01" }')
    assert "was trained on 001/nm-01/090" in refused(
        "evaluate", done / "features.h5", "--protocol", "swapped.toml"
    )


def test_a_model_that_learnt_more_than_the_protocol_allows_gives_no_complete_result(done):
    Path("unseen.toml").write_text(
        'train = { subject = "1..2" }\n'
        'gallery = { subject = "3..4", condition = "nm-01" }\n'
        'probes.p = { subject = "3..4", condition = "nm-05" }'
    )
    result = as_json("evaluate", done / "features.h5", "--protocol", "unseen.toml")
    assert not result["complete"] and any(
        "4 walks of the probes' subjects" in note for note in result["notes"]
    )
    assert as_json("run", done / "samples.h5", "-o", "out", "--method", "pca", "--protocol", "unseen.toml")[
        "complete"
    ]


def test_a_selection_does_not_replace_the_file_that_it_is_read_from(tree):
    samples = library.preprocess(tree, output="out/samples.h5", size="32x22", jobs=1)
    before = Path("out/samples.h5").read_bytes()
    with pytest.raises(library.DataError, match="also an input"):
        library.run(samples.select(subject="1..3"), "pca", output="out")
    assert Path("out/samples.h5").read_bytes() == before
    library.run(samples, "pca", output="out")


def test_the_features_of_a_selection_name_nobody_else():
    interrupted = walk(3).copy()
    interrupted[5] = False
    samples = library.preprocess({"ann": [walk(1)], "bob": [walk(2)], "cleopatra": [interrupted]}, jobs=1)
    part = samples.select(subject=["ann", "bob"])
    library.project(library.train("pca", part), part, output="features.h5")
    assert b"cleopatra" not in Path("features.h5").read_bytes()
    assert samples.select(subject="cleopatra").exclusions == samples.exclusions != []


def test_truncated_and_newer_files_are_refused(done):
    content = (done / "samples.h5").read_bytes()
    Path("short.h5").write_bytes(content[: len(content) // 2])
    assert "short.h5: damaged or truncated" in refused("info", "short.h5")
    with h5py.File(shutil.copy(done / "model.h5", "new.h5"), "r+") as file:
        file.attrs["format_version"] += 1
    assert "newer" in refused("info", "new.h5")


@pytest.fixture(scope="module")
def artifacts(done, tmp_path_factory):
    folder = shutil.copytree(done, tmp_path_factory.mktemp("artifacts") / "out")
    gaitsub("enroll", folder / "model.h5", folder / "samples.h5", "-o", folder / "gallery.h5")
    return folder


@pytest.mark.parametrize("kind", ["samples", "model", "features", "gallery"])
def test_one_flipped_bit_anywhere_is_refused(kind, artifacts):
    content = (artifacts / f"{kind}.h5").read_bytes()
    random = np.random.default_rng(0)
    places = [*range(0, 48, 3), *random.integers(0, 4096, 40), *random.integers(0, len(content), 60)]
    for place in places:
        flipped = bytearray(content)
        flipped[place] ^= 1 << random.integers(8)
        Path("flipped.h5").write_bytes(flipped)
        with pytest.raises(library.DataError, match="damaged"):
            library.load("flipped.h5")


def test_a_damaged_file_can_be_made_again(done):
    Path("model.h5").write_bytes((done / "model.h5").read_bytes()[:2000])
    gaitsub("train", "pca", done / "samples.h5", "-o", "model.h5")
    assert as_json("info", "model.h5")["method"] == "pca"


def test_loading_leaves_no_file_open_and_a_replaced_file_is_never_misread(artifacts):
    shutil.copytree(artifacts, "out")
    loaded = {path.stem: library.load(path) for path in Path("out").glob("*.h5")}
    samples = loaded["samples"]
    first = samples[0]
    assert not [file for file in psutil.Process().open_files() if file.path.endswith(".h5")]
    library.preprocess({"ann": [walk(9)]}, output="out/samples.h5")
    with pytest.raises(library.DataError, match="was replaced"):
        samples[0]
    shutil.copy(artifacts / "samples.h5", "out")
    np.testing.assert_array_equal(samples[0], first)


def test_temporary_files_go_with_their_object(monkeypatch):
    Path("temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("temporary").absolute()))
    samples = library.preprocess({"ann": [walk(9)]})
    assert list(Path("temporary").iterdir())
    del samples
    gc.collect()
    assert not list(Path("temporary").iterdir())


def test_a_folder_is_not_taken_for_an_artifact(tree, done):
    assert "this is a folder; expected a samples file" in refused(
        "project", done / "model.h5", tree, "-o", "f.h5"
    )


def test_a_copy_of_a_gallery_walk_is_no_probe():
    walks = [library.Walk(walk(number), number, set="train") for number in (1, 2)]
    walks += [library.Walk(walk(number), number, set="gallery") for number in (3, 4)]
    walks.append(library.Walk(walk(3).copy(), 3, path="copy", set="later"))
    with pytest.raises(library.DataError, match=r"the probe copy is a copy of .* walks\[2\]"):
        library.run(walks, "pca", jobs=1)
