"""From a video's file to its walkers. Every command that takes a video comes through here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from gaitsub.errors import RefusalError
from gaitsub.pipeline.gaits import gait_comparer
from gaitsub.readers.source import Walk
from gaitsub.readers.video import open_clip, read_empty_scene
from gaitsub.video.frames import WORKING_SIDE, Clip
from gaitsub.video.reasons import SEVERAL, TOO_SMALL
from gaitsub.video.segment import segment
from gaitsub.video.tracks import Sampling, Stay
from gaitsub.video.walkers import Scene, Walker, follow_clip
from gaitsub.walks.sampled import SampledWalk

if TYPE_CHECKING:
    from gaitsub.pipeline.sampling import Several

LARGEST_SIDE = 800  # a clip whose walker is too small is read again at twice the size, up to this
LISTED_WALKERS = 4


@dataclass(kw_only=True)
class Filmed(Scene):
    """A clip and all who walk in it."""

    path: Path
    clip: Clip

    def scene(self) -> Scene:
        """Without the clip, so that it can go to another process."""
        return Scene(self.walkers, self.faults, self.damage, self.glimpsed)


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
    most_side = WORKING_SIDE
    while True:
        clip = open_clip(path, most_side)
        background = read_empty_scene(empty_scene, clip) if empty_scene else None
        sampling = Sampling(size, frames, in_place=background is not None)
        scene = follow_clip(segment(clip, background), sampling, gait_comparer(), watch)
        most_side = 2 * min(clip.working_size) + 1
        can_enlarge = clip.working_size != clip.size and most_side <= LARGEST_SIDE
        if not (scene.fault == TOO_SMALL and can_enlarge):
            damage = scene.damage or "; ".join(clip.damage)
            return Filmed(scene.walkers, scene.faults, damage, scene.glimpsed, path=path, clip=clip)


def film_walk(
    walk: Walk, size: tuple[int, int], frames: int | None, watch: Callable[[Stay], None] | None = None
) -> Filmed:
    assert isinstance(walk.content, Path)
    return find_walkers(walk.content, walk.background, size, frames, watch)


def sample_clip(filmed: Scene, several: "Several") -> SampledWalk:
    """The clip as one walk. Nobody is chosen among several walkers, unless `several` is their number."""
    walkers = filmed.walkers
    if not walkers:
        return filmed.walk_of(None)
    if isinstance(several, int):
        if several > len(walkers):
            raise RefusalError(f"has no walker {several}, only {_listed(walkers)}")
        return filmed.walk_of(walkers[several - 1])
    if len(walkers) == 1:
        return filmed.walk_of(walkers[0])
    if several == "refuse":
        raise RefusalError(
            f"shows {len(walkers)} people: {_listed(walkers)}. `gaitsub show` draws their numbers; "
            "enrol this clip by itself with --subject NAME --walker N"
        )
    return replace(filmed.walk_of(None), fault=SEVERAL)


def _listed(walkers: list[Walker]) -> str:
    listed = [
        f"walker {each.number} from {each.seconds[0]:.1f} to {each.seconds[1]:.1f} s"
        for each in walkers[:LISTED_WALKERS]
    ]
    return ", ".join(listed) + (" and so on" if len(walkers) > LISTED_WALKERS else "")
