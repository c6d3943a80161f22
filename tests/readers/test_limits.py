"""Hostile or oversized files are refused by the installed command, on Linux under a memory cap."""

import io
import os
import pickle
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image

from gaitsub import limits
from tests.tools import COMMAND, as_json, refused, write_tree

WALK = Path("walks/001/nm-01/090")


def cap_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def capped(source):
    cap = cap_memory if sys.platform == "linux" else None  # other systems have no such limit
    command = [*COMMAND, "preprocess", source, "-o", "s.h5", "-j", "1"]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
    assert result.returncode == 1 and len(result.stderr.splitlines()) == 1, result.stderr
    assert not [*Path().glob("s.h5"), *Path().glob(".*")]
    return result.stderr


@pytest.mark.parametrize("side", [7000, 60000])
def test_a_huge_image(side):
    WALK.mkdir(parents=True)
    for name in ("1.pgm", "2.pgm"):
        (WALK / name).write_bytes(f"P5 {side} {side} 255 ".encode())
    assert "1.pgm" in (message := capped("walks")) and "limit" in message


def test_too_many_frames():
    WALK.mkdir(parents=True)
    for number in range(limits.WALK_FRAMES + 1):
        (WALK / f"{number}.png").touch()
    assert "frames in a walk is past the limit" in capped("walks")


def test_an_archive_that_expands_too_far():
    with (
        zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open(f"{WALK}/1.png", "w") as file,
    ):
        for _ in range(300):
            file.write(bytes(1 << 20))
    assert "bomb.zip" in (message := capped("bomb.zip")) and "archive expansion" in message


def test_a_huge_array():
    with h5py.File("Gal.mat", "w") as file:
        file.create_dataset("x", (10**6, 20, 88, 128), "f8", chunks=(1, 20, 88, 128))
    assert "bytes of arrays is past the limit" in capped("Gal.mat")


def test_an_archive_cannot_write_outside_itself():
    with tarfile.open("evil.tar", "w") as archive:
        archive.addfile(tarfile.TarInfo("../../../escaped.png"), io.BytesIO())
    assert "points outside" in refused("preprocess", "evil.tar", "-o", "s.h5")


class MakesFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize(
    "content", [MakesFolder(), np.array([MakesFolder()]), np.array([[[None]]]), [1], {"a": 1}]
)
def test_a_pickle_that_is_not_an_array_runs_nothing(content):
    WALK.mkdir(parents=True)
    (WALK / "090.pkl").write_bytes(pickle.dumps(content))
    assert "090.pkl: the pickle holds something other than an array" in refused(
        "preprocess", "walks", "-o", "s.h5"
    )


def test_photographs_are_refused():
    def photograph(frame, stem):
        ramp = np.linspace(0, 200, frame.shape[1])[:, None] * [1, 0.7, 0.4]
        Image.fromarray(np.where(frame[..., None], [90, 20, 30], ramp).astype(np.uint8)).save(f"{stem}.jpg")

    write_tree("walks", lambda frames: frames[:3], save=photograph)
    assert "photographs" in refused("preprocess", "walks", "-o", "s.h5")


def test_a_probe_that_cannot_be_processed_is_a_miss_and_a_stranger_is_counted_apart(own_tree):
    for frame in [*(own_tree / "001/nm-05/090").iterdir(), *own_tree.glob("002/nm-0[12]/090/*")]:
        frame.unlink()
    (own_tree / "009").mkdir()
    (own_tree / "004/nm-05").rename(own_tree / "009/nm-05")
    probes = as_json("run", own_tree, "-o", "out", "--method", "pca", "--ranks", "1,2")["probes"]["nm"]
    assert [probes[key] for key in ("total", "failed", "unmated")] == [3, 1, 1]
    assert probes["rank1"] == probes["rank2"] == pytest.approx(100 / 3)
