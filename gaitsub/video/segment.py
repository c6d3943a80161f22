"""The walkers' masks in each frame of a fixed camera. docs/segmenting.md describes the method."""

import logging
from collections.abc import Iterator

import numpy as np

from gaitsub.runtime.threads import made_early, thread_map
from gaitsub.video.background import learn_background
from gaitsub.video.frames import Clip, Foreground, Frame
from gaitsub.video.outline import Outliner
from gaitsub.video.shake import enlarged, reduction, steadied, thumbnail
from gaitsub.video.shots import Follower, Placed, stretches

log = logging.getLogger(__name__)

# Decoding goes on while a stretch is masked.
AHEAD_FRAMES = 150
AHEAD_BYTES = 60_000_000


def segment(clip: Clip, empty_scene: np.ndarray | None = None) -> Iterator[Foreground]:
    """The foreground of every frame, in order. The clip is decoded once, and a few seconds of it are held.

    `empty_scene` is planes like a `Frame`'s. It supplies the parts of the scene that the clip seldom shows.
    """
    known = None  # the scene, as the next stretch's first frame would show it with nobody there
    height, width = clip.working_size
    ahead = min(AHEAD_FRAMES, AHEAD_BYTES // (3 * height * width) + 1)
    for stretch in stretches(made_early(clip.frames(), ahead)):
        if stretch.fault:
            yield from (_faulted(placed.frame, stretch.fault) for placed in stretch.frames)
            known = None
            continue
        if known is None and empty_scene is not None:
            known = _laid_over(stretch.frames[0], empty_scene)
        background = learn_background(stretch.frames, known)
        usable = iter(stretch.frames)
        if stretch.after:
            # Nobody is followed across a cut or a move.
            yield _faulted(next(usable).frame, stretch.after)
        yield from thread_map(Outliner(background).foreground, usable)
        known = None if stretch.onward is None else background.seen_from(stretch.onward, clip.working_size)


def _faulted(frame: Frame, fault: str) -> Foreground:
    return Foreground(frame.number, frame.time, np.zeros(frame.pixels.shape[1:], bool), fault, frame.pixels)


def _laid_over(first: Placed, empty_scene: np.ndarray) -> np.ndarray | None:
    """The empty scene, moved to where a frame has it, unless it shows somewhere else."""
    follower = Follower(first.small[0])
    if follower.follow(thumbnail(empty_scene)[0]):
        log.warning(
            "the empty scene does not match the clip at %.1f s, so the background is learnt from the clip; "
            "take it without moving the camera",
            first.frame.time,
        )
        return None
    return steadied(empty_scene, enlarged(follower.pose, reduction(empty_scene.shape)))
