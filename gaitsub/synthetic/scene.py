"""One walk before one camera: its masks, and its pictures of body parts."""

from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes.runs import Runs
from gaitsub.synthetic.body import add_body
from gaitsub.synthetic.camera import Camera, outlines
from gaitsub.synthetic.flaws import Flaws, add_flaws, close_gaps, grow_unevenly, roughen
from gaitsub.synthetic.people import Person
from gaitsub.synthetic.raster import fill, nearest_parts, scan, union
from gaitsub.synthetic.skeleton import STRIDE, Arms, Skeleton, pose
from gaitsub.synthetic.solids import Part, Solids
from gaitsub.synthetic.wardrobe import Bag, Coat, add_bag, add_coat

FRAME_RATE = 25
# A solid has one depth throughout. So trousers are brought forward by this many statures, to hide the legs,
# and hair is put back, to show the face.
LAYER = 0.02


class Moments(NamedTuple):
    """For each frame, the cycles walked so far and the place along the path, in statures from its middle."""

    cycles: np.ndarray
    travel: np.ndarray


class Scene(NamedTuple):
    """The same scene, moments and state of `random` always give the same frames."""

    person: Person
    camera: Camera = Camera()
    coat: Coat | None = None
    bag: Bag | None = None
    flaws: Flaws = Flaws()

    def passing(self, cycles: float, phase: float = 0) -> Moments:
        """A walk of so many cycles, from `phase` on, with its middle at the middle of the path."""
        period = self.person.cycle_seconds * FRAME_RATE
        walked = np.arange(int(cycles * period)) / period
        return Moments(phase + walked, (walked - cycles / 2) * STRIDE * self.person.stride_gain)

    def masks(self, moments: Moments, random: np.random.Generator) -> np.ndarray:
        """Boolean camera frames (frames, height, width), with the flaws."""
        return fill(self.runs(moments, random), (len(moments.cycles), *self.camera.size))

    def runs(self, moments: Moments, random: np.random.Generator) -> Runs:
        """The same masks, as runs."""
        solids, joints = self._dressed(moments, random)
        add_flaws(solids, self.flaws, joints, random)
        stature = self.camera.stature
        seen = outlines(solids, self.camera, moments.travel, self.flaws.growth * stature)
        stretches = roughen(scan(seen, self.camera.size[0]), self.flaws.ragged * stature, random)
        parts = np.array(solids.parts)
        if self.flaws.uneven:
            stretches = grow_unevenly(stretches, parts, self.flaws.uneven * stature, random)
        runs = union(stretches, parts == Part.HOLE, self.camera.size)
        return close_gaps(runs, self.flaws.closing * stature)

    def parts(self, moments: Moments, random: np.random.Generator) -> np.ndarray:
        """Camera frames (frames, height, width) of the `Part` seen at each pixel, with no flaws."""
        solids, _ = self._dressed(moments, random)
        seen = outlines(solids, self.camera, moments.travel)
        parts = np.array(solids.parts)
        if self.coat:
            parts[parts == Part.TOP] = Part.COAT
        shape = (len(moments.cycles), *self.camera.size)
        depths = seen.depths + LAYER * (parts == Part.HAIR) - LAYER * (parts == Part.TROUSERS)
        return nearest_parts(scan(seen, self.camera.size[0]), parts, depths, shape)

    def _dressed(self, moments: Moments, random: np.random.Generator) -> tuple[Solids, Skeleton]:
        person = self.person.plus(self.coat.carriage) if self.coat else self.person
        joints = pose(person, moments.cycles, self.bag.arms if self.bag else Arms(), random)
        solids = Solids()
        add_body(solids, person, joints)
        if self.coat:
            add_coat(solids, self.coat, person, joints)
        if self.bag:
            add_bag(solids, self.bag, person, joints)
        return solids, joints
