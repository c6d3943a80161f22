"""The manual's promises about galleries and outputs, checked through the command line alone."""

import os
import re
import shutil
import stat
import sys
from pathlib import Path

import h5py
import pytest

from tests.tools import as_json, gaitsub, refused, walk, write_walk


def write_people(folder, numbers, takes=(0, 1)):
    for number in numbers:
        for take in takes:
            write_walk(f"{folder}/p{number}/walk-{take}", walk.__wrapped__(number, take))
    return folder


@pytest.fixture
def gallery(done):
    gaitsub("enroll", done / "model.h5", done / "samples.h5", "-o", "gallery.h5")
    return Path("gallery.h5")


def test_scores_that_are_scaled_over_the_people_name_few_strangers():
    small = "--pattern", "{subject}/{walk}", "--size", "32x22", "--frames", 10
    gaitsub("preprocess", write_people("training", range(201, 211)), "-o", "samples.h5", *small)
    gaitsub("train", "rumlda-a", "samples.h5", "-o", "model.h5")
    gaitsub("enroll", "model.h5", write_people("team", range(211, 226)), "-o", "gallery.h5")
    strangers = Path(write_people("strangers", range(301, 321), [2])).glob("*/*")
    found = as_json("identify", "gallery.h5", *strangers)
    assert found["threshold"] is not None
    assert sum(each["subject"] is not None for each in found["walks"]) <= 2


def test_a_samples_file_is_enrolled_under_the_name_that_is_given(gallery):
    gaitsub("preprocess", write_people("new", [41]), "-o", "new.h5", "--pattern", "{subject}/{walk}")
    people = as_json("enroll", gallery, "new.h5", "--subject", "cleo")["people"]
    assert "cleo" in people and "p41" not in people


def test_the_probes_of_a_random_protocol_are_not_enrolled(done):
    Path("halves.toml").write_text("gallery = {}\nrandom = { splits = 3, gallery_share = 0.5 }")
    enrolling = "enroll", done / "model.h5", done / "samples.h5", "-o", "gallery.h5"
    assert set(as_json(*enrolling, "--protocol", "halves.toml")["people"].values()) == {2}


def test_ten_people_with_one_walk_each_are_told_to_add_walks(done):
    people = write_people("ten", range(51, 61), [0])
    log = gaitsub("enroll", done / "model.h5", people, "-o", "ten.h5").stderr
    assert "more walks" in log and "people are needed" not in log


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_a_private_gallery_is_private_while_it_is_rewritten(gallery, monkeypatch):
    modes = []
    opening = h5py.File.__init__

    def watch(*arguments, **options):
        opening(*arguments, **options)
        modes.extend(stat.S_IMODE(path.stat().st_mode) for path in Path().glob(".gaitsub-*"))

    gallery.chmod(0o600)
    if os.geteuid() == 0:
        os.chown(gallery, 1234, 5678)
    before = gallery.stat()
    monkeypatch.setattr(h5py.File, "__init__", watch)
    gaitsub("enroll", gallery, "--remove", "001")
    assert modes and not any(mode & 0o077 for mode in modes)
    after = gallery.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)


@pytest.mark.parametrize(
    "command",
    [
        "tune pca c/samples.h5 --search features=2 -j1 -o out/results.json",
        "report c -o best.toml",
        "report c -o c/methods/lda/results.json",
    ],
)
def test_an_output_of_another_kind_is_not_replaced(command, done):
    shutil.copytree(done, "out")
    gaitsub("compare", "out/samples.h5", "-o", "c", "--methods", "lda")
    gaitsub("tune", "pca", "c/samples.h5", "-o", "best.toml", "--search", "features=2", "-j1")
    assert "exists and is not" in refused(*command.split())


@pytest.mark.parametrize("dataset", ["features", "templates"])
def test_a_flipped_bit_gives_no_other_scores(dataset, gallery, done, tree):
    path = gallery if dataset == "templates" else Path(shutil.copy(done / "features.h5", "features.h5"))
    with h5py.File(path) as file:
        first_row = file[dataset][0].tobytes()
    content = bytearray(path.read_bytes())
    content[content.index(first_row) + 2] ^= 0x40
    path.write_bytes(content)
    command = ("identify", path, tree / "001/nm-05/090") if dataset == "templates" else ("evaluate", path)
    assert "damaged" in refused(*command)


def test_latex_shows_that_rates_are_adapted_and_takes_a_citation_for_a_label(done):
    Path("my.toml").write_text('methods = ["lda", "[12] pca"]\ntrain."[12] pca".method = "pca"')
    options = "--config", "my.toml", "--adapt", "--format", "latex"
    table = gaitsub("compare", done / "samples.h5", "-o", "out", *options).stdout
    typeset = re.sub(r"(?<!\\)%.*", "", table)
    assert "ADAPTED" in typeset
    assert "12" in typeset and not re.search(r"(\\\\|rule)\s*\[", typeset)  # LaTeX would read an argument


@pytest.mark.parametrize(("method", "option"), [("lda", "--ridge=1e308"), ("rumlda", f"--seed={10**22}")])
def test_a_number_that_would_overflow_is_a_wrong_call(method, option, done):
    message = refused("train", method, done / "samples.h5", "-o", "model.h5", option, status=2)
    assert re.search("ridge|seed", message)


def test_a_part_of_casia_b_is_told_which_subjects_are_wanted(tree):
    assert "075..124" in refused("run", tree, "-o", "out", "--protocol", "casia-b-cross-view")


def test_identify_says_that_a_folder_holds_several_walks(gallery):
    assert "several walks" in refused("identify", gallery, Path(write_people("new", [41]), "p41"))
