"""Masks of filmed synthetic walkers, against the masks from which they were filmed."""

import tracemalloc

import cv2
import numpy as np
import pytest

from gaitsub.runtime.threads import threads
from gaitsub.synthetic.camera import Camera
from gaitsub.synthetic.filming import Actor, Filming, film, walking_across
from gaitsub.synthetic.people import invent_person
from gaitsub.synthetic.scene import Scene
from gaitsub.video import shots
from gaitsub.video.colours import to_planes
from gaitsub.video.frames import BT_601, Clip, Frame
from gaitsub.video.matting import with_matted_edge
from gaitsub.video.segment import segment
from gaitsub.video.shadows import with_dark_feet
from gaitsub.video.shots import CUT, MOVING_CAMERA

SIZE = (144, 192)


def rng(seed=0):
    return np.random.default_rng(seed)


def clip_of(pictures, times=1):
    planes = [to_planes(picture, BT_601) for picture in pictures]

    def frames():
        for number in range(times * len(planes)):
            yield Frame(number, number / 25, planes[number % len(planes)].copy())

    return Clip(frames, planes[0].shape[1:], planes[0].shape[1:], 25)


def filmed(parts, **options):
    return list(film([Actor(parts, clothes=1)], Filming(**{"shake": 0, "after": 0} | options), rng()))


def overlap(foregrounds, parts):
    pairs = [(each.mask, truth > 0) for each, truth in zip(foregrounds, parts, strict=True)]
    return sum((a & b).sum() for a, b in pairs) / sum((a | b).sum() for a, b in pairs)


