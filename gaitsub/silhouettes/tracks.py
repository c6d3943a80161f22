"""Follow bodies from frame to frame, and choose one person among them. Distances are in body heights."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes.bodies import Bodies
from gaitsub.silhouettes.series import drift, median, running_median

LEAST_HEIGHT = 0.35  # of the frame's first body, for another to be followed too
FURTHEST_MISS = 0.6  # between a body and the place where its track expected it
SPEED_FRAMES = 12  # a track's speed is that of its latest sightings
LEAST_SIGHTINGS = 8  # something seen less often is a flaw of the masks
LONGEST_ABSENCE = 8  # frames
LONGEST_MERGE = 100  # frames
MERGE_PER_SIGHTING = 4  # frames; the speed of a short track is too unsure to carry it far

# A body that walks shows at least one of these.
LEAST_TRAVEL = 0.4
LEAST_GROWTH = 0.2
LEAST_STRIDE = 0.15  # the change of its width
LEAST_STRAIGHTNESS = 0.95  # the correlation of steady travel with time


class Sighting(NamedTuple):
    """One body in one frame, in pixels. `rank` is its place in the list of bodies."""

    frame: int
    rank: int
    x: float
    y: float
    height: float
    width: float


@dataclass
class Track:
    """One person or thing: where it was seen alone, and where it had merged with another."""

    sightings: list[Sighting]
    merges: list[Sighting] = field(default_factory=list)

    def frames(self) -> set[int]:
        return {each.frame for each in self.sightings}

    def expected_x(self, frame: int) -> float:
        recent = self.sightings[-SPEED_FRAMES:]
        first = recent[0]
        last = recent[-1]
        speed = (last.x - first.x) / ((last.frame - first.frame) or 1)
        return last.x + speed * (frame - last.frame)

    def miss(self, body: Sighting) -> float:
        """How far a body is from the expected place and size."""
        last = self.sightings[-1]
        across = abs(body.x - self.expected_x(body.frame))
        return (across + (abs(body.y - last.y) + abs(body.height - last.height)) / 2) / last.height

    def is_hidden_in(self, body: Sighting) -> bool:
        last = self.sightings[-1]
        unseen = abs(body.frame - last.frame)
        if unseen > min(MERGE_PER_SIGHTING * (len(self.sightings) - 1), LONGEST_MERGE):
            return False
        across = abs(body.x - self.expected_x(body.frame))
        return across < (body.width + last.width / 2) / 2 and abs(body.y - last.y) < body.height / 2

    def is_live(self, frame: int) -> bool:
        latest = self.sightings[-1:] + self.merges[-1:]
        return any(abs(frame - each.frame) <= LONGEST_ABSENCE for each in latest)

    def walks(self) -> bool:
        places = running_median(np.array([each.x for each in self.sightings]), 2)
        heights = running_median(np.array([each.height for each in self.sightings]), 2)
        widths = running_median(np.array([each.width for each in self.sightings]), 1)
        changes = np.ptp([places, heights, widths], axis=1) / median(heights)
        return bool(np.any(changes > [LEAST_TRAVEL, LEAST_GROWTH, LEAST_STRIDE]))

    def travels(self) -> bool:
        """Whether it goes steadily across the view or in depth, as a flickering ghost does not."""
        places = np.array([each.x for each in self.sightings])
        heights = np.array([each.height for each in self.sightings])
        for path, least in ((places, LEAST_TRAVEL), (heights, LEAST_GROWTH)):
            far = abs(drift(path)) > least * median(heights)
            if far and abs(np.corrcoef(path, np.arange(len(path)))[0, 1]) > LEAST_STRAIGHTNESS:
                return True
        return False

    def prominence(self) -> float:
        """Greater for someone who is nearer, or in view for longer."""
        return sum(each.height for each in self.sightings)


class Followed(NamedTuple):
    """The person who was followed.

    Attributes:
        ranks: Which of each frame's bodies is theirs, or -1 for none, (frames,).
        merged: Whether that body holds someone or something else too, (frames,).
        among_walkers: Whether someone else was walking at the same time.
    """

    ranks: np.ndarray
    merged: np.ndarray
    among_walkers: bool


def follow(bodies: list[Bodies]) -> Followed:
    """Where bodies are seen together, follow the most prominent one that walks."""
    count = len(bodies[0].boxes.top)
    alone = Followed(np.zeros(count, int), np.zeros(count, bool), among_walkers=False)
    present = _present(bodies)
    if np.count_nonzero(present[1:]) < LEAST_SIGHTINGS:
        return alone
    scenes = _scenes(bodies, present)
    tracks = _link(scenes)
    if not _any_together(tracks):
        return alone

    walkers = [track for track in tracks if track.walks()]
    among_walkers = _any_together([track for track in walkers if track.travels()])
    # Walkers who are never seen together are taken for one person who comes and goes.
    if _any_together(walkers) or not walkers:
        walkers = [max(walkers or tracks, key=Track.prominence)]

    merges = _merges(tracks, scenes)
    ranks = np.full(count, -1)
    merged = np.zeros(count, bool)
    for track in sorted(walkers, key=Track.prominence):
        for each in track.sightings + track.merges:
            ranks[each.frame] = each.rank
            merged[each.frame] = each in merges
    return Followed(ranks, merged, among_walkers)


def follow_all(bodies: list[Bodies]) -> tuple[list[Track], set[Sighting]]:
    """Every lasting track, the most prominent last, and the sightings that hold more than one of them."""
    scenes = _scenes(bodies, _present(bodies))
    tracks = sorted(_link(scenes), key=Track.prominence)
    return tracks, _merges(tracks, scenes) if len(tracks) > 1 else set()


def _present(bodies: list[Bodies]) -> np.ndarray:
    """Which bodies are tall enough to follow: (bodies, frames)."""
    least_heights = np.maximum(1, LEAST_HEIGHT * bodies[0].boxes.heights)
    return np.array([each.boxes.heights >= least_heights for each in bodies])


def _merges(tracks: list[Track], scenes: list[list[Sighting]]) -> set[Sighting]:
    """People who enter together are found to be two only when they part, so this looks backwards too."""
    return {each for track in tracks + _link(reversed(scenes)) for each in track.merges}


def _scenes(bodies: list[Bodies], present: np.ndarray) -> list[list[Sighting]]:
    """The sightings of each frame that has any. `present` has the shape (bodies, frames)."""
    scenes: list[list[Sighting]] = [[] for _ in present[0]]
    for rank, (_, boxes) in enumerate(bodies):
        middles = (boxes.top + boxes.bottom) / 2
        measures = np.column_stack([boxes.centres, middles, boxes.heights, boxes.widths]).tolist()
        for frame in np.flatnonzero(present[rank]).tolist():
            scenes[frame].append(Sighting(frame, rank, *measures[frame]))
    return [scene for scene in scenes if scene]


def _any_together(tracks: list[Track]) -> bool:
    frames = [track.frames() for track in tracks]
    return any(len(one & other) >= LEAST_SIGHTINGS for one, other in combinations(frames, 2))


def _link(scenes: Iterable[list[Sighting]]) -> list[Track]:
    """The lasting tracks through the scenes, which may come in either order of time."""
    tracks: list[Track] = []
    live: list[Track] = []
    for scene in scenes:
        live = [track for track in live if track.is_live(scene[0].frame)]
        owners, unmatched = _match(live, scene)
        for body in scene:
            hidden = [track for track in unmatched if track.is_hidden_in(body)]
            if body in owners:
                hidden.append(owners[body])
            if len(hidden) > 1:
                for track in hidden:
                    track.merges.append(body)
            elif hidden:
                hidden[0].sightings.append(body)
                unmatched = [track for track in unmatched if track is not hidden[0]]
            else:
                tracks.append(Track([body]))
                live.append(tracks[-1])
    return [track for track in tracks if len(track.sightings) >= LEAST_SIGHTINGS]


def _match(tracks: list[Track], scene: list[Sighting]) -> tuple[dict[Sighting, Track], list[Track]]:
    """Pair bodies with tracks, the closest first. Also gives the tracks that are left over."""
    misses = [(track.miss(body), place, body) for place, track in enumerate(tracks) for body in scene]
    unmatched = dict(enumerate(tracks))
    owners = {}
    for miss, place, body in sorted(misses):
        if miss <= FURTHEST_MISS and place in unmatched and body not in owners:
            owners[body] = unmatched.pop(place)
    return owners, list(unmatched.values())
