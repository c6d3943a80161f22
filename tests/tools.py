"""Calling the command, and writing synthetic walkers as users would have them."""

import json
import shutil
import sys
import sysconfig
from functools import cache
from pathlib import Path

import h5py
import numpy as np
from click.testing import CliRunner
from PIL import Image

from gaitsub.cli import cli
from tests.stick_figures import Conditions, synthetic_walk

# The command as a user has it. A checkout that is only on the path has no script.
SCRIPT = shutil.which("gaitsub", path=sysconfig.get_path("scripts"))
COMMAND = [SCRIPT] if SCRIPT else [sys.executable, "-m", "gaitsub"]
CONDITIONS = ("nm-01", "nm-02", "nm-05", "bg-01")


def gaitsub(*arguments, status=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def as_json(*arguments):
    return json.loads(gaitsub(*arguments, "--json").stdout)


def refused(*arguments, status=1):
    """The message of a command that must fail briefly and leave the working folder as it was."""
    before = sorted(Path().rglob("*"))
    result = gaitsub(*arguments, status=status)
    assert not result.stdout
    assert sorted(Path().rglob("*")) == before
    message = result.stderr[result.stderr.index("Error") :]
    assert len(message.splitlines()) <= 2
    return message


@cache
def walk(subject, take=0, cycles=2.0, **conditions):
    """Boolean frames (n, height, width)."""
    frames = np.array(
        [np.asarray(each) for each in synthetic_walk(0, subject, Conditions(**conditions), take, cycles)]
    )
    frames = frames.view(np.uint8) > 0
    frames.flags.writeable = False
    return frames


def save_png(frame, stem):
    Image.fromarray(frame.astype(np.uint8) * 255).save(f"{stem}.png", compress_level=1)


def write_walk(folder, frames, save=save_png, name="{:03d}".format):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames, 1):
        save(frame, Path(folder, name(number)))
    return Path(folder)


def tree_walks(subjects=4):
    for subject in range(1, subjects + 1):
        for take, condition in enumerate(CONDITIONS):
            yield f"{subject:03d}", condition, walk(subject, take, briefcase=condition == "bg-01")


def write_tree(root, change=lambda frames: frames, **how):
    for subject, condition, frames in tree_walks():
        write_walk(Path(root, subject, condition, "090"), change(frames), **how)
    return Path(root)


def stored_samples(path):
    """Read as docs/format.md says, without the package."""
    with h5py.File(path) as file:
        shape, rows = json.loads(file.attrs["about"])["shape"], file["samples"][:]
    size = int(np.prod(shape))
    return (np.unpackbits(rows, axis=1, count=size) if rows.shape[1] < size else rows / 255).reshape(
        -1, *shape
    )


def preprocessed(source, *options):
    """The samples, and what `info` says of them."""
    gaitsub("preprocess", source, "-o", "samples.h5", *options)
    return stored_samples("samples.h5"), as_json("info", "samples.h5")
