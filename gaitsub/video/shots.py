"""Divide a clip into stretches of a few seconds, in each of which the camera stays on one scene."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from gaitsub.video.frames import Frame
from gaitsub.video.light import light_between
from gaitsub.video.shake import STILL, Reference, View, steadied, thumbnail, typical

MOVING_CAMERA = "the camera moves; film from a tripod, and neither pan nor zoom"
CUT = "the clip cuts between scenes; give each scene as a clip of its own"

STRETCH_SECONDS = 8
STRETCH_BYTES = 150_000_000
MOST_TRAVEL = 0.04  # of the picture's longer side. Less is a shake, and is undone
LEAST_STILL_SECONDS = 1.5  # between moves or cuts, to learn a background from
LEAST_CUT = 1.0  # levels: the typical change between two frames that noise in a codec does not reach
CUT_OVER_GRAIN = 0.7  # smoothing leaves about 0.45 of white noise's grain in the change between frames


class Placed(NamedTuple):
    """A frame with its thumbnail, and the pose that takes the shot's first thumbnail to that one."""

    frame: Frame
    small: np.ndarray
    pose: np.ndarray


class Stretch(NamedTuple):
    """Consecutive frames of one shot. The list is emptied when the next stretch is asked for.

    Attributes:
        opens: Whether the shot begins here, so that no earlier background serves.
        cause: What ended the shot before, if this opens one: MOVING_CAMERA, CUT or, at the clip's start, "".
        fault: Why none of the frames can be used, or "".
    """

    frames: list[Placed]
    opens: bool
    cause: str
    fault: str

    def seconds(self) -> float:
        return self.frames[-1].frame.time - self.frames[0].frame.time


class Shot:
    """Follows the camera from one frame to the next, for as long as it stays on its scene."""

    def __init__(self, luma: np.ndarray) -> None:
        self.pose = STILL
        self._last = View.of(luma)
        self._reference = Reference(self._last)

    def follow(self, luma: np.ndarray) -> str:
        """Take in the next thumbnail, and say what ends the shot there, if anything."""
        view = View.of(luma)
        pose = self._reference.fit(view, self.pose)
        if self._is_abrupt(view, pose):
            pose = self._reference.search(view)
            if self._is_abrupt(view, pose):
                return CUT
        self.pose = pose
        self._last = view
        return MOVING_CAMERA if self._reference.travel(pose) > MOST_TRAVEL else ""

    def renew(self) -> None:
        """Take the last frame as the reference, so that it keeps up with the light and with what is moved."""
        self._reference = Reference(View.of(steadied(self._last.luma[None], self.pose)[0]))

    def _is_abrupt(self, view: View, pose: np.ndarray) -> bool:
        """Whether most of the picture differs from the last by more than exposure and noise explain."""
        sample = self._reference.sample
        now = sample(view.smooth, pose)
        before = sample(self._last.smooth, self.pose)
        if typical(now - before) < LEAST_CUT:
            return False
        light = light_between(np.array([before] * 3), np.array([now] * 3))
        change = typical(now - light.gain * before - light.offsets[0])
        contrast = min(typical(each - cv2.blur(each, (5, 5))) for each in (before, now))
        grain = typical(sample(view.luma, pose) - now)
        return change > max(LEAST_CUT, contrast, CUT_OVER_GRAIN * grain)


def stretches(frames: Iterable[Frame]) -> Iterator[Stretch]:
    shot = None
    held = Stretch([], True, "", "")
    for frame in frames:
        small = thumbnail(frame.pixels)
        if shot is None:
            shot = Shot(small[0])
        elif ending := shot.follow(small[0]):
            finished = _judged(held, ending)
            yield finished
            held.frames.clear()
            held = Stretch([], True, finished.fault or ending, "")
            shot = Shot(small[0])
        elif _is_full(held):
            yield held
            held.frames.clear()
            held = Stretch([], False, "", "")
            shot.renew()
        held.frames.append(Placed(frame, small, shot.pose))
    if held.frames:
        yield _judged(held, "")


def _is_full(stretch: Stretch) -> bool:
    first = stretch.frames[0]
    held_bytes = len(stretch.frames) * (first.frame.pixels.nbytes + first.small.nbytes)
    return stretch.seconds() >= STRETCH_SECONDS or held_bytes >= STRETCH_BYTES


def _judged(stretch: Stretch, ending: str) -> Stretch:
    """Fault a shot that a move or a cut has left too short."""
    causes = {stretch.cause, ending} - {""}
    if not stretch.opens or not causes or stretch.seconds() >= LEAST_STILL_SECONDS:
        return stretch
    # In a fast pan every frame looks like a cut.
    hurried = len(stretch.frames) <= 2 and stretch.cause and ending
    return stretch._replace(fault=MOVING_CAMERA if MOVING_CAMERA in causes or hurried else CUT)
