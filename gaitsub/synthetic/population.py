"""Half cycles of invented people in every view and condition, as `preprocess` would make them."""

from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes.align import align
from gaitsub.silhouettes.cycles import cycle_signal, half_cycle_cuts
from gaitsub.silhouettes.templates import half_cycles
from gaitsub.synthetic.camera import Camera
from gaitsub.synthetic.flaws import invent_flaws
from gaitsub.synthetic.people import Person, in_other_clothes, invent_person, on_another_walk
from gaitsub.synthetic.scene import Moments, Scene
from gaitsub.synthetic.wardrobe import invent_bag, invent_coat
from gaitsub.walks.sampled import SampledWalk

CONDITIONS = {"plain": 0.52, "coat": 0.27, "bag": 0.18, "other-clothes": 0.03}
RIGHTWARD_SHARE = 0.25
HIGH_CAMERA_SHARE = 0.15
VIEW_MARGIN = 6  # past the front and the back, where a walk is not mirrored
PERIODS = (18, 27)  # frames
STATURES = (48, 130)  # pixels


class LabelledWalk(NamedTuple):
    """`view` is from 0 to 180, as it looks once the walk is turned to the left."""

    view: float
    condition: str
    sampled: SampledWalk


def walks_of_person(walks: int, shape: tuple[int, int, int], seed: tuple[int, ...]) -> list[LabelledWalk]:
    """One person's walks, in views spread evenly. Each has two half cycles of `shape`."""
    random = np.random.default_rng(seed)
    person = invent_person(random)
    places = (np.arange(walks) + random.random(walks)) / walks
    made = []
    for view in places * (180 + 2 * VIEW_MARGIN) - VIEW_MARGIN:
        condition = str(random.choice(list(CONDITIONS), p=list(CONDITIONS.values())))
        rightward = random.random() < RIGHTWARD_SHARE
        scene = invent_scene(person, -view if rightward else view, condition, random)
        samples = one_cycle(scene, shape, random)
        sampled = SampledWalk.of_samples(samples[:, :, ::-1] if rightward else samples)
        made.append(LabelledWalk(float(np.clip(view, 0, 180)), condition, sampled))
    return made


def invent_scene(person: Person, view: float, condition: str, random: np.random.Generator) -> Scene:
    if condition == "other-clothes":
        person = in_other_clothes(person, random)
    return Scene(
        on_another_walk(person, random),
        invent_camera(view, random),
        invent_coat(random) if condition == "coat" else None,
        invent_bag(random) if condition == "bag" else None,
        invent_flaws(random),
    )


def invent_camera(view: float, random: np.random.Generator) -> Camera:
    """Most cameras stand on a tripod, and some look down from a wall."""
    distance = np.exp(random.uniform(np.log(2.2), np.log(8)))
    height = random.uniform(0.4, 1.2)
    if random.random() < HIGH_CAMERA_SHARE:
        height += distance * random.uniform(0, 0.35)
    stature = random.uniform(*STATURES)
    size = (int(3 * stature), int(4 * stature))
    return Camera(view, distance, height, stature, size, random.normal(0, 2.5))


def one_cycle(scene: Scene, shape: tuple[int, int, int], random: np.random.Generator) -> np.ndarray:
    """Two half cycles (2, height, width, frames), from somewhere along the path.

    One cycle is drawn on the spot and repeated, since finding the cuts needs a longer walk.
    """
    height, width, frames = shape
    period = int(random.integers(*PERIODS))
    place = random.uniform(-0.2, 0.2) * scene.camera.distance
    moments = Moments(random.random() + np.arange(period) / period, np.full(period, place))
    runs = scene.runs(moments, random)
    frame_widths = np.full(period, scene.camera.size[1])
    aligned = align(runs, runs.boxes(runs.frame, period), frame_widths, (height, width)).frames

    cuts = half_cycle_cuts(np.tile(cycle_signal(aligned), 3), period)
    cuts = cuts[cuts >= period][:3] - period  # those of the middle cycle, which are clear of both ends
    return half_cycles(np.tile(aligned, (2, 1, 1)), cuts, frames)
