"""Gather a clip's passes into walkers: one for each person, however often they come and go."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from gaitsub.errors import DataError, RefusalError
from gaitsub.silhouettes.reasons import BLANK
from gaitsub.video import reasons
from gaitsub.video.episodes import find_episodes
from gaitsub.video.frames import Foreground
from gaitsub.video.looks import unlikeness
from gaitsub.video.tracks import Sampling, Stay, Walked, follow_episode
from gaitsub.walks.sampled import SampledWalk

MOST_UNLIKE = 1.0
MOST_SAMPLES = 64  # of one walker; more add nothing to a template, and would fill the memory of a long clip


@dataclass
class Walker:
    """One person in a clip.

    Attributes:
        number: Their place in the order of appearance, from 1.
        frames: The numbers of the first and last frames in which they were seen walking.
        seconds: The times of those.
        stays: The numbers of all their passes.
        passes: Those that are kept.
    """

    number: int
    frames: tuple[int, int]
    seconds: tuple[float, float]
    stays: list[int] = field(default_factory=list)
    passes: list[Walked] = field(default_factory=list)

    def add(self, number: int, new: Walked) -> None:
        self.frames = (self.frames[0], int(new.frames[-1]))
        self.seconds = (self.seconds[0], new.seconds[1])
        self.stays.append(number)
        if sum(len(each.walk.rows) for each in self.passes) < MOST_SAMPLES:
            self.passes.append(new)

    @property
    def used(self) -> list[Walked]:
        """Doubtful passes count only if there are no others."""
        return [each for each in self.passes if not each.walk.doubt] or self.passes

    @property
    def walk(self) -> SampledWalk:
        return SampledWalk.pooled([each.walk for each in self.used])


@dataclass
class Scene:
    """All who walk in a clip.

    Attributes:
        faults: For each frame, why it is in no pass, or "".
        damage: Why the clip could not be read to its end, or "".
    """

    walkers: list[Walker] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    damage: str = ""

    @property
    def fault(self) -> str:
        """The cause and remedy if there is no walker, or else ""."""
        if self.walkers:
            return ""
        return self.damage or reasons.why_no_walker(Counter(self.faults))

    def walk_of(self, walker: Walker | None) -> SampledWalk:
        """The clip as one person's walk, or nobody's, with a reason for every frame that is left out."""
        faults = np.array(self.faults, object)
        faults[faults == ""] = reasons.OTHER_WALKER
        walk = SampledWalk(fault=self.fault, stage="walker")
        if walker:
            walk = walker.walk
            for each in walker.passes:
                faults[each.frames] = reasons.POORER_PASS
            for each in walker.used:
                faults[each.frames] = ""
            later = faults[walker.passes[-1].frames[-1] : walker.frames[1] + 1]
            later[later == reasons.OTHER_WALKER] = reasons.ENOUGH
            walk.doubt = walk.doubt or self.damage
        walk.frames = len(faults)
        walk.faults = [(str(number), fault) for number, fault in enumerate(faults.tolist()) if fault]
        return walk


def follow_clip(
    foregrounds: Iterable[Foreground], sampling: Sampling, watch: Callable[[Stay], None] | None = None
) -> Scene:
    """`watch` is given the masks of each pass, which are then let go."""
    scene = Scene()
    count = 0
    for episode in find_episodes(_noted(foregrounds, scene)):
        passes, faults = follow_episode(episode, sampling)
        for number, fault in zip(episode.numbers.tolist(), faults.tolist(), strict=True):
            scene.faults[number] = fault
        for stay, walked in passes:
            for number in stay.frames.tolist():
                scene.faults[number] = ""
            _walker_of(scene.walkers, walked).add(count, walked)
            if watch:
                watch(stay._replace(number=count))
            count += 1
    return scene


def _noted(foregrounds: Iterable[Foreground], scene: Scene) -> Iterator[Foreground]:
    """The same, as far as they can be read. Their faults are noted in the `scene`."""
    try:
        for foreground in foregrounds:
            scene.faults += [reasons.UNREAD] * (foreground.number - len(scene.faults))
            scene.faults.append(foreground.fault or BLANK)
            yield foreground
    except RefusalError:
        raise
    except DataError as error:
        scene.damage = str(error)


def _walker_of(walkers: list[Walker], new: Walked) -> Walker:
    """The one who has come back, or else a new one, who is added to the list."""
    free = [walker for walker in walkers if walker.frames[1] < new.frames[0]]
    distances = [np.mean([unlikeness(new.look, each.look) for each in walker.passes]) for walker in free]
    if free and min(distances) < MOST_UNLIKE:
        return free[int(np.argmin(distances))]
    walkers.append(Walker(len(walkers) + 1, (int(new.frames[0]), int(new.frames[-1])), new.seconds))
    return walkers[-1]
