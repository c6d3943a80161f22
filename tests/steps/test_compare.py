import csv
import io
import os
import signal
import subprocess
import time
import tomllib
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from gaitsub.steps.stored_samples import SamplesFile
from tests.tools import INSTALLED, as_json, gaitsub, stored_samples, walk, write_walk


def test_compare_gives_runs_figures_in_every_format(tree, clean_result):
    command = "compare", tree, "-o", "out", "--methods", "lda,pca"
    comparison = as_json(*command)
    assert comparison["methods"]["lda"]["probes"] == clean_result["probes"]
    assert comparison["methods"][comparison["best"]]["p_value"] is None and not comparison["published"]
    rows = list(csv.DictReader(io.StringIO(gaitsub(*command, "--format", "csv").stdout)))
    assert float(rows[0]["bg"]) == clean_result["probes"]["bg"]["rank1"] and len(rows) == 4
    assert r"95\% interval" in gaitsub(*command, "--format", "latex").stdout
    assert "| lda " in gaitsub(*command, "--format", "markdown").stdout


def test_compare_reuses_a_result_only_if_nothing_changed(own_tree):
    def trained(*options, methods="lda,pca"):
        log = gaitsub("compare", own_tree, "-o", "out", "--methods", methods, *options).stderr
        return [line.split()[1] for line in log.splitlines() if line.startswith("trained")]

    assert trained(methods="lda") == ["lda"]
    assert trained() == ["pca"]
    assert trained() == []
    Path("my.toml").write_text("train.pca.features = 2")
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


def test_tune_reads_no_probe_and_writes_a_config_for_run(done, tree, monkeypatch):
    read, rows = set(), SamplesFile.encoded
    monkeypatch.setattr(SamplesFile, "encoded", lambda self, which: read.update(which) or rows(self, which))
    table = gaitsub(
        "tune", "pca", done / "samples.h5", "-o", "best.toml", "--search", "features=1,2,6", "-j", "1"
    ).stdout
    monkeypatch.setattr(SamplesFile, "encoded", rows)
    walks = SamplesFile(done / "samples.h5").walks
    assert read == set(
        walks.spans((walks.labels["condition"] == "nm-01") | (walks.labels["condition"] == "nm-02")).rows()
    )
    assert "held-out walks" in table
    best = tomllib.loads(Path("best.toml").read_text())
    assert best["train"]["pca"].get("features") != 1
    assert as_json("run", tree, "-o", "out", "--config", "best.toml")["method"] == "pca"


def test_tune_distorts_where_each_subject_has_one_walk(done):
    Path("one.toml").write_text('gallery = { condition = "nm-01" }')
    assert (
        "distorted copies"
        in gaitsub("tune", "lda", done / "samples.h5", "-o", "best.toml", "--protocol", "one.toml").stdout
    )


@pytest.fixture(scope="module")
def cluster():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def on_cluster_with_a_death(client, *arguments):
    """Run the installed command, and kill a worker while it holds a task."""
    client.wait_for_workers(2)
    pids = client.run(os.getpid)
    command = [INSTALLED, *map(str, arguments), "--scheduler", client.scheduler.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            assert process.poll() is None, "the command ended before any task was seen"
            time.sleep(0.005)
        os.kill(pids[busy[0]], signal.SIGKILL)
        printed = process.communicate(timeout=300)[0]
    assert process.returncode == 0
    return printed


def test_preprocess_on_dask_equals_a_local_run(cluster, tree, done):
    on_cluster_with_a_death(cluster, "preprocess", tree, "-o", "samples.h5")
    assert (stored_samples("samples.h5") == stored_samples(done / "samples.h5")).all()


def test_compare_and_tune_on_dask_equal_local_runs(cluster, done):
    def figures(text):
        return [row[:-1] for row in csv.reader(io.StringIO(text))]  # all but the training time

    command = "compare", done / "samples.h5", "--methods", "rumlda,sbda,lda", "--format", "csv", "-o"
    assert figures(on_cluster_with_a_death(cluster, *command, "far")) == figures(
        gaitsub(*command, "near").stdout
    )
    command = "tune", "lda", done / "samples.h5", "-o"
    assert on_cluster_with_a_death(cluster, *command, "far.toml") == gaitsub(*command, "near.toml").stdout
