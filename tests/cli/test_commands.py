import hashlib
import re
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import h5py
import numpy as np
import pytest

from gaitsub.cli import COMMANDS
from gaitsub.methods import METHODS
from gaitsub.pipeline import fetch
from gaitsub.pipeline.config import load_config
from tests.tools import as_json, gaitsub, refused, walk, write_walk

ROOT = Path(__file__).parents[2]


def test_help_lists_every_command_and_loads_no_numpy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gaitsub", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "numpy" not in result.stderr and all(name in result.stdout for name in COMMANDS)


@pytest.mark.parametrize("name", METHODS)
def test_every_method_goes_through_the_steps_and_the_picture(name, done):
    assert "--output" in gaitsub("train", name, "--help").stdout
    gaitsub("train", name, done / "samples.h5", "-o", "model.h5")
    gaitsub("project", "model.h5", done / "samples.h5", "-o", "features.h5")
    result = as_json("evaluate", "features.h5", "--ranks", "1,2")
    assert result["probes"]["nm"]["rank1"] >= 75 and result["mean"]["rank2"] >= 75
    assert name in gaitsub("info", "model.h5").stdout
    gaitsub("show", "model.h5", "-o", "model.png", status=int(name in ("baseline", "image-to-class")))


def test_the_steps_give_what_run_gives_with_any_number_of_jobs(tree):
    whole = as_json("run", tree, "-o", "out", "--method", "rumlda", "--jobs", "2")
    gaitsub("preprocess", tree, "-o", "samples.h5", "--jobs", "1")
    gaitsub("train", "rumlda", "samples.h5", "-o", "model.h5", "--jobs", "1")
    gaitsub("project", "model.h5", "samples.h5", "-o", "features.h5", "--jobs", "3")
    assert as_json("evaluate", "features.h5") == whole
    with h5py.File("features.h5") as ours, h5py.File("out/features.h5") as theirs:
        np.testing.assert_array_equal(ours["features"], theirs["features"])


def test_evaluate_options(done):
    features = done / "features.h5"
    curve = as_json("evaluate", features, "--curve")["curve"]
    assert curve[0]["mean"] == as_json("evaluate", features, "--features", "1")["mean"]
    assert (
        as_json("evaluate", features, "--matcher", "nearest-mean", "--distance", "l1")["matcher"]["distance"]
        == "l1"
    )
    assert "TRAINING" in gaitsub("evaluate", features, "--on-training", "--cmc").stdout
    assert "ADAPTED" in gaitsub("evaluate", features, "--adapt").stdout
    assert "lacks: cl" in gaitsub("evaluate", features).stdout


def test_wrong_calls_exit_with_two_and_bad_data_with_one(tree, done):
    assert "choose from" in refused("run", tree, "-o", "out", "--method", "best", status=2)
    assert "choose from" in refused("run", tree, "-o", "out", "--protocol", "usf", status=2)
    assert "HEIGHTxWIDTH" in refused("preprocess", tree, "-o", "s.h5", "--size", "big", status=2)
    assert "mu must be at most 1" in refused(
        "train", "sbda", done / "samples.h5", "-o", "m.h5", "--mu", "2", status=2
    )
    with pytest.raises(FileNotFoundError) as missing:  # each system has its own words
        Path("nowhere").stat()
    assert f"nowhere: {missing.value.strerror}" in refused("preprocess", "nowhere", "-o", "s.h5")
    assert "selects no gallery walks" in refused("run", tree, "-o", "out", "--protocol", "casia-c")
    assert "one subject's folder" in refused("run", tree / "001", "-o", "out")
    shutil.copytree(tree / "001", "alone/001")
    assert "at least two subjects" in refused("run", "alone", "-o", "out")
    Path("empty").mkdir()
    assert "CASIA-B (001/nm-01/090/)" in refused("run", "empty", "-o", "out")


@pytest.mark.parametrize("text", ["metod = 1", "[preprocess]\nmetod = 1", "[train.sbda]\nmetod = 1"])
def test_an_unknown_key_is_named(text, tree):
    Path("my.toml").write_text(text)
    assert (
        "my.toml" in (message := refused("run", tree, "-o", "out", "--config", "my.toml"))
        and "metod" in message
    )


def test_options_override_the_config(tree):
    text = (
        '\ufeffmethod = "pca"\r\n[preprocess]\r\nsize = "32x22"\r\nframes = 6\r\n[train.pca]\r\nfeatures = 3'
    )
    Path("my.toml").write_bytes(text.encode())
    assert as_json("run", tree, "-o", "out", "--config", "my.toml", "--frames", "4")["features"] == 3
    assert as_json("info", "out/samples.h5")["shape"] == [32, 22, 4]


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.toml")), ids=lambda path: path.name)
def test_shipped_configs_load(path):
    config = load_config(path)
    assert all(config.variants(label) for label in config.methods or METHODS)


