"""Coats and bags. Each is drawn at random within wide ranges."""

from typing import Literal, NamedTuple

import numpy as np

from gaitsub.synthetic.body import add_top
from gaitsub.synthetic.people import Person, Traits
from gaitsub.synthetic.skeleton import LEFT, RIGHT, Arms, Skeleton
from gaitsub.synthetic.solids import Part, Solids, pitch, yaw

BagKind = Literal["backpack", "satchel", "hand-held"]
BAG_SHARES: dict[BagKind, float] = {"backpack": 0.3, "satchel": 0.45, "hand-held": 0.25}

# The range of the hem's height in jackets, coats to the thigh and coats to the knee, and the share of each.
HEMS = ((0.44, 0.52), (0.36, 0.44), (0.24, 0.36))
HEM_SHARES = (0.5, 0.35, 0.15)
# A coat has a cut of its own, which hides the build. Without one, a model learns to see through coats that
# are only a thicker outline. These are the deviations of what it adds to each trait.
CUT = {
    "chest_depth": 0.006,
    "chest_width": 0.008,
    "waist_depth": 0.008,
    "waist_width": 0.008,
    "hunch": 0.01,
    "bust": 0.007,
    "belly": 0.012,
    "buttocks": 0.016,
}
# The same, for how it changes the line of the shoulders and the carriage of the arms and head.
CARRIAGE = {
    "shoulder_slope": 0.009,
    "shoulder_width": 0.006,
    "shoulders_forward": 0.012,
    "arm_length": 0.01,
    "hand_length": 0.016,
    "arm_out": 2,
    "arm_swing": 2.5,
    "elbow_bend": 5,
    "neck_forward": 4,
    "head_down": 3,
}
HOODED_SHARE = 0.35
HELD_SHARE = 0.5  # of satchels and backpacks, which a hand steadies


class Coat(NamedTuple):
    """An outer garment.

    Attributes:
        traits: The traits of clothing that it replaces.
        cut, carriage: What it adds to the traits in CUT and CARRIAGE.
        hood: The radius of a hood that hangs behind, or 0.
    """

    traits: Traits
    cut: Traits
    carriage: Traits
    hood: float


class Bag(NamedTuple):
    """A rounded box.

    Attributes:
        size: Half its length, height and thickness.
        side: LEFT or RIGHT.
        shift: From its usual place, forward and up.
        arms: What carrying it does to the arms.
    """

    kind: BagKind
    size: tuple[float, float, float]
    side: int
    shift: tuple[float, float]
    arms: Arms


def invent_coat(random: np.random.Generator) -> Coat:
    traits = {
        "top_ease": random.uniform(0.008, 0.036),
        "top_drape": random.uniform(0.6, 1),
        "top_hem": random.uniform(*HEMS[random.choice(len(HEMS), p=HEM_SHARES)]),
        "hem_ease": random.uniform(-0.006, 0.014),
        "collar": random.uniform(0, 0.032),
        "sleeve_ease": random.uniform(-0.004, 0.01),
    }
    hood = random.uniform(0.025, 0.05) if random.random() < HOODED_SHARE else 0
    cut = {name: random.normal(0, deviation) for name, deviation in CUT.items()}
    carriage = {name: random.normal(0, deviation) for name, deviation in CARRIAGE.items()}
    return Coat(traits, cut, carriage, hood)


def invent_bag(random: np.random.Generator, kind: BagKind | None = None) -> Bag:
    kind = kind or list(BAG_SHARES)[random.choice(len(BAG_SHARES), p=list(BAG_SHARES.values()))]
    side = int(random.choice([LEFT, RIGHT]))
    size = (random.uniform(0.06, 0.115), random.uniform(0.055, 0.1), random.uniform(0.02, 0.045))
    shift = (random.uniform(-0.09, 0.06), random.uniform(-0.06, 0.12))
    arms = Arms.holding(side, random.uniform(0, 110)) if random.random() < HELD_SHARE else Arms()
    if kind == "backpack":
        size = (random.uniform(0.06, 0.09), random.uniform(0.08, 0.135), random.uniform(0.03, 0.06))
        shift = (0, random.uniform(-0.07, 0.02))
    elif kind == "hand-held":
        shift = (0, -random.uniform(0, 0.05))
        arms = Arms.holding(side, -10)
    return Bag(kind, size, side, shift, arms)


def add_coat(solids: Solids, coat: Coat, person: Person, joints: Skeleton) -> None:
    add_top(solids, person.changed(**coat.traits).plus(coat.cut), joints, Part.COAT)
    if coat.hood:
        centre = joints.neck + joints.chest_turn @ (-0.05, -0.01, 0)
        solids.hull(Part.COAT, solids.blob(centre, (coat.hood, 1.2 * coat.hood, 0.065), joints.chest_turn))


def add_bag(solids: Solids, bag: Bag, person: Person, joints: Skeleton) -> None:
    length, height, thickness = bag.size
    forward, up = bag.shift
    limb = int(bag.side == RIGHT)
    if bag.kind == "backpack":
        turn = joints.chest_turn @ pitch(-6) @ yaw(90)
        behind = person.chest_depth + thickness
        centre = joints.neck + joints.chest_turn @ (-behind, up - height - 0.03, 0)
    elif bag.kind == "satchel":
        around = forward / 0.09  # a bag that slips forward or back follows the hips round
        turn = joints.pelvis_turn @ yaw(bag.side * 40 * around)
        beside = (person.pelvis_width + thickness) * (1 - 0.35 * around**2)
        centre = joints.pelvis + joints.pelvis_turn @ (forward, up, bag.side * beside)
    else:
        turn = pitch(60 * (joints.fingers[limb, :, 0] - joints.shoulders[limb, :, 0]))
        centre = joints.fingers[limb] + turn @ (0, up - height, bag.side * 0.01)

    rounding = 0.03
    corners = [
        solids.blob(
            centre + turn @ (along * (length - rounding), down * (height - rounding), 0),
            (rounding, rounding, thickness),
            turn,
        )
        for down in (1, -1)
        for along in (1, -1)
    ]
    solids.hull(Part.BAG, *corners)
    hanger = joints.fingers[limb] if bag.kind == "hand-held" else joints.shoulders[limb]
    strap = solids.blob(centre + height * turn[..., 1], 0.008)
    solids.hull(Part.BAG, solids.blob(hanger, 0.008), strap)
