import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.tools import gaitsub, write_tree

settings.register_profile("quick", max_examples=20, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds usf-v1.7/, casia-a/ and casia-b/."""
    if not os.environ.get("GAITSUB_DATA"):
        pytest.skip("GAITSUB_DATA is not set")
    return Path(os.environ["GAITSUB_DATA"]).absolute()


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    """Synthetic walkers in CASIA-B's layout: four subjects, two gallery walks and two probes each."""
    return write_tree(tmp_path_factory.mktemp("clean") / "walks")


@pytest.fixture
def own_tree(tree, tmp_path):
    return shutil.copytree(tree, tmp_path / "walks")


@pytest.fixture(scope="session")
def done(tree, tmp_path_factory):
    """A finished `run` on the tree. Tests only read it."""
    folder = tmp_path_factory.mktemp("done")
    gaitsub("run", tree, "-o", folder, "--method", "lda")
    return folder


@pytest.fixture(scope="session")
def clean_result(done):
    return json.loads((done / "results.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))  # loading a method adds its folder
    yield
    sys.modules.pop("mine", None)  # many tests write a module of this name


def pytest_sessionfinish(session):
    """Where the data is known to be there, a skipped test is a failure."""
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("GAITSUB_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
