"""What strangers score against a cohort, before a gallery's own people say more.

`scripts/measure_priors.py` prints `MEASURED`, from CASIA-B's subjects 001-074 alone.
"""

from typing import Literal, NamedTuple

import msgspec
import numpy as np

from gaitsub.evaluation.strangers import Strangers

# The default method trained on enough real people, the same with a synthetic cohort, and any other model.
ModelKind = Literal["default", "synthetic", "other"]
ENOUGH_TRAINING = 30  # people

MEASURED_COHORT = 50  # people
# Of the centre, in deviations, and of the deviation's logarithm. The priors come from as few as 24 people.
SAMPLING_ERRORS = (0.12, 0.06)


class Novelty(NamedTuple):
    """How unlike the cohort's the enrolled masks are, in shape and in grain. The cohort's own give 1."""

    shape: float
    grain: float


class Priors(NamedTuple):
    """For enrolled walks that were filmed and segmented like the cohort's, and for others.

    What a model has never seen makes all walks look alike to it, so strangers then score far higher.

    Attributes:
        shapes, grains: The median novelty of clean masks and of spoilt ones. Between the two, walks pass
            from familiar to foreign.
    """

    familiar: Strangers
    foreign: Strangers
    shapes: tuple[float, float]
    grains: tuple[float, float]


MEASURED: dict[ModelKind, Priors] = {
    "synthetic": Priors(
        familiar=Strangers(0.886, 0.082, 0.22, 0.061, 0.531),
        foreign=Strangers(1.005, 0.134, 0.223, 0.089, 0.475),
        shapes=(0.88, 1.19),
        grains=(1.13, 1.27),
    ),
    "default": Priors(
        familiar=Strangers(0.123, 0.047, 1.038, 0.03, -0.209),
        foreign=Strangers(2.76, 1.6, 1.316, 0.234, -0.256),
        shapes=(0.92, 1.57),
        grains=(0.83, 1.38),
    ),
    "other": Priors(
        familiar=Strangers(0.853, 0.492, 1.533, 0.202, 0.436),
        foreign=Strangers(3.559, 3.9, 1.74, 0.449, 0.632),
        shapes=(1.14, 1.83),
        grains=(0.85, 1.8),
    ),
}


def foreignness(novelty: Novelty, shapes: tuple[float, float], grains: tuple[float, float]) -> float:
    """From 0 to 1."""
    return float(max(np.interp(novelty.shape, shapes, (0, 1)), np.interp(novelty.grain, grains, (0, 1))))


def prior_for(kind: ModelKind, novelty: Novelty) -> Strangers:
    measured = MEASURED[kind]
    weight = foreignness(novelty, measured.shapes, measured.grains)
    familiar = msgspec.structs.astuple(measured.familiar)
    foreign = msgspec.structs.astuple(measured.foreign)
    between = (float(np.interp(weight, (0, 1), ends)) for ends in zip(familiar, foreign, strict=True))
    prior = Strangers(*between)
    of_centre, of_deviation = SAMPLING_ERRORS
    return prior.widened(of_centre * prior.deviation, of_deviation)


def allowing_for_cohort(strangers: Strangers, people: int) -> Strangers:
    """A small cohort gives each probe's deviation only roughly, which lengthens the tail.

    No number of enrolled pairs changes that, so this comes after them.
    """
    excess_variance = 1 / (2 * (people - 1)) - 1 / (2 * (MEASURED_COHORT - 1))
    return strangers.widened(0, np.sqrt(max(excess_variance, 0)))
