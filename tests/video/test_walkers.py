"""Following walkers through foregrounds whose truth is known. No segmenter takes part."""

import tracemalloc
from contextlib import closing
from functools import cache
from itertools import chain, cycle, islice

import cv2
import numpy as np
import pytest

from gaitsub.pipeline.gaits import gait_comparer
from gaitsub.pipeline.spool import Spool
from gaitsub.silhouettes import reasons as mask_reasons
from gaitsub.silhouettes.walk import process_walk
from gaitsub.synthetic.camera import Camera
from gaitsub.synthetic.filming import walking_across
from gaitsub.synthetic.people import invent_person
from gaitsub.synthetic.scene import Scene
from gaitsub.video import reasons
from gaitsub.video.frames import Foreground
from gaitsub.video.tracks import Sampling
from gaitsub.video.walkers import follow_clip

SIZE = (120, 400)
RED = (90, 100, 200)
BLUE = (90, 190, 110)
ROWS, COLUMNS = np.indices(SIZE)


@cache
def crossing(person, view=90, take=0, stature=84):
    walker = invent_person(np.random.default_rng(person))
    camera = Camera(view, distance=8, stature=stature, size=SIZE)
    return walking_across(walker, camera, np.random.default_rng(take)) > 0


def foregrounds(*actors, times=None):
    """Each actor is (masks, first frame, colour)."""
    for number in range(max(start + len(masks) for masks, start, _ in actors)):
        mask = np.zeros(SIZE, bool)
        pixels = np.full((3, *SIZE), 128, np.uint8)
        for masks, start, colour in actors:
            if 0 <= number - start < len(masks):
                mask |= masks[number - start]
                pixels[:, masks[number - start]] = np.array(colour)[:, None]
        yield Foreground(number, number / 25 if times is None else times[number], mask, "", pixels)


def followed(*actors, times=None, watch=None, in_place=False):
    sampling = Sampling((64, 44), 20, in_place)
    return follow_clip(foregrounds(*actors, times=times), sampling, gait_comparer(), watch)


def in_turn(*walks):
    """Actors from (masks, colour), each a second after the last."""
    starts = np.cumsum([0, *(len(masks) + 25 for masks, _ in walks)])
    return [(masks, start, colour) for (masks, colour), start in zip(walks, starts, strict=False)]


def agreement(walk, other):
    """The overlap of two walks' mean samples."""
    means = [np.unpackbits(each.rows, axis=1).mean(axis=0) for each in (walk, other)]
    return np.minimum(*means).sum() / np.maximum(*means).sum()


def mask_of(stay, place):
    with closing(Spool()) as spool:
        spool.watch(stay)
        return spool.masks(stay.number).mask(stay.frames[place])


def of_masks(masks):
    return process_walk([masks], np.arange(len(masks)), (64, 44), 20)


def test_one_pass_gives_the_samples_of_its_masks():
    masks = crossing(1)
    stays = []
    scene = followed((masks, 0, RED), watch=stays.append)
    [walker] = scene.walkers
    assert agreement(walker.walk, of_masks(masks)) > 0.97
    [stay] = stays
    assert walker.stays == [stay.number] and walker.frames == (stay.frames[0], stay.frames[-1])
    assert np.array_equal(mask_of(stay, 10), masks[stay.frames[10]])
    walk = scene.walk_of(walker)
    assert walk.frames == len(masks) == len(walk.faults) + len(stay.frames)


def test_someone_who_crosses_four_times_is_one_walker():
    passes = [(crossing(1, view, take), RED) for take, view in enumerate((90, 270, 90, 270))]
    [walker] = followed(*in_turn(*passes)).walkers
    assert len(walker.stays) == 4
    assert len(walker.walk.rows) >= 3 * len(of_masks(crossing(1)).rows)


@pytest.mark.parametrize("second_colour", [BLUE, RED], ids=["other clothes", "the same clothes"])
def test_people_who_come_in_turn_are_kept_apart(second_colour):
    walks = [(crossing(1), RED), (crossing(2), second_colour), (crossing(1, 270, 1), RED)]
    assert [walker.stays for walker in followed(*in_turn(*walks)).walkers] == [[0, 2], [1]]


@pytest.mark.parametrize(("comes_back", "walkers"), [(False, 2), (True, 1)])
def test_a_middling_likeness_is_enough_only_for_someone_who_was_seen_to_come_back(comes_back, walkers):
    views = (90, 270, 90) if comes_back else (90, 90)
    clip = foregrounds(*in_turn(*[(crossing(1, view), RED) for view in views]))
    assert len(follow_clip(clip, Sampling((64, 44), 20), lambda *_: 0.73).walkers) == walkers


def test_someone_who_goes_the_same_way_twice_is_one_walker():
    assert len(followed(*in_turn((crossing(1), RED), (crossing(1, take=1), RED))).walkers) == 1


