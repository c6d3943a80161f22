"""What segmentation does to a mask."""

from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes.runs import Runs
from gaitsub.synthetic.raster import Stretches
from gaitsub.synthetic.skeleton import Skeleton
from gaitsub.synthetic.solids import Part, Solids, between, yaw

RAGGED_ROWS = 3  # over which an edge strays the same way


class Flaws(NamedTuple):
    """The default is a perfect mask. Lengths are in statures.

    Attributes:
        growth: What is added all round the outline. It may be negative.
        uneven: The deviation of what is added to one side of one part, since each has its own contrast.
        ragged: The deviation of an edge.
        closing: The widest gap that is filled, as between the legs.
        holes: How many patches anywhere on the body have the background's colour.
        faded_top: How many more lie on the trunk, as under a shirt of that colour.
        lost_hair, lost_feet: How much is missing at the top and at the bottom.
        shadow: The length of the shadow on the ground.
        contact_shadow: The radius of the shadow under each foot.
    """

    growth: float = 0
    uneven: float = 0
    ragged: float = 0
    closing: float = 0
    holes: int = 0
    faded_top: int = 0
    lost_hair: float = 0
    lost_feet: float = 0
    shadow: float = 0
    contact_shadow: float = 0


def invent_flaws(random: np.random.Generator) -> Flaws:
    """Most masks are fair, and a few are very poor."""

    def sometimes(share: float, low: float, high: float) -> float:
        return random.uniform(low, high) * (random.random() < share)

    return Flaws(
        growth=float(np.clip(random.normal(0.003, 0.0025), -0.006, 0.014)),
        uneven=sometimes(0.7, 0, 0.005),
        ragged=random.uniform(0, 0.004),
        closing=sometimes(0.8, 0, 0.04),
        holes=int(sometimes(0.3, 1, 4)),
        faded_top=int(sometimes(0.08, 2, 8)),
        lost_hair=sometimes(0.1, 0, 0.04),
        lost_feet=sometimes(0.2, 0, 0.04),
        shadow=sometimes(0.1, 0.1, 0.4),
        contact_shadow=sometimes(0.6, 0.005, 0.05),
    )


def add_flaws(solids: Solids, flaws: Flaws, joints: Skeleton, random: np.random.Generator) -> None:
    """Those flaws that are solids themselves: holes and shadows."""
    frames = len(joints.pelvis)
    ground = np.array([1, 0, 1])

    def flicker(deviation: float) -> np.ndarray:
        return np.exp(random.normal(0, deviation, (frames, 1, 1))) * np.eye(3)

    def hole(centre: np.ndarray, largest: float) -> None:
        place = centre + random.normal(0, 0.025, 3) + random.normal(0, 0.006, (frames, 3))
        radii = random.uniform(0.25, 1, 3) * largest
        solids.hull(Part.HOLE, solids.blob(place, tuple(radii), flicker(0.3)))

    anchors = [
        joints.head,
        joints.neck,
        joints.waist,
        joints.pelvis,
        *joints.wrists,
        *joints.knees,
        *joints.ankles,
    ]
    for _ in range(flaws.holes):
        hole(anchors[random.integers(len(anchors))], 0.04)
    for _ in range(flaws.faded_top):
        hole(between(joints.pelvis, joints.neck, random.uniform(0.1, 0.9)), 0.075)

    if flaws.lost_hair:
        above = joints.head + np.array([random.normal(0, 0.03), 0.14 - flaws.lost_hair, 0])
        solids.hull(Part.HOLE, solids.blob(above, 0.07, flicker(0.08)))
    for heel, toe in zip(joints.heels, joints.toes, strict=True):
        under = (heel + toe) / 2 * ground
        if flaws.lost_feet:
            solids.hull(Part.HOLE, solids.blob(under, (0.12, flaws.lost_feet, 0.06), flicker(0.15)))
        elif flaws.contact_shadow:
            radii = (0.04 + flaws.contact_shadow, 0.006, flaws.contact_shadow)
            solids.hull(Part.SHADOW, solids.blob(under, radii, flicker(0.2)))
    if flaws.shadow:
        away = yaw(random.uniform(0, 360))
        tip = solids.blob(
            joints.pelvis * ground + flaws.shadow * away[:, 0], (0.07, 0.008, 0.07), flicker(0.3)
        )
        feet = [solids.blob(ankle * ground, (0.04, 0.008, 0.04)) for ankle in joints.ankles]
        solids.hull(Part.SHADOW, tip, *feet)


def grow_unevenly(
    stretches: Stretches, parts: np.ndarray, pixels: float, random: np.random.Generator
) -> Stretches:
    """Move each side of each part for the whole walk. `parts` (solids,) says what each solid is."""
    left, right = random.normal(0, pixels, (2, len(Part)))[:, parts[stretches.solid]]
    return stretches._replace(left=stretches.left + left, right=stretches.right + right)


def roughen(stretches: Stretches, pixels: float, random: np.random.Generator) -> Stretches:
    """Move the left and the right edges by noise whose deviation is `pixels`."""
    shape = (2, stretches.frame.max(initial=0) + 1, stretches.row.max(initial=0) + RAGGED_ROWS)
    noise = random.standard_normal(shape, np.float32)
    summed = sum(np.roll(noise, -shift, axis=2) for shift in range(RAGGED_ROWS))
    smooth = np.reshape(summed * (pixels / RAGGED_ROWS**0.5), (2, -1))
    left, right = smooth.take(stretches.frame * shape[2] + stretches.row, axis=1)
    return stretches._replace(left=stretches.left + left, right=stretches.right + right)


def close_gaps(runs: Runs, pixels: float) -> Runs:
    """Join the neighbours in a row that are no more than `pixels` apart."""
    same_row = (np.diff(runs.frame) == 0) & (np.diff(runs.row) == 0)
    apart = ~same_row | (runs.start[1:] - runs.stop[:-1] > pixels)
    if apart.all():
        return runs
    return runs.at(np.r_[True, apart])._replace(stop=runs.stop[np.r_[apart, True]])
