"""Direction and the judging of walks, on real silhouettes."""

import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gaitsub.readers.opengait import read_pickle
from gaitsub.silhouettes.parts import read_parts
from gaitsub.silhouettes.walker import find_walker
from tests.silhouettes.scenes import flickering, overlaps, process
from tests.tools import as_json

VIEWS = ("00", "45", "90")


def casia_a_walks(real_data):
    return sorted(path for path in real_data.glob("casia-a/*/*/*") if path.is_dir())


def read_masks(folder):
    frames = []
    for path in sorted(folder.glob("*.png")):
        with Image.open(path) as image:
            frames.append(np.asarray(image.convert("L")))
    return np.array(frames)


def cropped(frames, side=64):
    """The walker at the full height of a square, as benchmarks distribute them, with any specks nearby."""
    walker = find_walker(read_parts([frames]))
    crops = []
    for place in np.flatnonzero(walker.faults == ""):
        top, bottom, left, right = map(int, walker.boxes.at(place))
        height = bottom - top
        start = (left + right - height) // 2
        square = Image.fromarray(frames[place]).crop((start, top, start + height, bottom))
        crops.append(np.asarray(square.resize((side, side), Image.BILINEAR)))
    return np.array(crops)


def test_cropped_and_mirrored_walks_are_recognised_like_camera_frames(real_data):
    walks = casia_a_walks(real_data)
    mirrored = np.random.default_rng(0).permutation(len(walks)) < len(walks) // 2
    lines = ["path,subject,view,walk"]
    for folder, mirror in zip(walks, mirrored, strict=True):
        crops = cropped(read_masks(folder))
        name = f"{folder.parent.name}-{folder.name}.pkl"
        Path(name).write_bytes(pickle.dumps(crops[..., ::-1].copy() if mirror else crops))
        lines.append(",".join([name, folder.parent.name, *folder.name.split("_")]))
    Path("crops.csv").write_text("\n".join(lines), encoding="utf-8")

    # Within 3 points of a perfect rate is within 3 of the camera frames' rate, which saves training twice.
    probes = as_json("run", "crops.csv", "-o", "cropped", "--protocol", "casia-a")["probes"]
    for view in VIEWS:
        assert probes[view]["total"] == 40
        assert probes[view]["rank1"] >= 100 - 3


def casia_b_walks(real_data, view):
    """One normal walk of each subject in the development split. They all go to the left."""
    paths = [real_data / f"casia-b/{subject:03d}/nm-02/{view}/{view}.pkl" for subject in range(1, 75)]
    return [read_pickle(path) for path in paths if path.exists()]


@pytest.mark.parametrize(("view", "most_wrong"), [("018", 1), ("090", 0)])
def test_the_gait_gives_the_direction_of_aligned_walks(real_data, view, most_wrong):
    counts = Counter()
    for frames in casia_b_walks(real_data, view):
        sampled = process(frames)
        if len(sampled.rows):
            counts["used"] += 1
            counts["doubtful"] += bool(sampled.doubt)
            counts["turned"] += sampled.turned.any()
            counts["turned back"] += process(frames[..., ::-1]).turned.all()
    assert counts["used"] >= 70 and counts["turned"] <= most_wrong
    assert counts["turned back"] >= 0.95 * counts["used"]
    assert counts["doubtful"] <= 2


def test_a_walk_from_behind_is_seldom_turned_and_matches_its_mirror_image(real_data):
    turned = []
    for frames in casia_b_walks(real_data, "180"):
        filmed = process(frames)
        turned.append(filmed.turned.any())
        if len(filmed.rows):
            assert overlaps(process(frames[..., ::-1]), filmed).min() > 0.99
    assert len(turned) >= 70 and sum(turned) <= 2


@pytest.mark.parametrize("view", ["180", "090"])
def test_real_people_who_stand_give_no_cycles(real_data, view):
    for frames in casia_b_walks(real_data, view)[:20]:
        assert not len(process(flickering(frames[len(frames) // 2] > 127, 60)).rows)
