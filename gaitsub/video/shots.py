"""Divide a clip into stretches of a few seconds, in each of which the camera stays on one scene."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from gaitsub.video.frames import Frame
from gaitsub.video.light import light_between
from gaitsub.video.shake import STILL, Reference, View, thumbnail, typical

MOVING_CAMERA = "the camera moves; film from a tripod, and neither pan nor zoom"
CUT = "the clip cuts between scenes; give each scene as a clip of its own"

STRETCH_SECONDS = 8
STRETCH_BYTES = 150_000_000
MOST_TRAVEL = 0.09  # of the picture's longer side, within a stretch
LEAST_SECONDS = 1.2  # to learn a background from. A camera that travels too far in less is moving
ASTRAY = 0.4  # the change in detail, over the detail. Unrelated pictures give 1.4
MUCH_BETTER = 0.8  # of the misfit, for a jump in the pose to be believed
LEAST_CUT = 1.0  # levels: a typical change between two frames that a codec's noise does not reach
CUT_OVER_GRAIN = 0.7  # smoothing leaves about 0.45 of white noise's grain in the change between frames


class Placed(NamedTuple):
    """A frame with its thumbnail, and the pose that takes its stretch's first thumbnail to that one."""

    frame: Frame
    small: np.ndarray
    pose: np.ndarray


class Stretch(NamedTuple):
    """Consecutive frames of one scene. The list is emptied when the next stretch is asked for.

    Attributes:
        after: CUT or MOVING_CAMERA if one of them comes just before, or else "".
        fault: Why none of the frames can be used, or "".
        onward: The pose of the next stretch's first frame, if that goes on with this scene.
    """

    frames: list[Placed]
    after: str
    fault: str
    onward: np.ndarray | None


def seconds(frames: list[Placed]) -> float:
    return frames[-1].frame.time - frames[0].frame.time


class Follower:
    """Follows the camera from a first thumbnail on."""

    def __init__(self, luma: np.ndarray) -> None:
        self.pose = STILL
        self._last = View.of(luma)
        self._reference = Reference(self._last)

    def follow(self, luma: np.ndarray) -> str:
        """Take in the next thumbnail. Gives CUT if it is of another scene, and MOVING_CAMERA if far off."""
        view = View.of(luma)
        pose = self._reference.fit(view, self.pose)
        if self._is_astray(view, pose):
            found = self._reference.search(view, self._last, self.pose)
            if self._reference.prefers(view, found, pose, MUCH_BETTER):
                pose = found
        if self._is_abrupt(view, pose):
            return CUT
        self.pose = pose
        self._last = view
        return MOVING_CAMERA if self._reference.travel(pose) > MOST_TRAVEL else ""

    def _is_astray(self, view: View, pose: np.ndarray) -> bool:
        """Whether the pose fails to lay this view's detail on the last one's."""
        now = self._reference.sample(view.detail, pose)
        before = self._reference.sample(self._last.detail, self.pose)
        return bool(np.abs(now - before).mean() > ASTRAY * np.abs(now).mean())

    def _is_abrupt(self, view: View, pose: np.ndarray) -> bool:
        """Whether most of the picture differs from the last by more than exposure and noise explain."""
        sample = self._reference.sample
        now = sample(view.smooth, pose)
        before = sample(self._last.smooth, self.pose)
        if typical(now - before) < LEAST_CUT:
            return False
        light = light_between(before[None], now[None])
        change = typical(now - light.on(before[None])[0])
        contrast = min(typical(each - cv2.blur(each, (5, 5))) for each in (before, now))
        grain = typical(sample(view.luma, pose) - now)
        return change > max(LEAST_CUT, contrast, CUT_OVER_GRAIN * grain)


def stretches(frames: Iterable[Frame]) -> Iterator[Stretch]:
    follower = None
    held: list[Placed] = []
    after = ""
    for frame in frames:
        small = thumbnail(frame.pixels)
        if follower is None:
            follower = Follower(small[0])
        elif (ending := follower.follow(small[0])) or _is_full(held):
            fault = _fault(held, after, ending)
            goes_on = not fault and ending != CUT
            yield Stretch(held, after, fault, follower.pose if goes_on else None)
            held.clear()
            after = "" if goes_on else fault or CUT
            follower = Follower(small[0])
        held.append(Placed(frame, small, follower.pose))
    if held:
        yield Stretch(held, after, _fault(held, after, ""), None)


def _is_full(held: list[Placed]) -> bool:
    frame_bytes = held[0].frame.pixels.nbytes + held[0].small.nbytes
    return seconds(held) >= STRETCH_SECONDS or len(held) * frame_bytes >= STRETCH_BYTES


def _fault(held: list[Placed], after: str, ending: str) -> str:
    """Why the frames between two events are of no use. Only a short run of them can be."""
    if seconds(held) >= LEAST_SECONDS or _is_full(held):
        return ""
    # In a fast pan every frame looks like a cut.
    hurried = len(held) <= 2 and after and ending
    if hurried or ending == MOVING_CAMERA:
        return MOVING_CAMERA
    began_the_clip = held[0].frame.number == 0
    return after or (ending if began_the_clip else "")
