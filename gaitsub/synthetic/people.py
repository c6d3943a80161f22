"""Invented people: a build, a way of walking and their usual clothes, each a table of traits.

The means are the usual proportions of adults. The deviations are set by eye, and are a little too wide.
"""

from typing import NamedTuple

import numpy as np

Traits = dict[str, float]

MOST_DEVIATIONS = 2.5
CURVE_POINTS = 10  # in a cycle, at which a joint's angle is given
JOINTS = ("hip", "knee", "ankle")
STYLE_DEGREES = (1.4, 2.8, 3)  # how far each joint's curve is from the normal one
UNSTEADY_STYLE = 0.25  # how much the curves differ between walks, as a share of that between people


class Trait(NamedTuple):
    """How one measure varies.

    Attributes:
        deviation: Between people who are alike in the four causes that follow.
        female: What a typical woman has over the mean, and a typical man under it.
        heavy, tall, baggy: What one deviation adds of weight, of stature and of the looseness of clothes.
        unsteady: The deviation between one person's walks.
    """

    mean: float
    deviation: float
    female: float = 0
    heavy: float = 0
    tall: float = 0
    baggy: float = 0
    unsteady: float = 0


# Depths, widths and girths are radii. The heights of joints are those of someone who stands straight.
BUILD = {
    "hip_height": Trait(0.5, 0.011, tall=0.007),
    "thigh_share": Trait(0.49, 0.015),
    "neck_length": Trait(0.052, 0.007, heavy=-0.003, tall=0.003),
    "head_height": Trait(0.066, 0.002, female=0.002, tall=-0.0025),
    "head_depth": Trait(0.053, 0.0015, female=0.001, heavy=0.001, tall=-0.002),
    "head_width": Trait(0.049, 0.0012, female=0.001, heavy=0.001, tall=-0.0017),
    "jaw": Trait(0.031, 0.005),
    "neck_girth": Trait(0.031, 0.0015, female=-0.002, heavy=0.002, tall=-0.001),
    "shoulder_width": Trait(0.092, 0.004, female=-0.003, heavy=0.004, tall=-0.002),
    "shoulder_slope": Trait(0.047, 0.007),
    "shoulders_forward": Trait(0, 0.010),
    "chest_depth": Trait(0.062, 0.002, heavy=0.006, tall=-0.002),
    "chest_width": Trait(0.090, 0.002, female=-0.004, heavy=0.006, tall=-0.002),
    "bust": Trait(0.003, 0.003, female=0.006, heavy=0.001),
    "hunch": Trait(0.008, 0.005),
    "waist_depth": Trait(0.057, 0.002, female=-0.002, heavy=0.009, tall=-0.002),
    "waist_width": Trait(0.081, 0.002, female=-0.004, heavy=0.009, tall=-0.002),
    "belly": Trait(0.008, 0.004, heavy=0.004),
    "pelvis_depth": Trait(0.061, 0.002, female=0.002, heavy=0.006, tall=-0.002),
    "pelvis_width": Trait(0.094, 0.002, female=0.004, heavy=0.006, tall=-0.002),
    "buttocks": Trait(0.007, 0.004, female=0.002),
    "thigh_girth": Trait(0.049, 0.002, female=0.001, heavy=0.004, tall=-0.001),
    "knee_girth": Trait(0.035, 0.001, heavy=0.002, tall=-0.001),
    "calf_girth": Trait(0.034, 0.001, heavy=0.0025, tall=-0.001),
    "foot_length": Trait(0.142, 0.012, female=-0.003),
    "arm_length": Trait(0.315, 0.011, female=-0.004),
    "arm_girth": Trait(0.027, 0.001, female=-0.002, heavy=0.0025),
    "hand_length": Trait(0.062, 0.012, baggy=-0.004, unsteady=0.004),
    "hair_volume": Trait(0.003, 0.004, female=0.001),
    "hair_forward": Trait(-0.003, 0.005),
    "hair_length": Trait(0, 0.035, female=0.035),
    "ponytail": Trait(-0.02, 0.018, female=0.02),
    "ponytail_height": Trait(0, 0.025),
}

