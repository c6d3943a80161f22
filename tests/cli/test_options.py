"""No option is accepted and then ignored."""

import tomllib
from pathlib import Path

import click
import pytest

from gaitsub.cli import COMMANDS, cli, evaluate
from gaitsub.evaluation.protocol import SHIPPED
from tests.tools import as_json, gaitsub, refused


@pytest.fixture(scope="module")
def averages(tree, tmp_path_factory):
    path = tmp_path_factory.mktemp("averages") / "samples.h5"
    gaitsub("preprocess", tree, "-o", path, "--kind", "average", "--size", "32x22", "--jobs", 1)
    return path


@pytest.mark.parametrize("name", COMMANDS)
def test_an_empty_value_never_stands_for_the_default(name):
    context = click.Context(cli)
    command = cli.get_command(context, name)
    words = [name]
    if isinstance(command, click.Group):
        command = command.get_command(context, "pca")
        words.append("pca")
    for option in command.params:
        if isinstance(option, click.Option) and not option.is_flag:
            flag = option.opts[-1]
            assert f"{flag} is empty" in refused(*words, flag, "", status=2)
            assert f"{flag} is empty" in refused(*words, f"{flag}=", status=2)


def test_an_empty_source_is_not_the_working_folder(own_tree):
    assert "empty" in refused("preprocess", "", "-o", "samples.h5", status=2)


def test_every_list_of_a_repeated_option_counts(averages):
    comparison = as_json("compare", averages, "-o", "out", "--methods", "lda", "--methods", "pca,imed")
    assert list(comparison["methods"]) == ["lda", "pca", "imed"]
    result = as_json("run", averages, "-o", "one", "--method", "pca", "--ranks", "1,3", "--ranks", "2")
    assert list(result["mean"]) == ["rank1", "rank2", "rank3"]


def test_the_seed_of_tune_overrides_the_table_of_a_config(averages):
    Path("my.toml").write_text("[train.rumlda]\nseed = 5\niterations = 1")
    search = "--search", "features=2", "--folds", 2, "--jobs", 1
    gaitsub("tune", "rumlda", averages, "-o", "best.toml", "--config", "my.toml", "--seed", 7, *search)
    assert tomllib.loads(Path("best.toml").read_text("utf-8"))["train"]["rumlda"]["seed"] == 7


def test_every_step_checks_the_config_of_the_earlier_ones(averages):
    Path("same.toml").write_text('preprocess = { kind = "average", size = "32X22", pattern = "{subject}/*" }')
    gaitsub("train", "pca", averages, "-o", "model.h5", "--config", "same.toml")
    gaitsub("project", "model.h5", averages, "-o", "features.h5")
    gaitsub("evaluate", "features.h5", "--config", "same.toml")
    steps = ("train", "pca", averages, "-o", "m.h5"), ("tune", "pca", averages, "-o", "b.toml")
    for setting, made in [('size = "64x44"', "size 32x22"), ('kind = "half-cycle"', "kind average")]:
        Path("other.toml").write_text(f"preprocess.{setting}")
        for step in [*steps, ("evaluate", "features.h5")]:
            assert made in refused(*step, "--config", "other.toml")

    Path("three.toml").write_text("train.pca.features = 3")
    assert (
        "trained with features = None" in gaitsub("evaluate", "features.h5", "--config", "three.toml").stderr
    )


def test_a_config_for_another_method_is_pointed_out(averages):
    Path("my.toml").write_text("train.pca.features = 3")
    for method, expected in [("lda", True), ("pca", False)]:
        for step in [
            ("train", method, averages, "-o", "m.h5"),
            ("run", averages, "-o", "out", "--method", method),
        ]:
            assert ("and none of" in gaitsub(*step, "--config", "my.toml").stderr) == expected


def test_tune_names_the_file_of_a_labelled_method(averages):
    Path("mine.py").write_text(
        "import gaitsub\nclass Top(gaitsub.Method):\n    rows: int = 4\n"
        "    def project(self, block): return block[:, : self.rows].mean(2)\n"
    )
    Path("my.toml").write_text('train.top.method = "mine.py:Top"')
    gaitsub("tune", "top", averages, "-o", "best.toml", "--config", "my.toml", "--search", "rows=32", "-j", 1)
    gaitsub("run", averages, "-o", "out", "--config", "best.toml")


def test_a_seed_that_changes_nothing_is_pointed_out(averages):
    note = "draws nothing at random"
    assert note in gaitsub("train", "pca", averages, "-o", "m.h5", "--seed", 1, "--quiet").stderr
    assert note in gaitsub("run", averages, "-o", "out", "--method", "pca", "--seed", 1).stderr
    assert note not in gaitsub("run", averages, "-o", "out", "--method", "pca").stderr


@pytest.mark.parametrize(
    "text", ['method = ""', 'protocol = ""', 'preprocess.pattern = ""', 'evaluate.matcher = ""']
)
def test_an_empty_value_in_a_config_is_refused(text, averages):
    Path("my.toml").write_text(text)
    assert text.split()[0] in refused("run", averages, "-o", "out", "--config", "my.toml")


def test_more_features_than_the_samples_give_are_pointed_out(averages):
    assert "only 3 features" in gaitsub("train", "lda", averages, "-o", "m.h5", "--features", 9).stderr
    assert "only" not in gaitsub("train", "lda", averages, "-o", "m.h5", "--features", 3).stderr


def test_frames_cannot_apply_to_averages(averages, tree):
    assert "half cycles" in refused("run", averages, "-o", "out", "--frames", 6, status=2)
    assert "half cycles" in refused("run", tree, "-o", "out", "--kind", "average", "--frames", 6, status=2)


def test_a_search_needs_values(averages):
    assert "features=A,B,C" in refused(
        "tune", "pca", averages, "-o", "b.toml", "--search", "features", status=2
    )


def test_the_help_names_every_shipped_protocol():
    """The list is written out, so that --help need not import NumPy."""
    (text,) = [each.help for each in evaluate.command.params if each.name == "protocol"]
    assert set(text.partition(", or ")[0].split(", ")) == set(SHIPPED)