def test_the_demo_runs_from_a_built_wheel_outside_the_checkout():
    shutil.copytree(ROOT / "gaitsub", "source/gaitsub")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, "source")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "source"],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(Path("source/dist").glob("*.whl"))) as wheel:
        wheel.extractall("site")
    shipped, written = (
        {p.relative_to(top) for p in top.rglob("*.*") if p.suffix != ".pyc"}
        for top in (Path("site/gaitsub"), ROOT / "gaitsub")
    )
    assert shipped == written
    command = [sys.executable, "-m", "gaitsub", "demo", "--subjects", "3", "--method", "lda"]
    table = subprocess.run(command, cwd="site", check=True, capture_output=True, text=True).stdout
    assert "SYNTHETIC" in table and [line[0] for line in table.splitlines()[3:15]] == list("ABCDEFGHIJKL")


def test_the_demo_replaces_only_its_own_frames():
    first = as_json("demo", "--subjects", "2", "--method", "pca")
    assert as_json("demo", "--subjects", "2", "--method", "pca") == first
    assert not as_json("compare", "demo/frames", "-o", "out", "--methods", "pca")["published"]
    Path("demo/frames/Gallery/mine.png").touch()
    assert "mine.png" in refused("demo", "--subjects", "2")


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(SimpleHTTPRequestHandler, "log_message", lambda *_: None)
    (tmp_path / "served").mkdir()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_fetch_verifies_before_it_writes(mirror, monkeypatch):
    monkeypatch.setattr(
        fetch, "USF_SHA256", {name: hashlib.sha256(b"right").hexdigest() for name in ("Gal.mat", "PrbA.mat")}
    )
    command = "fetch", "usf-v1.7", "-o", "usf", "--mirror", mirror
    Path("served/Gal.mat").write_bytes(b"right")
    assert "404" in refused(*command)
    Path("served/PrbA.mat").write_bytes(b"wrong")
    assert "PrbA.mat: the download has the wrong checksum" in refused(*command)
    Path("served/PrbA.mat").write_bytes(b"right")
    assert "cite" in gaitsub(*command).stdout and Path("usf/PrbA.mat").read_bytes() == b"right"
    assert "downloaded 0" in gaitsub(*command).stderr


def test_fetch_accepts_the_real_files(mirror, real_data):
    shutil.copytree(real_data / "usf-v1.7", "served", dirs_exist_ok=True)
    gaitsub("fetch", "usf-v1.7", "-o", "usf", "--mirror", mirror)
    assert len(list(Path("usf").iterdir())) == 8


def test_the_summary_counts_doubtful_walks_and_show_draws_any_walk(own_tree):
    legs_alone = walk(1).copy()
    legs_alone[:, :73] = False
    too_short = walk(2)[:5]
    for name, frames in (("001/nm-05", legs_alone), ("002/nm-05", too_short)):
        shutil.rmtree(own_tree / name)
        write_walk(own_tree / name / "090", frames)
    assert "doubtful: 1 of the used walks" in gaitsub("preprocess", own_tree, "-o", "samples.h5").stderr
    assert "doubtful walk 001/nm-05/090: " in gaitsub("info", "samples.h5").stdout
    gaitsub("show", "samples.h5", "-o", "lost.svg", "--walk", "002/nm-05", "--walk", "001/nm-05")
    picture = Path("lost.svg").read_text("utf-8")
    assert "too short" in picture and "cycles" in picture and "oubtful" in picture
    assert "no walk has 009" in refused("show", "samples.h5", "-o", "s.png", "--walk", "001", "--walk", "009")


def test_show_counts_the_frames_that_were_left_out(own_tree):
    for name in ("001.png", "002.png"):
        (own_tree / "003/nm-05/090" / name).write_bytes(b"damaged")
    gaitsub("preprocess", own_tree, "-o", "samples.h5")
    for name in ("003", "004"):
        gaitsub("show", "samples.h5", "-o", f"{name}.svg", "--walk", f"{name}/nm-05")
    assert re.search(r"Frames left out: [^;]*\(2\)", Path("003.svg").read_text("utf-8"))
    assert "Frames left out" not in Path("004.svg").read_text("utf-8")


def test_options_that_cannot_apply_are_refused(done):
    samples = done / "samples.h5"
    assert "--walk" in refused("show", done / "model.h5", "-o", "m.png", "--walk", "001", status=2)
    assert "only one" in refused("demo", "--full", "--subjects", "3", status=2)
    assert "own people" in refused("demo", "--video", "--subjects", "3", status=2)
    assert "pattern" in refused("run", samples, "-o", "out", "--pattern", "{subject}", status=2)
    assert "no effect" in refused(
        "train", "rumlda", samples, "-o", "m.h5", "--eta", 1, "--gamma", 1, status=2
    )
    assert "no split 2" in refused("train", "pca", samples, "-o", "m.h5", "--split", "2", status=2)


def test_large_averages_are_within_the_limit_and_large_half_cycles_are_not(tree):
    gaitsub("preprocess", tree, "-o", "s.h5", "--kind", "average", "--size", "352x288")
    assert as_json("info", "s.h5")["shape"] == [352, 288]
    assert "limit" in refused("preprocess", tree, "-o", "s.h5", "--size", "352x288", status=2)
