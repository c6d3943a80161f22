import csv
import io
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from gaitsub.data.result import Result
from gaitsub.errors import UsageError
from gaitsub.methods import Method, parameter
from gaitsub.pipeline.compare import compare
from gaitsub.pipeline.experiment import run
from gaitsub.pipeline.inputs import as_features, as_samples
from tests.tools import COMMAND, as_json, gaitsub, refused, stored_samples, walk, write_walk


def test_compare_gives_runs_figures_in_every_format(tree, clean_result):
    command = "compare", tree, "-o", "out", "--methods", "lda,pca"
    comparison = as_json(*command)
    assert comparison["methods"]["lda"]["probes"] == clean_result["probes"]
    assert comparison["methods"][comparison["best"]]["p_value"] is None and not comparison["published"]
    rows = list(csv.DictReader(io.StringIO(gaitsub(*command, "--format", "csv").stdout)))
    assert float(rows[0]["bg"]) == clean_result["probes"]["bg"]["rank1"] and len(rows) == 2
    assert r"95\% interval" in gaitsub(*command, "--format", "latex").stdout
    assert "| lda " in gaitsub(*command, "--format", "markdown").stdout


def test_compare_reuses_a_result_only_if_nothing_changed(own_tree):
    def trained(*options, methods="lda,pca"):
        log = gaitsub("compare", own_tree, "-o", "out", "--methods", methods, *options).stderr
        return [line.split()[1] for line in log.splitlines() if line.startswith("trained")]

    assert trained(methods="lda") == ["lda"]
    assert trained() == ["pca"]
    assert trained() == []
    Path("my.toml").write_text("train.pca.features = 2", "utf-8")
    assert trained("--config", "my.toml") == ["pca"]
    write_walk(own_tree / "001/nm-05/090", walk(1, 9))
    assert trained("--config", "my.toml") == ["lda", "pca"]
    assert trained("--config", "my.toml", "--ranks", "1") == ["lda", "pca"]


def test_random_splits_give_a_mean_and_deviation(tree):
    result = as_json("run", tree, "-o", "out", "--method", "pca", "--protocol", "casia-b-random")
    assert result["mean"]["rank1"] == pytest.approx(sum(result["splits"]["rank1"]) / 10)
    gaitsub("train", "pca", "out/samples.h5", "-o", "m.h5", "--split", "4")
    gaitsub("project", "m.h5", "out/samples.h5", "-o", "f.h5")
    assert as_json("evaluate", "f.h5")["mean"]["rank1"] == result["splits"]["rank1"][3]


def test_random_splits_follow_the_protocols_seed_and_say_so(done):
    def trained_on(protocol_seed, *options):
        random = f"random = {{ splits = 2, gallery_share = 0.5, seed = {protocol_seed} }}"
        Path("random.toml").write_text(f"gallery = {{}}\n{random}", "utf-8")
        command = "run", done / "samples.h5", "-o", "out", "--method", "pca", "--protocol", "random.toml"
        assert ("random.seed" in gaitsub(*command, *options).stderr) == bool(options)
        again = as_json("evaluate", "out/features.h5", "--protocol", "random.toml")
        assert again["mean"]["rank1"] == Result.read("out/results.json").splits.rates["rank1"][0]
        return as_features("out/features.h5").trained.tolist()

    assert trained_on(0) == trained_on(0, "--seed", 1) != trained_on(1)


MINE = """
import numpy as np
from gaitsub.methods import Method, parameter

class Rows(Method):
    step: int = parameter(1, "Keep one row in so many.")

    def learn(self, data):
        pass

    def project(self, block):
        return block[:, :: self.step].mean(2)
"""


class Rows(Method):
    step: int = parameter(1, "Keep one row in so many.")

    def learn(self, data):
        pass

    def project(self, block):
        return block[:, :: self.step].mean(2)


def test_python_compares_names_classes_and_instances_and_leaves_no_file(done, clean_result):
    samples = as_samples(done / "samples.h5")
    comparison = compare(samples, ["lda", Rows(step=2), Rows(step=64)])
    assert list(comparison.methods) == ["lda", "Rows step=2", "Rows step=64"]
    assert comparison.methods["lda"].to_dict() == run(samples, "lda").to_dict()
    assert comparison.methods["lda"].to_dict()["probes"] == clean_result["probes"]
    assert [each.features for each in comparison.methods.values()][1:] == [32, 1]
    assert list(compare(samples, {"ours": Rows, "theirs": "pca"}).methods) == ["ours", "theirs"]
    assert not list(Path().iterdir())
    with pytest.raises(UsageError, match="twice"):
        compare(samples, [Rows, Rows(step=1)])


