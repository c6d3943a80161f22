"""From a video's file to its walkers. Every command that takes a video comes through here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gaitsub.readers.video import open_clip, read_empty_scene
from gaitsub.video.frames import Clip
from gaitsub.video.segment import segment
from gaitsub.video.tracks import Sampling, Stay
from gaitsub.video.walkers import Scene, follow_clip


@dataclass(kw_only=True)
class Filmed(Scene):
    """A clip and all who walk in it."""

    clip: Clip


def find_walkers(
    path: Path,
    empty_scene: Path | None = None,
    size: tuple[int, int] = (64, 44),
    frames: int | None = 20,
    watch: Callable[[Stay], None] | None = None,
) -> Filmed:
    """Read a clip, segment it and follow its walkers, in one stream.

    Args:
        path: A video, or a folder of photographs.
        empty_scene: A picture or a clip of the scene with nobody in it.
        size: The height and width of a sample.
        frames: The frames in a half cycle, or None for cycle averages.
        watch: Is given the masks of each pass, which are then let go.
    """
    clip = open_clip(path)
    background = read_empty_scene(empty_scene, clip) if empty_scene else None
    sampling = Sampling(size, frames, in_place=background is not None)
    scene = follow_clip(segment(clip, background), sampling, watch)
    return Filmed(scene.walkers, scene.faults, scene.damage, clip=clip)