def moved(picture, right, down):
    matrix = np.array([[1, 0, right], [0, 1, down]], float)
    return cv2.warpAffine(picture, matrix, picture.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def faults(clip):
    return {each.number: each.fault for each in segment(clip) if each.fault}


@pytest.fixture(scope="module")
def parts():
    return walking_across(invent_person(rng()), Camera(size=SIZE), rng())


@pytest.fixture(scope="module")
def pictures(parts):
    return filmed(parts)


@pytest.mark.parametrize(
    "options", [{}, {"shadow": 0.6, "place": 1}, {"noise": 8, "place": 2}, {"drift": 0.25, "place": 3}]
)
def test_masks_survive_shadow_noise_and_gain(parts, options):
    assert overlap(segment(clip_of(filmed(parts, **options))), parts) > 0.87


def test_a_grey_walker_is_told_from_their_shadow_on_the_wall(parts):
    pictures = []
    for picture, own in zip(filmed(parts, shadow=0), parts, strict=True):
        shade = cv2.GaussianBlur(np.roll(own > 0, 20, axis=1).astype(np.float32), (0, 0), 4) * (own == 0)
        grey = (picture.mean(axis=2) * (1 - 0.4 * shade)).astype(np.uint8)
        pictures.append(np.dstack([grey] * 3))
    assert overlap(segment(clip_of(pictures)), parts) > 0.8


@pytest.mark.parametrize("excess", [-1, 0, 1])
@pytest.mark.parametrize("colour", [(90, 100, 200), (40, 128, 128)], ids=["vivid", "grey"])
def test_an_outline_that_is_a_pixel_out_is_mended_where_the_hue_differs(excess, colour):
    truth = np.zeros((30, 40), bool)
    truth[:, 12:28] = True
    drawn = np.zeros_like(truth)
    drawn[:, 12 - excess : 28 + excess] = True
    behind = np.full((3, *truth.shape), 128, np.float32)
    cover = cv2.GaussianBlur(truth.astype(np.float32), (0, 0), 0.6)
    seen = behind + cover * (np.float32(colour)[:, None, None] - behind)
    matted = with_matted_edge(np.where(drawn, np.float32(3), np.float32(-3)), seen, behind)
    assert np.array_equal(matted > 0, drawn if colour[1:] == (128, 128) else truth)


def test_only_feet_that_are_darker_than_the_shadow_are_given_back():
    odds = np.full((100, 80), -2, np.float32)
    odds[10:86, 20:30] = 5
    behind = np.full_like(odds, 150)
    luma = behind.copy()
    luma[86:90, 20:33] = 30  # a shoe
    for shadow, shoe_found in ((100, True), (30, False)):
        luma[86:90, 33:70] = shadow
        mask = with_dark_feet(odds, luma, behind) > 0
        assert mask[86:90, 20:33].all() == shoe_found and not mask[:, 33:].any()


def test_a_light_switched_on_is_neither_foreground_nor_a_cut(parts, pictures):
    ramp = np.linspace(0.5, 0.8, SIZE[1])[:, None]
    lit = [(picture * (ramp if n < 20 else 1)).astype(np.uint8) for n, picture in enumerate(pictures)]
    found = list(segment(clip_of(lit)))
    assert not any(each.fault for each in found)
    assert overlap(found, parts) > 0.85


def test_gain_is_followed_between_black_bars(parts):
    bars = ((0, 0), (0, 0), (150, 150))
    pictures = np.pad(filmed(parts, drift=0.3), (*bars, (0, 0)))
    assert overlap(segment(clip_of(pictures)), np.pad(parts, bars)) > 0.87


def test_shake_and_slow_drift_are_followed(parts, pictures):
    shifts = rng().integers(-2, 3, (len(parts), 2)) + np.arange(len(parts))[:, None] // 6 * [1, 0]
    shaken = [moved(picture, *shift) for picture, shift in zip(pictures, shifts, strict=True)]
    truths = [np.roll(own, shift, axis=(1, 0)) for own, shift in zip(parts, shifts, strict=True)]
    found = list(segment(clip_of(shaken)))
    assert not any(each.fault for each in found)
    middle = slice(len(parts) // 4, -len(parts) // 4)  # where the mirrored border shows no second walker
    assert overlap(found[middle], truths[middle]) > 0.85


@pytest.mark.parametrize("noise", [0, 10])
def test_a_walker_before_a_blank_wall_is_not_taken_for_a_moving_camera(parts, noise):
    grey = np.where(parts > 0, 60, 170) + rng().normal(0, noise, parts.shape)
    found = list(segment(clip_of(np.repeat(grey.astype(np.uint8)[..., None], 3, axis=3))))
    assert not any(each.fault for each in found)
    assert overlap(found, parts) > 0.9


def test_a_walker_who_comes_towards_the_camera_is_not_learnt_as_background():
    scene = Scene(invent_person(rng()), Camera(view=0, stature=85, size=SIZE))
    parts = scene.parts(scene.passing(3), rng())
    assert (parts > 0).all(axis=0).sum() > 300
    assert overlap(segment(clip_of(filmed(parts))), parts) > 0.85


@pytest.mark.parametrize("leaves", [False, True], ids=["always in view", "and then gone"])
def test_someone_far_off_in_plain_clothes_is_not_learnt_as_background(leaves):
    scene = Scene(invent_person(rng()), Camera(view=0, distance=14, stature=85, size=SIZE))
    parts = scene.parts(scene.passing(3), rng())
    parts[-8:] *= not leaves
    empty = filmed(parts, after=1, drift=0)[-1]
    pictures = np.where(parts[..., None] > 0, (110, 110, 60), empty) + rng().normal(0, 2, (*parts.shape, 1))
    assert overlap(segment(clip_of(pictures.clip(0, 255).astype(np.uint8))), parts) > 0.9


def test_leaves_that_always_move_are_not_taken_for_a_lingering_walker(parts, pictures):
    leaves = cv2.GaussianBlur(rng().normal(0, 90, (60, 60)), (0, 0), 1.5)[..., None] + (60, 130, 50)
    windy = np.array(pictures)
    for number, picture in enumerate(windy):
        picture[:50, 60:110] = moved(leaves.clip(0, 255), 1.5 * np.sin(number / 2), 0)[5:55, 5:55]
    clear = ~parts[:, :, 45:125].any(axis=(1, 2))
    masks = np.array([each.mask for each in segment(clip_of(windy))])
    assert masks[clear, :50, 60:110].mean() < 0.1


def test_the_empty_scene_shows_someone_who_walks_on_the_spot():
    scene = Scene(invent_person(rng()), Camera(size=SIZE))
    moments = scene.passing(9)
    parts = scene.parts(moments._replace(travel=0 * moments.travel), rng())
    *pictures, empty = filmed(parts, after=1)
    darker = to_planes((0.8 * moved(empty, 1, -1)).astype(np.uint8), BT_601)
    found = list(segment(clip_of(pictures), darker))
    assert found[-1].time > shots.STRETCH_SECONDS
    assert overlap(found[-20:], parts[-20:]) > 0.87


def test_an_empty_scene_of_another_place_is_set_aside(parts, pictures, caplog):
    elsewhere = to_planes(filmed(parts[:1], place=5)[0][::-1].copy(), BT_601)
    assert overlap(segment(clip_of(pictures), elsewhere), parts) > 0.87
    assert "does not match" in caplog.text


def test_a_thing_that_is_put_down_joins_the_background(parts):
    pictures = filmed(np.zeros((400, *SIZE), np.uint8))
    for picture in pictures[150:]:
        picture[40:120, 60:90] = (200, 30, 30)
    assert not any(each.mask.any() for each in segment(clip_of(pictures)) if each.number > 210)


def test_a_cut_faults_one_frame_and_both_scenes_are_used(parts, pictures):
    other = [picture[::-1].copy() for picture in filmed(np.zeros_like(parts), place=5)]
    found = list(segment(clip_of(other + pictures)))
    assert {each.number: each.fault for each in found if each.fault} == {len(parts): CUT}
    assert overlap(found[len(parts) :], parts) > 0.87


@pytest.mark.parametrize("speed", [1, 4, 8, 25])
def test_a_pan_is_a_fault(pictures, speed):
    panned = [np.roll(picture, speed * number, axis=1) for number, picture in enumerate(pictures)]
    found = faults(clip_of(panned))
    assert set(found.values()) == {MOVING_CAMERA}
    assert len(found) == len(pictures)


def test_a_zoom_is_a_fault(pictures):
    centre = (SIZE[1] / 2, SIZE[0] / 2)
    zoomed = [
        cv2.warpAffine(picture, cv2.getRotationMatrix2D(centre, 0, 1.01**number), SIZE[::-1])
        for number, picture in enumerate(pictures)
    ]
    assert list(faults(clip_of(zoomed)).values()).count(MOVING_CAMERA) > 0.9 * len(pictures)


def test_what_follows_a_pan_is_used(parts, pictures):
    pan = [np.roll(pictures[0], 4 * number, axis=1) for number in range(-40, 0)]
    found = list(segment(clip_of(pan + pictures)))
    assert all(each.fault == MOVING_CAMERA for each in found[:30])
    assert overlap(found[45:], parts[5:]) > 0.85


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (300, 3), (17, 23), (271, 483)])
@pytest.mark.parametrize("count", [1, 3])
def test_every_frame_of_any_size_gets_a_mask(size, count):
    clip = clip_of(rng().integers(0, 256, (count, *size, 3), np.uint8))
    assert [each.mask.shape for each in segment(clip)] == [size] * count


def test_threads_change_nothing(pictures):
    masks = []
    for jobs in (1, 3):
        with threads(jobs):
            masks.append([each.mask for each in segment(clip_of(pictures))])
    np.testing.assert_array_equal(*masks)


def test_memory_does_not_grow_with_the_clip(monkeypatch):
    monkeypatch.setattr(shots, "STRETCH_SECONDS", 2)
    pictures = filmed(np.zeros((10, *SIZE), np.uint8), drift=0)
    peaks = []
    for times in (12, 48):
        tracemalloc.start()
        assert sum(1 for _ in segment(clip_of(pictures, times))) == 10 * times
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]
