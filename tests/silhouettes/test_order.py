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
    return reasons.SHUFFLED in (sampled.fault, sampled.doubt)


@pytest.mark.parametrize("kind", ["half-cycle", "average"])
def test_shuffled_camera_frames_are_refused_for_that(kind):
    write_walk("people/ann/walk-1", shuffled(walk(1)))
    assert reasons.SHUFFLED in refused("preprocess", "people", "-o", "s.h5", "--kind", kind)


@pytest.mark.parametrize("subject", [1, 2, 3])
def test_shuffled_crops_are_suspected(subject):
    assert is_suspected(shuffled(followed(walk(subject))))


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
    assert sum(bool(each.fault) or each.doubt == reasons.SHUFFLED for each in noticed) >= 18
