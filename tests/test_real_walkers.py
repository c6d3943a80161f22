"""Direction and the judging of walks, on real silhouettes."""

import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gaitsub.readers.opengait import read_pickle
from tests.silhouettes.scenes import body_box, flickering, process
from tests.tools import as_json

VIEWS = ("00", "45", "90")


def casia_a_walks(real_data):
    return sorted(path for path in real_data.glob("casia-a/*/*/*") if path.is_dir())


def crop(frame, side=64):
    """The walker at the full height of a square, as benchmarks distribute them. None at the frame's edge."""
    if not frame.any():
        return None
    near = np.flatnonzero(frame.any(0))
    frame = frame[:, max(0, near[0] - 1) : near[-1] + 2]
    rows, columns = body_box(frame)
    if columns.start == 0 or columns.stop == frame.shape[1]:
        return None
    height = rows.stop - rows.start
    left = (columns.start + columns.stop - height) // 2
    square = Image.fromarray(frame.astype(np.uint8) * 255).crop((left, rows.start, left + height, rows.stop))
    return np.asarray(square.resize((side, side), Image.BILINEAR))


def test_cropped_and_mirrored_walks_are_recognised_like_camera_frames(real_data):
    walks = casia_a_walks(real_data)
    mirrored = np.random.default_rng(0).permutation(len(walks)) < len(walks) // 2
    lines = ["path,subject,view,walk"]
    for folder, mirror in zip(walks, mirrored, strict=True):
        crops = []
        for path in sorted(folder.glob("*.png")):
            with Image.open(path) as image:
                crops.append(crop(np.asarray(image.convert("L")) > 127))
        crops = np.array([each for each in crops if each is not None])
        name = f"{folder.parent.name}-{folder.name}.pkl"
        Path(name).write_bytes(pickle.dumps(crops[..., ::-1].copy() if mirror else crops))
        lines.append(",".join([name, folder.parent.name, *folder.name.split("_")]))
    Path("crops.csv").write_text("\n".join(lines), encoding="utf-8")

    whole = as_json("run", real_data / "casia-a", "-o", "whole")["probes"]
    cropped = as_json("run", "crops.csv", "-o", "cropped", "--protocol", "casia-a")["probes"]
    print({view: (whole[view]["rank1"], cropped[view]["rank1"]) for view in VIEWS})
    for view in VIEWS:
        assert cropped[view]["total"] == whole[view]["total"] == 40
        assert cropped[view]["rank1"] >= whole[view]["rank1"] - 3


def casia_b_walks(real_data, view):
    """One normal walk of each subject in the development split. They all go to the left."""
    paths = [real_data / f"casia-b/{subject:03d}/nm-02/{view}/{view}.pkl" for subject in range(1, 75)]
    return [read_pickle(path) for path in paths if path.exists()]


@pytest.mark.parametrize("view", ["036", "090", "144"])
def test_the_gait_gives_the_direction_of_aligned_walks(real_data, view):
    counts = Counter()
    for frames in casia_b_walks(real_data, view):
        sampled = process(frames)
        if len(sampled.rows):
            counts["used"] += 1
            counts["doubtful"] += bool(sampled.doubt)
            counts["turned"] += sampled.turned.any()
            counts["turned back"] += process(frames[..., ::-1]).turned.all()
    assert counts["used"] >= 70 and counts["turned"] == 0
    assert counts["turned back"] >= 0.95 * counts["used"]
    assert counts["doubtful"] <= 2


@pytest.mark.parametrize("view", ["000", "180"])
def test_walks_from_the_front_or_back_are_seldom_turned(real_data, view):
    turned = [process(frames).turned.any() for frames in casia_b_walks(real_data, view)]
    assert len(turned) >= 70 and sum(turned) <= 2


@pytest.mark.parametrize("view", ["000", "090"])
def test_real_people_who_stand_give_no_cycles(real_data, view):
    for frames in casia_b_walks(real_data, view)[:20]:
        assert not len(process(flickering(frames[len(frames) // 2] > 127, 60)).rows)
