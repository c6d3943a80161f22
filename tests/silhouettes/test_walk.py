import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from gaitsub.silhouettes.align import align
from gaitsub.silhouettes.cycles import half_cycle_cuts
from gaitsub.silhouettes.runs import find_runs, label_runs
from gaitsub.silhouettes.walk import process_walk
from gaitsub.silhouettes.walker import keep_walker
from gaitsub.synthetic.walker import Conditions, synthetic_walk
from tests.tools import walk


def process(frames, numbers=None, length=20):
    numbers = np.arange(len(frames)) if numbers is None else numbers
    return process_walk([frames.astype(np.uint8)], numbers, (64, 44), length)


def facing_walker(period, count=90):
    """Seen from the front, the legs never part; each foot lifts once a cycle."""
    frames = np.zeros((count, 64, 44), bool)
    frames[:, :34, 13:31] = True
    for time, frame in enumerate(frames):
        lift = round(7 * np.sin(2 * np.pi * time / period))
        frame[34 : 64 - max(0, lift), 14:21] = frame[34 : 64 - max(0, -lift), 23:30] = True
    return frames


@given(st.integers(0, 1000))
def test_runs_have_the_components_that_scipy_finds(seed):
    masks = np.random.default_rng(seed).random((3, 12, 9)) > 0.6
    runs = find_runs(masks)
    assert np.sum(runs.stop - runs.start) == masks.sum()
    count, parts = label_runs(runs)
    theirs = np.array([ndimage.label(mask, np.ones((3, 3)))[0] for mask in masks])[runs[:3]]
    assert len(set(zip(parts, runs.frame, theirs, strict=True))) == count
    assert count == sum(ndimage.label(mask, np.ones((3, 3)))[1] for mask in masks)


@given(st.integers(20, 200), st.integers(3, 11))
def test_alignment_fills_the_height_centres_and_keeps_the_aspect(height, width):
    masks = np.zeros((1, 220, 60), bool)
    masks[0, 7 : 7 + height, 30 : 30 + width] = True
    (frame,) = align(*keep_walker(find_runs(masks), 1), (64, 44))
    np.testing.assert_allclose(frame.sum(1), 64 * width / height, atol=1e-3)
    np.testing.assert_allclose(frame, frame[:, ::-1], atol=1e-4)


def test_walking_the_other_way_gives_the_same_frames():
    np.testing.assert_allclose(process(walk(1)[..., ::-1]).aligned, process(walk(1)).aligned, atol=1e-4)


def test_aligned_frames_keep_their_direction():
    aligned = process(walk(1)).aligned > 0.5
    np.testing.assert_allclose(
        process(aligned[..., ::-1]).aligned, process(aligned).aligned[..., ::-1], atol=1e-4
    )


def test_specks_and_a_second_blob_change_nothing():
    frames = walk(1).copy()
    frames[:, 30:60, 2:16] = frames[:, 1:3, 100:102] = True
    np.testing.assert_array_equal(process(frames).samples, process(walk(1)).samples)


def test_a_detached_head_is_kept():
    frames = walk(1).copy()
    frames[:, 42:50] = False
    np.testing.assert_allclose(
        process(frames).aligned[:, :6].sum(), process(walk(1)).aligned[:, :6].sum(), rtol=0.02
    )


def test_frames_cut_by_the_edge_and_blank_frames_are_left_out():
    frames = walk(1, cycles=3.0)[:, :, :215].copy()
    frames[40] = False
    faults = process(frames).faults
    assert faults[40] == "blank frame" and "walker cut by the edge" in faults[:12]
    assert not any(faults[30:40]) and not any(faults[41:])


@pytest.mark.parametrize("subject", range(1, 7))
def test_the_period_is_right_at_any_frame_rate(subject):
    frames = walk(subject, cycles=3.0)
    for retimed in (frames, frames[::2], frames.repeat(2, 0), frames.repeat(5, 0)):
        assert process(retimed).period == pytest.approx(len(retimed) / 3, rel=0.04)


@pytest.mark.parametrize("period", [13, 26.5, 44])
def test_the_period_is_a_whole_cycle_from_the_front(period):
    assert process(facing_walker(period, 120)).period == pytest.approx(period, rel=0.03)


@pytest.mark.parametrize("swing", [0.2, 0.3, 0.5])
def test_short_steps_from_the_side_are_still_two_to_a_cycle(swing):
    frames = np.zeros((60, 100, 200), bool)
    for time, frame in enumerate(frames):
        x, reach = 170 - 2 * time, swing * np.sin(2 * np.pi * time / 24)
        frame[10:50, x - 7 : x + 7] = True
        for row, side in np.ndindex(40, 2):
            middle = x + round((2 * side - 1) * reach * row)
            frame[50 + row, middle - 3 : middle + 3] = True
    assert process(frames).period == pytest.approx(24, rel=0.03)


@given(st.floats(10, 40), st.floats(0, 1))
def test_cuts_fall_on_the_minima(period, phase):
    cuts = half_cycle_cuts(3 - np.cos(2 * np.pi * (2 * np.arange(100) / period - phase)), period)
    turns = 2 * cuts / period - phase
    np.testing.assert_allclose(turns, np.arange(len(cuts)) + round(turns[0]), atol=0.05)
    assert len(cuts) >= 200 // period - 1


def test_no_cycle_spans_a_gap_in_the_numbers():
    first, second = walk(1), walk(1, 1)
    joined = process(np.r_[first, second], np.r_[np.arange(len(first)), 500 + np.arange(len(second))])
    np.testing.assert_array_equal(joined.samples, np.r_[process(first).samples, process(second).samples])


def test_averages_are_means_over_whole_cycles():
    outcome = process(walk(2, cycles=2.6), length=None)
    period = int(outcome.period)
    plain = [outcome.aligned[n * period : (n + 1) * period].mean(0) for n in range(2)]
    np.testing.assert_allclose(outcome.samples / 255, plain, atol=0.002)


@pytest.mark.parametrize("frames", [walk(1)[:1], walk(1)[:7], walk(1)[:1].repeat(40, 0)])
def test_a_short_or_still_walk_gives_an_average_but_no_half_cycle(frames):
    assert len(process(frames, length=None).samples) == 1
    assert not len(process(frames).samples) and all(process(frames).faults)


def test_synthetic_walkers_are_seeded_and_every_covariate_shows():
    def average(seed=0, subject=1, **conditions):
        frames = np.array(
            [
                np.asarray(each.convert("L"))
                for each in synthetic_walk(seed, subject, Conditions(**conditions))
            ]
        )
        return process(frames).aligned.mean(0)

    plain = average()
    np.testing.assert_array_equal(average(), plain)
    changes = {
        "seed": 1,
        "subject": 2,
        "surface": "C",
        "shoe": "B",
        "camera": "L",
        "briefcase": True,
        "visit": 2,
    }
    assert all(np.abs(average(**{name: value}) - plain).max() > 0.1 for name, value in changes.items())
