"""The walkers' masks in each frame of a fixed camera. docs/segmenting.md describes the method."""

import logging
from collections.abc import Iterator

import numpy as np

from gaitsub.video.background import learn_background
from gaitsub.video.frames import Clip, Foreground, Frame
from gaitsub.video.outline import Outliner
from gaitsub.video.shake import enlarged, reduction, steadied, thumbnail
from gaitsub.video.shots import LEAST_STILL_SECONDS, Shot, Stretch, stretches

log = logging.getLogger(__name__)


def segment(clip: Clip, empty_scene: np.ndarray | None = None) -> Iterator[Foreground]:
    """The foreground of every frame, in order. The clip is decoded once, and a few seconds of it are held.

    Args:
        empty_scene: Planes like a `Frame`'s. It supplies the parts of the scene that the clip seldom shows.
    """
    background = None
    for stretch in stretches(clip.frames()):
        if stretch.fault:
            yield from (_faulted(clip, each.frame, stretch.fault) for each in stretch.frames)
            continue
        if stretch.opens:
            background = learn_background(stretch.frames, _laid_over(stretch, empty_scene))
        elif background is None or stretch.seconds() >= LEAST_STILL_SECONDS:
            background = learn_background(stretch.frames, background)
        yield from _foregrounds(clip, stretch, Outliner(background))


def _foregrounds(clip: Clip, stretch: Stretch, outliner: Outliner) -> Iterator[Foreground]:
    for place, placed in enumerate(stretch.frames):
        if place == 0 and stretch.cause:
            # Nobody is followed from one shot into the next.
            yield _faulted(clip, placed.frame, stretch.cause)
        else:
            yield Foreground(placed.frame.number, placed.frame.time, outliner.mask(placed), "")


def _faulted(clip: Clip, frame: Frame, fault: str) -> Foreground:
    return Foreground(frame.number, frame.time, np.zeros(clip.working_size, bool), fault)


def _laid_over(stretch: Stretch, empty_scene: np.ndarray | None) -> np.ndarray | None:
    """The empty scene, placed as the shot's first frame is, unless it shows somewhere else."""
    if empty_scene is None:
        return None
    first = stretch.frames[0]
    shot = Shot(first.small[0])
    if shot.follow(thumbnail(empty_scene)[0]):
        log.warning(
            "the empty scene does not match the clip at %.1f s, so the background is learnt from the clip; "
            "take it without moving the camera",
            first.frame.time,
        )
        return None
    return steadied(empty_scene, enlarged(shot.pose, reduction(empty_scene.shape)))
