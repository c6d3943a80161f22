"""Walks under the covariates of the USF data, for the demo."""

from typing import NamedTuple

import numpy as np

from gaitsub.synthetic.camera import Camera
from gaitsub.synthetic.flaws import Flaws
from gaitsub.synthetic.people import SHOES, in_other_clothes, invent_person, on_another_walk
from gaitsub.synthetic.scene import Scene
from gaitsub.synthetic.wardrobe import invent_bag

CYCLES = 2.6
VIEWS = {"R": 85, "L": 60}
# Grass hides the feet, and concrete shows a shadow.
SURFACES = {
    "G": Flaws(growth=0.003, ragged=0.003, holes=1, lost_feet=0.02),
    "C": Flaws(growth=0.003, ragged=0.003, holes=1, shadow=0.18),
}


class Conditions(NamedTuple):
    surface: str = "G"
    shoe: str = "A"
    camera: str = "R"
    briefcase: bool = False
    visit: int = 1


def usf_walk(seed: int, subject: int, conditions: Conditions) -> np.ndarray:
    """Boolean camera frames of a walk from right to left. The same arguments give the same frames."""
    own, shoe, surface, visit = np.random.default_rng([seed, subject]).spawn(4)
    person = invent_person(own)
    if conditions.visit != 1:
        person = on_another_walk(in_other_clothes(person, visit), visit)
    if conditions.shoe != "A":
        person = on_another_walk(in_other_clothes(person, shoe, SHOES), shoe, 0.5)
    if conditions.surface != "G":
        person = on_another_walk(person, surface)

    walk = np.random.default_rng([seed, subject, *repr(tuple(conditions)).encode()])
    scene = Scene(
        on_another_walk(person, walk),
        Camera(VIEWS[conditions.camera], distance=8, stature=100, size=(132, 320)),
        bag=invent_bag(walk, "hand-held") if conditions.briefcase else None,
        flaws=SURFACES[conditions.surface],
    )
    return scene.masks(scene.passing(CYCLES, walk.random()), walk)