def test_compare_notices_an_outside_methods_code_but_not_its_line_ends_or_place(done):
    def trains(path, code):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_bytes(code.encode())
        return (
            "trained"
            in gaitsub("compare", done / "samples.h5", "-o", "out", "--methods", f"{path}:Rows").stderr
        )

    assert trains("mine.py", MINE)
    assert not trains("moved/mine.py", MINE.replace("\n", "\r\n"))
    assert trains("mine.py", MINE.replace("mean(2)", "max(2)"))
    Path("mine.py").unlink()
    gaitsub("report", "out", "-o", "page.html")
    assert "<td>Rows</td>" in Path("page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--methods pca,lda,pca", "twice"),
        ("--methods ,", "empty"),
        ("--methods pca --json --format latex", "--format latex"),
        ("--methods pca --config sweep.toml", "sweep of lda"),
        ("--methods baseline --curve", "--curve"),
        ("--methods pca --adapt --on-training", "--adapt"),
    ],
)
def test_compare_refuses_what_it_would_ignore(options, cause, done):
    Path("sweep.toml").write_text("sweep.lda.features = [1, 2]", "utf-8")
    assert cause in refused("compare", done / "samples.h5", "-o", "out", *options.split(), status=2)


def test_compare_prints_the_curves_that_it_can(done):
    text = gaitsub("compare", done / "samples.h5", "-o", "out", "--methods", "lda,baseline", "--curve").stdout
    assert "against the number of features" in text
    assert "note on baseline: the features have no order" in text


@contextmanager
def cluster():
    """Each death has its own: on a busy machine, Dask does not always start the worker again."""
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def on_cluster_with_a_death(*arguments):
    with cluster() as client:
        return with_a_death(client, arguments)


def with_a_death(client, arguments):
    """Run the installed command, and kill a worker while it holds a task."""
    client.wait_for_workers(2, timeout=120)
    pids = client.run(os.getpid)
    command = [*COMMAND, *map(str, arguments), "--scheduler", client.scheduler.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            assert process.poll() is None, "the command ended before any task was seen"
            time.sleep(0.005)
        os.kill(pids[busy[0]], signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
        printed = process.communicate(timeout=300)[0]
    assert process.returncode == 0
    return printed


def test_preprocess_on_dask_equals_a_local_run(tree, done):
    on_cluster_with_a_death("preprocess", tree, "-o", "samples.h5")
    assert (stored_samples("samples.h5") == stored_samples(done / "samples.h5")).all()


def test_compare_and_tune_on_dask_equal_local_runs(done):
    options = "--methods", "rumlda,sbda,lda", "--format", "csv", "--no-timings"
    command = "compare", done / "samples.h5", *options, "-o"
    assert on_cluster_with_a_death(*command, "far") == gaitsub(*command, "near").stdout
    command = "tune", "lda", done / "samples.h5", "-o"
    assert on_cluster_with_a_death(*command, "far.toml") == gaitsub(*command, "near.toml").stdout


def test_run_does_not_swallow_what_is_meant_for_compare(done):
    with pytest.raises(UsageError, match="unknown option 'methods'"):
        run(done / "samples.h5", methods=["pca"])
    Path("many.toml").write_text('method = "pca"\nmethods = ["pca", "lda"]', "utf-8")
    assert (
        "running pca alone"
        in gaitsub("run", done / "samples.h5", "-o", "out", "--config", "many.toml").stderr
    )


def test_later_splits_project_only_their_own_walks(done):
    projected = []

    class Counting(Rows):
        def project(self, block):
            projected.append(len(block))
            return super().project(block)

    Path("two.toml").write_text('gallery.subject = "1..2"\nrandom = { splits = 2, gallery_share = 0.5 }')
    samples = as_samples(done / "samples.h5")
    result = run(samples, Counting(), protocol="two.toml", jobs=1)
    assert [count for count in projected if count > 4] == [len(samples), len(samples.select(subject="1..2"))]
    assert [note for note in result.notes if "walks" in note] == [
        "8 walks belong to none of the protocol's sets"
    ]