@pytest.mark.parametrize("second_colour", [BLUE, RED], ids=["other clothes", "the same clothes"])
def test_two_who_cross_each_keep_their_own_samples(second_colour):
    walks = [crossing(1), crossing(2, 270)]
    stays = {}
    scene = followed(
        (walks[0], 0, RED), (walks[1], 5, second_colour), watch=lambda stay: stays.update({stay.number: stay})
    )
    assert len(scene.walkers) == 2 and mask_reasons.MERGED in scene.faults
    for walker, masks, start in zip(scene.walkers, walks, (0, 5), strict=True):
        assert len(walker.stays) == 2
        for stay in (stays[number] for number in walker.stays):
            for place, number in enumerate(stay.frames):
                assert not (mask_of(stay, place) & ~masks[number - start]).any()


@pytest.mark.parametrize("stature", [84, 70], ids=["as tall", "further off"])
def test_what_is_seen_of_a_walker_in_a_crossing_beats_borrowed_frames(stature, monkeypatch):
    masks = crossing(1)[35:105]
    other = crossing(2, 270, stature=stature)
    other = other[len(other) // 2 - 35 :][:70]
    [alone] = followed((masks, 0, RED)).walkers

    def wrong_pixels():
        scene = followed((masks, 0, RED), (other, 0, BLUE))
        given_out = [scene.faults[number] for walker in scene.walkers for number in walker.passes[0].frames]
        assert scene.faults.count(mask_reasons.MERGED) > 10 and not any(given_out)
        going_left = min(scene.walkers, key=lambda walker: walker.passes[0].traits.heading)
        return np.unpackbits(going_left.walk.rows ^ alone.walk.rows).sum()

    with_outlines = wrong_pixels()
    monkeypatch.setattr("gaitsub.video.passes.own_outlines", lambda *_: {})
    assert with_outlines < 0.8 * wrong_pixels()


def test_the_frames_beyond_the_first_and_last_cuts_give_samples():
    masks = crossing(1)[40:95]
    whole = of_masks(masks)
    assert whole.cuts[0] > 4 and whole.cuts[-1] < len(masks) - 5
    assert len(followed((masks, 0, RED)).walkers[0].walk.rows) == len(whole.rows) + 2 > 4


def test_a_walker_just_as_tall_as_a_sample_may_have_a_flickering_sole():
    masks = crossing(1, stature=70)[60:120].copy()
    masks[:, :28] = masks[:, 92:] = False
    masks[:, 28] = masks[:, 32]
    masks[:, 91] |= masks[:, 86]
    masks[30, 92:94] = masks[30, 91]
    [walker] = followed((masks, 0, RED)).walkers
    assert walker.passes[0].traits.height == 64


def test_a_single_step_on_each_side_of_a_gap_is_enough():
    masks = crossing(1, 270).copy()
    for hidden in (slice(0, 50), slice(66, 73), slice(89, None)):
        masks[hidden] = False
    [walker] = followed((masks, 0, RED)).walkers
    whole = of_masks(crossing(1, 270))
    assert walker.walk.period == pytest.approx(whole.period, rel=0.06)
    assert agreement(walker.walk, whole) > 0.8


@pytest.mark.parametrize(("colour", "walkers"), [(RED, 1), (BLUE, 2)], ids=["the same", "someone else"])
def test_a_pass_goes_on_behind_a_post_if_the_clothes_do(colour, walkers):
    masks = crossing(1)
    scene = followed((masks[50:70], 0, RED), (masks[77:100], 27, colour))
    assert [len(walker.passes) for walker in scene.walkers] == [1] * walkers
    if walkers == 1:
        unbroken = followed((masks[50:100], 0, RED)).walkers[0].walk
        assert len(scene.walkers[0].walk.rows) == len(unbroken.rows)
        assert agreement(scene.walkers[0].walk, unbroken) > 0.93
        assert all(scene.faults[20:27])


def test_frames_that_lose_half_of_the_body_are_left_out():
    masks = crossing(1).copy()
    masks[60:62, :55] = False
    scene = followed((masks, 0, RED))
    assert [number for number, fault in enumerate(scene.faults) if fault == reasons.MISSHAPEN] == [60, 61]
    assert agreement(scene.walkers[0].walk, of_masks(crossing(1))) > 0.95


def moving(shape):
    return np.array([shape(COLUMNS - 4 * frame, frame) for frame in range(100)])


def frozen_walker():
    still = crossing(1)[len(crossing(1)) // 2]
    return np.array([np.roll(still, 3 * frame - 130, axis=1) for frame in range(88)])


THINGS = {
    "car": lambda: moving(lambda x, _: (abs(x) < 70) & (abs(ROWS - 80) < 25)),
    "ball": lambda: moving(lambda x, frame: np.hypot(x, ROWS - 60 - 30 * np.sin(frame / 3)) < 20),
    "pole": lambda: moving(lambda x, _: (abs(x) < 6) & (abs(ROWS - 60) < 40)),
    "door": lambda: moving(
        lambda _, frame: (abs(COLUMNS - 200 - frame / 4) < 5 + frame / 4) & (abs(ROWS - 60) < 45)
    ),
    "tree": lambda: moving(
        lambda _, frame: (
            (abs(COLUMNS - 200 - np.sin(frame / 4) * (105 - ROWS) / 4) < 9) & (abs(ROWS - 60) < 45)
        )
    ),
    "swinging sack": lambda: moving(
        lambda x, frame: (abs(x) < 9 + ROWS / 12 * (1 + np.sin(frame / 2))) & (abs(ROWS - 60) < 42)
    ),
    "cut-out on wheels": frozen_walker,
    "shadow": lambda: np.pad(crossing(1)[:, ::5], ((0, 0), (90, 6), (0, 0))),
    "blots": lambda: np.random.default_rng(0).random((60, 15, 50)).repeat(8, 1).repeat(8, 2) < 0.2,
}


@pytest.mark.parametrize("thing", THINGS)
def test_what_does_not_walk_is_no_walker(thing):
    scene = followed((THINGS[thing](), 0, RED))
    assert not scene.walkers
    assert "; " in scene.fault  # a cause and a remedy


@pytest.mark.parametrize("thing", ["car", "ball", "tree", "door"])
def test_a_walker_is_found_among_things(thing):
    scene = followed((THINGS[thing](), 0, BLUE), (crossing(1), 0, RED))
    [walker] = scene.walkers
    assert agreement(walker.walk, of_masks(crossing(1))) > 0.88


@pytest.mark.parametrize(("flicker", "walkers"), [(0, 1), (0.05, 0)])
def test_slight_growth_counts_as_walking_only_if_it_is_steady(flicker, walkers):
    scene = Scene(invent_person(np.random.default_rng(1)), Camera(0, stature=84, size=SIZE))
    moments = scene.passing(3)
    masks = scene.masks(moments._replace(travel=0 * moments.travel), np.random.default_rng(0))
    scales = np.linspace(1, 1.1, len(masks)) + flicker * np.sin(np.arange(len(masks)) / 2.5)
    zooms = [cv2.getRotationMatrix2D((200, 60), 0, scale) for scale in scales]
    grown = [cv2.warpAffine(a.astype(np.uint8), b, SIZE[::-1]) > 0 for a, b in zip(masks, zooms, strict=True)]
    assert len(followed((grown, 0, RED)).walkers) == walkers


def on_a_treadmill():
    masks = crossing(1)[25:-25]
    middles = [round(np.nonzero(mask[:60])[1].mean()) for mask in masks]
    return np.array(
        [np.roll(mask, 200 - middle, axis=1) for mask, middle in zip(masks, middles, strict=True)]
    )


def test_a_treadmill_needs_the_empty_scene():
    assert followed((on_a_treadmill(), 0, RED)).fault == reasons.IN_PLACE
    [walker] = followed((on_a_treadmill(), 0, RED), in_place=True).walkers
    assert agreement(walker.walk, of_masks(crossing(1))) > 0.9


def test_each_hopeless_clip_has_its_own_cause():
    assert followed((crossing(1, stature=26)[:200], 0, RED)).fault == reasons.TOO_SMALL
    assert followed((np.zeros((30, *SIZE), bool), 0, RED)).fault == reasons.NOBODY
    headless = np.roll(crossing(1), -40, axis=1) & (ROWS < 80)
    assert followed((headless, 0, RED)).fault.startswith(mask_reasons.CUT)


def test_a_variable_frame_rate_goes_by_the_frames_times():
    masks = crossing(1)
    numbers = np.arange(len(masks))
    kept = numbers[(numbers % 20 < 11) | (numbers % 3 == 0)]
    [timed] = followed((masks[kept], 0, RED), times=kept / 25).walkers
    [steady] = followed((masks, 0, RED)).walkers
    assert timed.walk.period == pytest.approx(steady.walk.period, rel=0.03)
    assert agreement(timed.walk, steady.walk) > 0.9
    [untimed] = followed((masks[kept], 0, RED)).walkers
    assert untimed.walk.period < 0.9 * steady.walk.period


def test_a_long_clip_takes_no_more_memory_than_a_short_one():
    def peak(passes):
        one = list(foregrounds((crossing(1), 0, RED), (np.zeros((20, *SIZE), bool), len(crossing(1)), RED)))
        frames = enumerate(chain.from_iterable(islice(cycle([one]), passes)))
        clip = (each._replace(number=number, time=number / 25) for number, each in frames)
        tracemalloc.start()
        [walker] = follow_clip(clip, Sampling((64, 44), 20), gait_comparer()).walkers
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert len(walker.stays) == passes
        return most

    peak(2)  # loads the model
    assert peak(20) < 1.2 * peak(8)
