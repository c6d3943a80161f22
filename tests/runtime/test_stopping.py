"""A command that is interrupted or killed, or loses a worker, leaves the old output and no processes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from gaitsub.runtime.signals import uninterrupted
from tests.tools import refused

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")

COMMAND = """
import gaitsub.cli, gaitsub.runtime.workers
gaitsub.runtime.workers.START_METHOD = {!r}
gaitsub.cli.main()
"""
# "loky" is how workers start on macOS and Windows.
START_METHODS = ["fork", "loky"] if sys.platform == "linux" else ["loky"]


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("waited a minute in vain")


def workers_of(process):
    children = psutil.Process(process.pid).children()
    return [child for child in children if "resource_tracker" not in " ".join(child.cmdline())]


def both_workers_have_started(process):
    """A worker's second thread is the one that watches its parent."""
    try:
        return [worker.num_threads() > 1 for worker in workers_of(process)] == [True, True]
    except psutil.NoSuchProcess:  # a child that is just starting has no command line yet
        return False


@pytest.fixture(params=START_METHODS)
def running(request, tree, done):
    """A long `preprocess` over an old output, caught once its workers are busy."""
    Path("long").mkdir()
    for copy in range(900):
        Path(f"long/{copy:03d}").symlink_to(tree / "001")
    shutil.copy(done / "samples.h5", "samples.h5")
    program = COMMAND.format(request.param)
    command = [sys.executable, "-c", program, "preprocess", "long", "-o", "samples.h5", "-j", "2", "-q"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            wait_for(lambda: both_workers_have_started(process))
            yield process
        finally:
            process.kill()
    assert Path("samples.h5").read_bytes() == (done / "samples.h5").read_bytes()


def errors_of(process):
    """Returns only when every worker has closed the pipe too."""
    _, errors = process.communicate(timeout=60)
    return errors


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupt_is_quiet_and_leaves_nothing(running, name):
    number = getattr(signal, name)
    if signal.getsignal(number) == signal.SIG_IGN and name == "SIGHUP":
        number = signal.SIGTERM  # under nohup the command rightly ignores a hang-up
    os.killpg(running.pid, number)
    assert errors_of(running) == ""
    assert running.returncode == -number
    assert not list(Path().glob(".*"))


def test_a_kill_leaves_no_workers_and_nothing_that_looks_finished(running):
    running.kill()
    errors_of(running)
    for left in Path().glob(".*"):
        assert left.match(".gaitsub-*.partial")
        assert left.stat().st_mode & 0o077 == 0
        refused("info", left)


@pytest.mark.parametrize("name", ["SIGKILL", "SIGSEGV"])
def test_a_dead_worker_is_reported_in_one_line(running, name):
    workers_of(running)[0].send_signal(getattr(signal, name))
    (line,) = errors_of(running).splitlines()
    assert line.startswith("Error: a worker died")
    assert running.returncode == 1
    assert not list(Path().glob(".*"))


def test_a_signal_waits_for_renames_that_belong_together():
    steps = []
    old_handler = signal.signal(signal.SIGTERM, lambda *_: steps.append("signal"))
    try:
        with uninterrupted():
            signal.raise_signal(signal.SIGTERM)
            steps.append("rename")
    finally:
        signal.signal(signal.SIGTERM, old_handler)
    assert steps == ["rename", "signal"]
