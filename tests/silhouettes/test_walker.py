import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageDraw

from gaitsub.silhouettes import reasons
from gaitsub.silhouettes.walk import process_walk
from gaitsub.walks.packing import unpack
from gaitsub.walks.sampled import THUMBNAIL
from tests.silhouettes.scenes import (
    SIZE,
    body_box,
    facing_walker,
    flickering,
    followed,
    left_out,
    overlaps,
    process,
    resized,
)
from tests.tools import walk

GROUND = 130  # the row that synthetic walkers stand on


def two_walkers():
    """Two people of one height, who cross in the middle of the frame."""
    first = walk(1, cycles=4.0)
    second = walk(2, cycles=4.0, briefcase=True)[..., ::-1]
    count = min(len(first), len(second))
    return first[:count], second[:count]


def test_one_of_two_crossing_walkers_is_followed():
    first, second = two_walkers()
    sampled = process(first | second)
    assert len(sampled.rows) >= 2
    assert max(overlaps(sampled, process(each)).min() for each in (first, second)) > 0.9
    assert len(first) // 2 in left_out(sampled, reasons.MERGED)
    assert sampled.doubt == reasons.SEVERAL_WALKERS


def test_walkers_who_enter_together_are_left_out_until_they_part():
    first, second = (each[len(each) // 2 :] for each in two_walkers())
    sampled = process(first | second)
    assert set(range(8)) <= set(left_out(sampled, reasons.MERGED))
    assert max(overlaps(sampled, process(each)).min() for each in (first, second)) > 0.9


def test_a_walker_is_followed_past_a_larger_person_who_stands():
    frames = walk(1, cycles=4.0)
    bystander = np.zeros_like(frames[0])
    pose = frames[0][body_box(frames[0])]
    bystander[5:135, 120:160] = resized(pose, 130, 40)
    sampled = process(frames | bystander)
    assert len(sampled.rows) >= 2 and overlaps(sampled, process(frames)).min() > 0.9
    assert left_out(sampled, reasons.MERGED) and not sampled.doubt


@pytest.mark.parametrize("end", [(0, GROUND), (288, GROUND), (288, 144), (0, 105)])
def test_a_shadow_that_reaches_the_edge_is_cut_off(end):
    frames = []
    for frame in walk(1):
        _, columns = body_box(frame)
        image = Image.fromarray(frame.astype(np.uint8))
        middle = (columns.start + columns.stop) / 2
        canvas = ImageDraw.Draw(image)
        canvas.rectangle((columns.start, GROUND - 5, columns.stop, GROUND + 1), 1)
        canvas.line([(middle, GROUND - 2), end], 1, 7)
        frames.append(np.asarray(image))
    sampled = process(frames)
    assert len(sampled.rows) == len(process(walk(1)).rows)
    assert overlaps(sampled, process(walk(1))).min() > 0.8


def test_a_small_camera_frame_is_not_taken_for_a_crop():
    frames = walk(1, cycles=3.0)[:, :143, 79:209]
    touching = np.flatnonzero(frames[:, :, [0, -1]].sum((1, 2)) > 3)
    sampled = process(frames)
    assert len(touching) > 20 and set(touching) <= set(left_out(sampled))
    assert len(sampled.rows) and overlaps(sampled, process(walk(1, cycles=3.0))).min() > 0.9


@pytest.mark.parametrize("rows", [slice(0, GROUND - 22), slice(0, GROUND - 35), slice(45, None)])
@pytest.mark.parametrize("subject", [1, 2, 3])
def test_a_walker_who_is_never_seen_whole_is_lost(subject, rows):
    sampled = process(walk(subject)[:, rows])
    assert (sampled.fault, sampled.stage) == (reasons.CUT, "walker")


@pytest.mark.parametrize("subject", [1, 2, 3])
def test_a_whole_walker_may_touch_the_top_and_bottom_of_every_frame(subject):
    frames = [resized(frame[body_box(frame)[0]], 108, 288) for frame in walk(subject)]
    sampled = process(frames)
    assert len(sampled.rows) and not sampled.faults


@pytest.mark.parametrize("length", [20, None])
@pytest.mark.parametrize("share", [0, 0.1, 0.5])
@pytest.mark.parametrize("pose", [walk(1)[0], walk(2)[7], facing_walker(26)[0]])
def test_someone_standing_gives_no_cycles(pose, share, length):
    sampled = process(flickering(pose, 60, share), length=length)
    assert not len(sampled.rows) and sampled.fault == reasons.STANDING


@pytest.mark.parametrize("cropped", [False, True])
@pytest.mark.parametrize("pause", [20, 40, 200])
def test_standing_before_and_after_a_walk_is_left_out(pause, cropped):
    frames = followed(walk(1)) if cropped else walk(1)
    sampled = process(np.r_[flickering(frames[0], pause), frames, flickering(frames[-1], pause)])
    standing = set(left_out(sampled, reasons.STANDING))
    assert standing >= {*range(pause), *range(pause + len(frames), 2 * pause + len(frames))}
    assert len(standing) <= 2 * pause + 8
    assert len(sampled.rows) >= 2 and overlaps(sampled, process(frames)).min() > 0.9


@pytest.mark.parametrize("frames", [walk(1).repeat(10, 0), facing_walker(130, 400), facing_walker(8)])
def test_walking_is_not_standing_at_any_frame_rate(frames):
    assert not process(frames).faults


def legs_alone(frames):
    return frames & (np.arange(144) > 72)[:, None]


def shredded(frames):
    return frames & (np.indices(frames.shape[1:]).sum(0) % 6 < 2)


def stretched(frames):
    return [resized(frame[body_box(frame)], 64, 64) for frame in frames]


@pytest.mark.parametrize(
    ("spoil", "doubt"),
    [(legs_alone, reasons.LEGS_ALONE), (shredded, reasons.SHREDS), (stretched, reasons.STRETCHED)],
)
def test_masks_without_a_walkers_build_are_doubtful(spoil, doubt):
    sampled = process(spoil(walk(1)))
    assert len(sampled.rows) and sampled.doubt == doubt
    assert unpack(sampled.found, (8, *THUMBNAIL)).any()


@pytest.mark.parametrize("subject", range(1, 5))
def test_clean_walks_raise_no_doubt(subject):
    for frames in (walk(subject), walk(subject, surface="C", camera="L", briefcase=True)):
        sampled = process(frames)
        assert not sampled.doubt and not sampled.faults and sampled.found is None


def test_a_short_walk_among_blank_frames_is_lost_for_being_short():
    frames = np.zeros((80, 144, 288), bool)
    frames[30:43] = walk(1)[:13]
    sampled = process(frames)
    assert (sampled.fault, sampled.stage) == (reasons.NO_HALF_CYCLE, "cycles")
    assert len(sampled.signal) == 13 and sampled.aligned.any() and sampled.found.any()


def test_a_walk_with_nothing_in_it_says_so():
    blank = process(np.zeros((20, 30, 30)))
    assert (blank.fault, blank.stage) == (reasons.BLANK, "walker")
    unread = process_walk(["damaged"] * 3, np.arange(3), SIZE, 20)
    assert (unread.fault, unread.stage, unread.found) == ("damaged", "reading", None)


@pytest.mark.parametrize("with_walker", [True, False])
def test_specks_do_not_pile_up_in_memory(with_walker):
    specks = np.random.default_rng(0).random((720, 1280)) < 0.02

    def images(count):
        for frame in walk(1)[:count]:
            image = specks.astype(np.uint8)
            if with_walker:
                image[:432, :864] |= frame.repeat(3, 0).repeat(3, 1)
            yield image[None]

    def peak(count):
        tracemalloc.start()
        process_walk(images(count), np.arange(count), SIZE, 20)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)  # imports
    assert peak(48) < 1.5 * peak(12)
