"""Shuffled frames are noticed, and frames in order never pass for shuffled."""

import numpy as np
import pytest

from gaitsub.readers.frames import read_frames
from gaitsub.silhouettes import reasons
from tests.silhouettes.scenes import facing_walker, followed, process
from tests.tools import refused, walk, write_walk


def shuffled(frames):
    return np.random.default_rng(0).permutation(frames)


def is_suspected(frames):
    sampled = process(frames)
    return reasons.OUT_OF_ORDER in (sampled.fault, sampled.doubt)


@pytest.mark.parametrize("kind", ["half-cycle", "average"])
def test_shuffled_camera_frames_are_refused_for_that(kind):
    write_walk("people/ann/walk-1", shuffled(walk(1)))
    assert reasons.OUT_OF_ORDER in refused("preprocess", "people", "-o", "s.h5", "--kind", kind)


@pytest.mark.parametrize("subject", [1, 2, 3])
def test_shuffled_crops_are_suspected(subject):
    assert is_suspected(shuffled(followed(walk(subject))))


@pytest.mark.parametrize("first", [0, 1])
def test_numbers_sorted_as_text_show_in_camera_frames_and_in_most_crops(first):
    def as_text(frames):
        return frames[sorted(range(len(frames)), key=lambda place: str(first + place))]

    walks = [walk(subject, cycles=3.0) for subject in range(1, 9)]
    assert all(is_suspected(as_text(frames)) for frames in walks)
    assert sum(is_suspected(as_text(followed(frames))) for frames in walks) > len(walks) / 2


@pytest.mark.parametrize("step", [1, 3, 4, 5])
def test_crops_at_a_low_frame_rate_are_in_order(step):
    assert not is_suspected(followed(walk(1, cycles=8.0)[::step]))
    assert not is_suspected(facing_walker(26, 200)[::step])


@pytest.mark.parametrize("view", ["018", "090", "180"])
def test_casia_b(view, real_data):
    folders = sorted(real_data.glob(f"casia-b/*/nm-01/{view}"))[:20]
    walks = [np.concatenate(list(read_frames(folder).images)) for folder in folders]
    assert not any(is_suspected(frames[::step]) for frames in walks for step in (1, 2, 3))
    noticed = [process(shuffled(frames)) for frames in walks]
    assert sum(bool(each.fault) or each.doubt == reasons.OUT_OF_ORDER for each in noticed) >= 18
