"""`make results` rebuilds what is stale, and nothing else."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tools import COMMAND

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs make")

MAKEFILE = Path(__file__).parents[1] / "Makefile"
RESULTS = {"pca/results.json"}
FROM_MODEL = {"pca/model.h5", "pca/features.h5", *RESULTS}
EVERYTHING = {"samples.h5", *FROM_MODEL}
PROTOCOL = 'gallery = {{ condition = "nm-01" }}\nprobes.{} = {{ condition = "nm-05" }}\n'


def outputs():
    paths = [*Path("out").rglob("*.h5"), *Path("out").rglob("*.json")]
    return {path.relative_to("out").as_posix(): path.stat().st_mtime_ns for path in paths}


def make(**variables):
    """The outputs that were built."""
    variables = {"DATA": "walks", "METHOD": "pca", "GAITSUB": shlex.join(COMMAND)} | variables
    before = outputs()
    settings = [f"{name}={value}" for name, value in variables.items()]
    result = subprocess.run(
        ["make", "-j4", "-f", MAKEFILE, "results", *settings], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return {name for name, time in outputs().items() if time != before.get(name)}


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def test_methods_are_built_in_parallel_and_deletions_are_noticed(own_tree):
    assert len(make(METHOD="pca lda")) == 7
    assert make(METHOD="pca lda") == set()
    Path("out/pca/features.h5").unlink()
    assert make(METHOD="pca lda") == {"pca/features.h5", *RESULTS}
    (own_tree / "001/nm-01/090/001.png").unlink()
    assert make() == EVERYTHING


def test_the_frames_that_a_manifest_lists_are_followed(own_tree):
    rows = [
        f"../walks/{subject}/{condition}/090,{subject},{role}"
        for subject in ("001", "002", "003")
        for condition, role in [("nm-01", "gallery"), ("nm-05", "probe")]
    ]
    write("lists/walks.csv", "\n".join(["path,subject,set", *rows]))
    assert make(DATA="lists/walks.csv") == EVERYTHING
    (own_tree / "004/nm-01/090/001.png").unlink()  # not listed
    assert make(DATA="lists/walks.csv") == set()
    # The copy keeps its old time, as a file restored from a backup does.
    shutil.copy2(own_tree / "002/nm-01/090/005.png", own_tree / "001/nm-01/090/005.png")
    assert make(DATA="lists/walks.csv") == EVERYTHING


def test_a_config_and_the_protocol_that_it_names_are_followed(own_tree):
    write("settings/mine.toml", 'protocol = "split.toml"\n')
    write("settings/split.toml", PROTOCOL.format("before"))
    train = "--config settings/mine.toml"
    make(TRAIN=train)
    write("settings/split.toml", PROTOCOL.format("after"))
    assert make(TRAIN=train) == FROM_MODEL
    write("settings/mine.toml", 'protocol = "split.toml"\ntrain.pca.features = 2\n')
    assert make(TRAIN=train) == FROM_MODEL


def test_a_change_of_evaluation_only_evaluates_again(own_tree):
    make()
    Path("out/pca/results.json").chmod(0o600)
    evaluate = "--protocol=split.toml --scores scores.csv"
    write("split.toml", PROTOCOL.format("before"))
    assert make(EVALUATE=evaluate) == RESULTS
    assert make(EVALUATE=evaluate) == set()
    write("split.toml", PROTOCOL.format("after"))
    assert make(EVALUATE=evaluate) == RESULTS
    assert "after" in Path("out/pca/results.json").read_text(encoding="utf-8")
    assert Path("out/pca/results.json").stat().st_mode & 0o777 == 0o600


OWN_METHOD = """
import gaitsub

class MyMethod(gaitsub.Method):
    def learn(self, training):
        pass

    def project(self, samples):
        return samples.reshape(len(samples), -1)[:, ::{}]
"""


def test_a_method_of_one_s_own_is_rebuilt_when_its_file_changes(own_tree):
    methods = "pca code/mine.py:MyMethod"
    write("code/mine.py", OWN_METHOD.format(2))
    assert len(make(METHOD=methods)) == 7
    assert make(METHOD=methods) == set()
    write("code/mine.py", OWN_METHOD.format(3))
    assert make(METHOD=methods) == {name.replace("pca", "code_mine.py-MyMethod") for name in FROM_MODEL}
