"""Follow everything that moves through an episode, and keep the passes of what walks."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitsub.algebra.resample import resize
from gaitsub.silhouettes import reasons
from gaitsub.silhouettes.bodies import Bodies, find_bodies
from gaitsub.silhouettes.doubts import find_doubt
from gaitsub.silhouettes.passes import Pass
from gaitsub.silhouettes.runs import Boxes, Runs
from gaitsub.silhouettes.series import median
from gaitsub.silhouettes.tracks import Sighting, Track, follow_all
from gaitsub.silhouettes.walk import SampledPass, gather, half_cycles_of, sample_passes
from gaitsub.silhouettes.walker import followed_walker
from gaitsub.video import reasons as clip_reasons
from gaitsub.video.episodes import Episode
from gaitsub.video.likeness import Traits
from gaitsub.video.passes import Tracked
from gaitsub.video.short_passes import with_loose_ends
from gaitsub.video.walking import why_not_walking
from gaitsub.walks.sampled import SampledWalk

STEP_SHAPE = (64, 44, 20)  # of the half cycles by which passes are compared


class Stay(NamedTuple):
    """The masks of one pass of one walker.

    Attributes:
        number: Its place among the clip's passes, from 0.
        frames: The numbers of its frames in the clip, (n,).
        runs: The walker, in frames that are numbered from 0.
        size: The height and width of a whole mask.
    """

    number: int
    frames: np.ndarray
    runs: Runs
    size: tuple[int, int]


class Walked(NamedTuple):
    """What is kept of one pass.

    Attributes:
        walk: Its samples.
        frames: The numbers of its frames in the clip.
        seconds: The times of the first and the last.
        stay: Its place among the clip's passes.
    """

    walk: SampledWalk
    frames: np.ndarray
    seconds: tuple[float, float]
    traits: Traits
    stay: int = 0


class Sampling(NamedTuple):
    """What to make of each pass.

    Attributes:
        size: The height and width of a sample.
        frames: The frames in a half cycle, or None for cycle averages.
        in_place: Whether a walker who does not travel can be seen whole, as against a given empty scene.
    """

    size: tuple[int, int]
    frames: int | None
    in_place: bool = False


def follow_episode(episode: Episode, sampling: Sampling) -> tuple[list[tuple[Stay, Walked]], np.ndarray]:
    """The passes that gave samples, and why each frame (frames,) is left out if it is in none of them."""
    bodies = find_bodies(episode.parts)
    faults = np.full(len(episode.numbers), reasons.SPECKS, object)
    passes = []
    tracks, merges = follow_all(bodies)
    for number, track in enumerate(tracks):  # the most prominent comes last, so that its reasons stand
        tracked = _tracked(episode, bodies, track, merges)
        own, faults[tracked.places] = _sampled(tracked, (int(episode.numbers[0]), number), sampling)
        passes += own
    return sorted(passes, key=lambda each: each[0].frames[0]), faults


def _tracked(episode: Episode, bodies: list[Bodies], track: Track, merges: set[Sighting]) -> Tracked:
    sightings = sorted({each.frame: each for each in track.sightings + track.merges}.values())
    places = np.array([each.frame for each in sightings])
    ranks = np.array([each.rank for each in sightings])
    merged = np.array([each in merges for each in sightings])
    own = [Bodies(runs.of_frames(places), boxes.at(places)) for runs, boxes in bodies[: ranks.max() + 1]]
    walker = followed_walker(own, ranks, merged, episode.parts.sizes[places], from_camera=True)
    return Tracked(episode, places, walker)


def _sampled(
    tracked: Tracked, track: tuple[int, int], sampling: Sampling
) -> tuple[list[tuple[Stay, Walked]], np.ndarray]:
    walker = tracked.walker
    times = tracked.times
    passes, faults = tracked.passes(sampling.size)
    kept = []
    for plain in sample_passes(passes, sampling.frames, faults):
        sampled = with_loose_ends(plain, sampling.frames) if sampling.frames else plain
        members = sampled.source.members
        boxes = walker.boxes.at(members)
        doubt = find_doubt(walker, members)
        if fault := _why_unfit(sampled.source, boxes, times[members], doubt, sampling):
            faults[members] = fault
        elif len(sampled.samples):
            if not doubt and median(boxes.top) == 0:
                doubt = clip_reasons.HEAD_AT_EDGE
            walk = replace(gather([sampled]), doubt=doubt)
            traits = Traits.of(track, tracked.look_of(sampled.source), boxes, _steps(plain, walk))
            frames = tracked.episode.numbers[tracked.places[members]]
            seconds = (float(times[members[0]]), float(times[members[-1]]))
            stay = Stay(0, frames, walker.runs.of_frames(members), tuple(walker.sizes[0].tolist()))
            kept.append((stay, Walked(walk, frames, seconds, traits)))
    return kept, faults


def _steps(sampled: SampledPass, walk: SampledWalk) -> np.ndarray:
    """The `steps` of a pass's `Traits`."""
    if walk.doubt:
        return walk.rows[:0]
    if sampled.samples.shape[1:] == STEP_SHAPE:
        return walk.rows[: len(sampled.samples)]
    height, width, frames = STEP_SHAPE
    resized = sampled.source._replace(aligned=resize(sampled.source.aligned, (height, width)))
    return gather([half_cycles_of(resized, frames)]).rows


def _why_unfit(found: Pass, boxes: Boxes, times: np.ndarray, doubt: str, sampling: Sampling) -> str:
    fault = why_not_walking(found, boxes, times, doubt, sampling.in_place)
    small = median(boxes.heights) < clip_reasons.LEAST_PIXELS
    return clip_reasons.TOO_SMALL if small and fault != clip_reasons.IN_PLACE else fault
