"""`scripts/scale.py` keeps up with the commands."""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import click
import pytest

from gaitsub.cli import COMMANDS, cli

SCRIPTS = Path(__file__).parents[1] / "scripts"


@pytest.fixture
def experiments(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    return import_module("scale_steps").EXPERIMENTS


def test_every_command_is_timed_through_both_interfaces(experiments):
    """`fetch` has one size, and its time is the network's."""
    steps = experiments["tenfold"].steps.values()
    assert {step.line.split()[0] for step in steps if step.call} == set(COMMANDS) - {"fetch"}


def test_the_commands_take_the_options_of_every_row(experiments):
    for experiment in experiments.values():
        for step in experiment.steps.values():
            words = step.line.format(people=2, forms="forms.toml").split()
            command = cli
            while isinstance(command, click.Group):
                command = command.get_command(click.Context(cli), words.pop(0))
            assert not command.make_context(command.name, words).args


@pytest.mark.skipif(sys.platform == "win32", reason="the script reads POSIX's account of a process")
def test_a_row_runs_alone_after_the_steps_that_it_needs():
    command = [sys.executable, SCRIPTS / "scale.py", "tenfold", "2", "--rows", "info", "--keep", "kept"]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    _, _, row = table.splitlines()
    assert re.fullmatch(r"\| info +\| [\d.]+ s, \d+ MB +\| [\d.]+ s +\|", row)
    assert {path.name for path in Path("kept/tenfold-2").iterdir()} == {"demo", "samples.h5"}
