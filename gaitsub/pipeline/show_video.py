"""Draw a few frames of a video, with the outlines that were found in them."""

from collections.abc import Iterator
from contextlib import closing
from itertools import takewhile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from gaitsub.pipeline.filmed import Filmed
from gaitsub.pipeline.segment import account_of, film_into
from gaitsub.pipeline.spool import Spool
from gaitsub.readers.names import empty_scene_beside
from gaitsub.readers.video import read_empty_scene
from gaitsub.report.outlines import Outlined, draw_outlines, frames_figure
from gaitsub.video.colours import to_picture
from gaitsub.video.frames import Frame
from gaitsub.video.segment import segment

SHOWN_FRAMES = 12
MOST_WALKERS = 24
SHOWN_SIDE = 360  # small frames are enlarged first, so that their outlines are thin


def draw_video(path: Path, background: Path | None) -> Figure:
    """A clip with no walker is drawn too, with whatever moved in it, since that shows why."""
    with closing(Spool()) as spool:
        filmed = film_into(spool, path, background)
        if filmed.walkers:
            shown = list(_with_walkers(filmed, spool))
        else:
            shown = list(_with_foreground(filmed, background or empty_scene_beside(path)))
    pictures = []
    for frame, figures in shown:
        times = max(1, SHOWN_SIDE // min(frame.pixels.shape[1:]))
        picture = to_picture(frame.pixels, filmed.clip.luma).repeat(times, 0).repeat(times, 1)
        draw_outlines(picture, figures)
        pictures.append((f"frame {frame.number}, {frame.time:.1f} s", picture))

    seen = [
        f"Walker {walker.number} from {walker.seconds[0]:.1f} to {walker.seconds[1]:.1f} s."
        for walker in filmed.walkers[:MOST_WALKERS]
    ]
    heading = [f"{path.name}: {account_of(filmed)}.", " ".join(seen) or f"No walker: {filmed.fault}."]
    if filmed.walkers and filmed.damage:
        heading.append(f"Damage: {filmed.damage}.")
    return frames_figure(heading, pictures)


def _with_walkers(filmed: Filmed, spool: Spool) -> Iterator[tuple[Frame, list[Outlined]]]:
    """Each walker has an equal share of the frames, however briefly they were seen."""
    walkers = filmed.walkers[:MOST_WALKERS]
    share = max(1, SHOWN_FRAMES // len(walkers))
    wanted: set[int] = set()
    for walker in walkers:
        numbers = np.sort(np.concatenate([spool.masks(stay).frames for stay in walker.stays]))
        wanted |= _spread(np.setdiff1d(numbers, list(wanted)), share)
    for frame, masks in spool.beside(_frames(filmed, wanted), filmed.walkers):
        yield frame, [Outlined(mask, number, f"walker {number}") for number, mask in masks]


def _with_foreground(filmed: Filmed, background: Path | None) -> Iterator[tuple[Frame, list[Outlined]]]:
    wanted = _spread(np.arange(len(filmed.faults)), SHOWN_FRAMES)
    empty = read_empty_scene(background, filmed.clip) if background else None
    masks = {each.number: each.mask for each in segment(filmed.clip, empty) if each.number in wanted}
    for frame in _frames(filmed, set(masks)):
        yield frame, [Outlined(masks[frame.number], 0, "")]


def _spread(numbers: np.ndarray, count: int) -> set[int]:
    """The middles of so many equal parts."""
    return {int(part[len(part) // 2]) for part in np.array_split(numbers, count) if len(part)}


def _frames(filmed: Filmed, wanted: set[int]) -> Iterator[Frame]:
    last = max(wanted)
    frames = takewhile(lambda frame: frame.number <= last, filmed.clip.frames())
    return (frame for frame in frames if frame.number in wanted)