# A gain multiplies the normal curve. An "uneven" trait is added on the right and taken from the left.
GAIT = {
    "cycle_seconds": Trait(1.08, 0.07, female=-0.02, unsteady=0.025),
    "stride_gain": Trait(1.09, 0.07, female=-0.02, tall=-0.025, unsteady=0.035),
    "stride_uneven": Trait(0, 0.03, unsteady=0.015),
    "thigh_forward": Trait(2.5, 1.6, unsteady=0.4),
    "knee_gain": Trait(0.98, 0.06, unsteady=0.02),
    "crouch": Trait(-1, 2.4, unsteady=0.6),
    "ankle_gain": Trait(1, 0.2, unsteady=0.05),
    "toes_up": Trait(0, 2, unsteady=0.6),
    "toes_out": Trait(8, 6, female=-2, unsteady=1),
    "step_width": Trait(0.025, 0.009, female=-0.004, heavy=0.003, unsteady=0.003),
    "bow_legs": Trait(0, 0.006, female=-0.003),
    "swing_out": Trait(0.010, 0.007, unsteady=0.002),
    "pelvis_turn": Trait(5, 2.2, female=0.8, unsteady=0.5),
    "pelvis_drop": Trait(3, 1.5, female=1, unsteady=0.3),
    "sway": Trait(0.012, 0.004, unsteady=0.002),
    "lean": Trait(-2.5, 2.4, unsteady=0.8),
    "stoop": Trait(6, 4.5, unsteady=1),
    "nodding": Trait(0.8, 0.5),
    "trunk_turn": Trait(5, 2.2, unsteady=0.6),
    "trunk_roll": Trait(1.3, 1.3, female=-0.5, unsteady=0.3),
    "trunk_tilt": Trait(0, 1.2, unsteady=0.4),
    "neck_forward": Trait(24, 8, female=-2, unsteady=3),
    "head_down": Trait(6, 7, unsteady=5),
    "head_tilt": Trait(0, 2.5, unsteady=1.5),
    "head_turn": Trait(0, 2, unsteady=8),
    "arm_swing": Trait(13, 5, unsteady=2.2),
    "arm_uneven": Trait(0, 0.22, unsteady=0.08),
    "arm_forward": Trait(-1.5, 3.2, unsteady=1),
    "arm_lag": Trait(0, 0.03, unsteady=0.01),
    "arm_out": Trait(11.5, 2, heavy=1, unsteady=0.6),
    "arm_across": Trait(12, 10, unsteady=3),
    "elbow_bend": Trait(22, 6, unsteady=2),
    "elbow_gain": Trait(0.75, 0.35, unsteady=0.1),
    "forearm_out": Trait(-9, 3, female=3, unsteady=1),
}

# Ease is how far a garment stands off the body.
CLOTHES = {
    "top_ease": Trait(0.010, 0.004, baggy=0.004),
    "top_drape": Trait(0.55, 0.35),  # 0 follows the waist, and 1 hangs straight from the chest
    "top_hem": Trait(0.48, 0.03, female=0.01, baggy=-0.012, unsteady=0.003),
    "hem_ease": Trait(0.003, 0.006, unsteady=0.001),
    "collar": Trait(-0.002, 0.008),
    "sleeve_ease": Trait(0.001, 0.003),
    "trouser_ease": Trait(0.008, 0.004, female=-0.001, baggy=0.003),
    "cuff_girth": Trait(0.036, 0.007, baggy=0.002),
    "trouser_length": Trait(0.012, 0.016, baggy=0.006),  # below the ankle
    "skirt_length": Trait(-0.5, 0.17, female=0.17),
    "shoe_girth": Trait(0.022, 0.004),
    "heel": Trait(0.002, 0.007, female=0.006),
}
SHOES = ("shoe_girth", "heel")
TRAITS = BUILD | GAIT | CLOTHES


class Person(NamedTuple):
    """Someone as they are on one walk.

    Attributes:
        traits: A value for every name in TRAITS.
        style: What they add to the normal curve of each joint, (joints, CURVE_POINTS).
        physique: How female, heavy and tall they are. These tie what shows in front to what shows aside.
    """

    traits: Traits
    style: np.ndarray
    physique: tuple[float, float, float]

    def __getattr__(self, trait: str) -> float:
        if trait not in TRAITS:
            raise AttributeError(trait)
        return self.traits[trait]

    def changed(self, **traits: float) -> "Person":
        return self._replace(traits=self.traits | traits)

    def plus(self, changes: Traits) -> "Person":
        return self.changed(**{name: self.traits[name] + change for name, change in changes.items()})


def invent_person(random: np.random.Generator) -> Person:
    female = random.choice([-1, 1]) + random.normal(0, 0.3)
    heavy = random.gamma(6, 6**-0.5) - 6**0.5  # mean 0 and deviation 1, with a long heavy tail
    physique = (female, heavy, random.normal())
    return Person(_draw(TRAITS, physique, random), _style(random), physique)


def in_other_clothes(person: Person, random: np.random.Generator, names: tuple[str, ...] = ()) -> Person:
    """With some traits of CLOTHES drawn again, or else all of them."""
    table = {name: CLOTHES[name] for name in names or CLOTHES}
    return person.changed(**_draw(table, person.physique, random))


def on_another_walk(person: Person, random: np.random.Generator, unsteadiness: float = 1) -> Person:
    """Nobody walks twice in quite the same way."""
    changes = (unsteadiness * random.standard_normal(len(TRAITS))).tolist()
    traits = {
        name: person.traits[name] + trait.unsteady * change
        for (name, trait), change in zip(TRAITS.items(), changes, strict=True)
    }
    style = person.style + UNSTEADY_STYLE * unsteadiness * _style(random)
    return person._replace(traits=traits, style=style)


def _draw(
    table: dict[str, Trait], physique: tuple[float, float, float], random: np.random.Generator
) -> Traits:
    female, heavy, tall = physique
    baggy = random.normal()
    owns = random.standard_normal(len(table)).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    traits = {}
    for (name, trait), own in zip(table.items(), owns, strict=True):
        shared = trait.female * female + trait.heavy * heavy + trait.tall * tall + trait.baggy * baggy
        traits[name] = float(trait.mean + shared + trait.deviation * own)
    return traits


def _style(random: np.random.Generator) -> np.ndarray:
    """Smooth closed curves."""
    noise = random.standard_normal((len(JOINTS), CURVE_POINTS))
    smooth = (noise + np.roll(noise, 1, axis=1) + np.roll(noise, -1, axis=1)) / np.sqrt(3)
    return np.array(STYLE_DEGREES)[:, None] * (smooth - smooth.mean(axis=1, keepdims=True))
