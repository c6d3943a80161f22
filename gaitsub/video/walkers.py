"""Gather a clip's passes into walkers: one for each person, however often they come and go."""

from dataclasses import dataclass, field

import numpy as np

from gaitsub.silhouettes.walk import gather
from gaitsub.video import reasons
from gaitsub.video.looks import unlikeness
from gaitsub.video.tracks import Walked
from gaitsub.walks.sampled import SampledWalk

MOST_UNLIKE = 1.0


@dataclass
class Walker:
    """One person in a clip.

    Attributes:
        number: Their place in the order of appearance, from 1.
    """

    number: int
    passes: list[Walked] = field(default_factory=list)

    @property
    def stays(self) -> list[int]:
        return [each.stay.number for each in self.passes]

    @property
    def frames(self) -> tuple[int, int]:
        return int(self.passes[0].stay.frames[0]), int(self.passes[-1].stay.frames[-1])

    @property
    def seconds(self) -> tuple[float, float]:
        return float(self.passes[0].times[0]), float(self.passes[-1].times[-1])

    @property
    def walk(self) -> SampledWalk:
        return gather([each.sampled for each in self.passes])


def add_pass(walkers: list[Walker], new: Walked) -> None:
    free = [walker for walker in walkers if walker.frames[1] < new.stay.frames[0]]
    distances = [np.mean([unlikeness(new.look, each.look) for each in walker.passes]) for walker in free]
    if free and min(distances) < MOST_UNLIKE:
        free[int(np.argmin(distances))].passes.append(new)
    else:
        walkers.append(Walker(len(walkers) + 1, [new]))
