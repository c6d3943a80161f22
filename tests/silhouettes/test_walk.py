import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from gaitsub.silhouettes.align import align
from gaitsub.silhouettes.cycles import half_cycle_cuts
from gaitsub.silhouettes.painting import paint, paint_rows
from gaitsub.silhouettes.runs import find_runs, label_runs
from gaitsub.silhouettes.templates import cycle_averages
from gaitsub.walks.packing import unpack
from tests.silhouettes.scenes import SIZE, facing_walker, half_cycles, left_out, preview, process
from tests.stick_figures import Conditions, synthetic_walk
from tests.tools import walk


@given(st.integers(0, 1000))
def test_runs_have_the_components_that_scipy_finds(seed):
    masks = np.random.default_rng(seed).random((3, 12, 9)) > 0.6
    runs = find_runs(masks)
    assert np.sum(runs.stop - runs.start) == masks.sum()
    count, parts = label_runs(runs)
    theirs = np.array([ndimage.label(mask, np.ones((3, 3)))[0] for mask in masks])[runs[:3]]
    assert len(set(zip(parts, runs.frame, theirs, strict=True))) == count
    assert count == sum(ndimage.label(mask, np.ones((3, 3)))[1] for mask in masks)


@given(st.integers(0, 1000))
def test_both_painters_give_the_share_of_each_pixel_that_is_covered(seed):
    random = np.random.default_rng(seed)
    masks = random.random((3, 6, 12)) > 0.5
    runs = find_runs(masks)
    quarters = random.integers(-14, 6, 3)  # shifts that push runs over both edges
    columns = np.array([runs.start, runs.stop]) + quarters[runs.frame] / 4

    fine = np.pad(masks.repeat(4, axis=2), [(0, 0), (0, 0), (20, 20)])
    shifted = [frame[:, 20 - shift : 52 - shift] for frame, shift in zip(fine, quarters, strict=True)]
    expected = np.reshape(shifted, (3, 6, 8, 4)).mean(3)
    rows = np.array([runs.row, runs.row + 1.0])
    np.testing.assert_array_equal(paint(runs.frame, rows, columns, expected.shape), expected)
    np.testing.assert_array_equal(paint_rows(6 * runs.frame + runs.row, columns, expected.shape), expected)


@given(st.integers(20, 200), st.integers(3, 11))
def test_alignment_fills_the_height_centres_and_keeps_the_aspect(height, width):
    masks = np.zeros((1, 220, 60), bool)
    masks[0, 7 : 7 + height, 30 : 30 + width] = True
    runs = find_runs(masks)
    (frame,) = align(runs, runs.boxes(runs.frame, 1), np.array([60]), SIZE).frames
    np.testing.assert_allclose(frame.sum(1), 64 * width / height, atol=1e-3)
    np.testing.assert_allclose(frame, frame[:, ::-1], atol=1e-4)


def test_specks_and_a_second_blob_change_nothing():
    frames = walk(1).copy()
    frames[:, 30:60, 2:16] = frames[:, 1:3, 100:102] = True
    np.testing.assert_array_equal(process(frames).rows, process(walk(1)).rows)


def test_a_detached_head_is_kept():
    frames = walk(1).copy()
    frames[:, 42:50] = False
    np.testing.assert_allclose(
        preview(process(frames))[:, :6].sum(), preview(process(walk(1)))[:, :6].sum(), rtol=0.02
    )


def test_frames_cut_by_the_edge_and_blank_frames_are_left_out():
    frames = walk(1, cycles=3.0)[:, :, :215].copy()
    frames[40] = False
    sampled = process(frames)
    assert left_out(sampled, "blank frame") == [40]
    assert min(left_out(sampled, "walker cut by the edge")) < 12
    assert [place for place in left_out(sampled) if place >= 30] == [40]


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
    np.testing.assert_array_equal(joined.rows, np.r_[process(first).rows, process(second).rows])


def test_averages_are_means_over_whole_cycles():
    frames = np.random.default_rng(0).random((26, 4, 3))
    plain = [frames[:10].mean(0), frames[10:20].mean(0)]
    np.testing.assert_allclose(cycle_averages(frames, 10) / 255, plain, atol=0.002)


def test_a_walk_gives_an_average_for_each_whole_cycle():
    frames = walk(2, cycles=2.6)
    averages = unpack(process(frames, length=None).rows, SIZE)
    assert len(averages) == 2
    assert np.abs(averages - half_cycles(process(frames)).mean((0, 3))).mean() < 0.02


@pytest.mark.parametrize("frames", [walk(1)[:1], walk(1)[:7]])
def test_a_short_walk_gives_an_average_but_no_half_cycle(frames):
    assert len(process(frames, length=None).rows) == 1
    assert not len(process(frames).rows) and len(process(frames).faults) == len(frames)


def test_synthetic_walkers_are_seeded_and_every_covariate_shows():
    def average(seed=0, subject=1, **conditions):
        frames = np.array(
            [
                np.asarray(each.convert("L"))
                for each in synthetic_walk(seed, subject, Conditions(**conditions))
            ]
        )
        return half_cycles(process(frames)).mean((0, 3))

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
