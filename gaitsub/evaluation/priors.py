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

# Walks count as filmed like the cohort's up to the first novelty, and as wholly foreign from the second.
SHAPE_NOVELTIES = (1.1, 1.6)
GRAIN_NOVELTIES = (1.4, 2.4)


class Priors(NamedTuple):
    """For enrolled walks that were filmed and segmented like the cohort's, and for others.

    What a model has never seen makes all walks look alike to it, so strangers then score far higher.
    """

    familiar: Strangers
    foreign: Strangers


MEASURED: dict[ModelKind, Priors] = {
    "synthetic": Priors(
        familiar=Strangers(0.926, 0.099, 0.222, 0.078, 0.492),
        foreign=Strangers(1.063, 0.139, 0.224, 0.095, 0.558),
    ),
    "default": Priors(
        familiar=Strangers(0.384, 0.959, 1.057, 0.096, 0.784),
        foreign=Strangers(2.788, 1.683, 1.32, 0.243, -0.285),
    ),
    "other": Priors(
        familiar=Strangers(0.9, 0.546, 1.528, 0.195, 0.383),
        foreign=Strangers(3.641, 3.874, 1.773, 0.441, 0.629),
    ),
}


def prior_for(kind: ModelKind, foreignness: float) -> Strangers:
    """`foreignness` runs from 0 to 1."""
    familiar, foreign = map(msgspec.structs.astuple, MEASURED[kind])
    between = (float(np.interp(foreignness, (0, 1), ends)) for ends in zip(familiar, foreign, strict=True))
    prior = Strangers(*between)
    of_centre, of_deviation = SAMPLING_ERRORS
    return prior.widened(of_centre * prior.deviation, of_deviation)


def allowing_for_cohort(strangers: Strangers, people: int) -> Strangers:
    """A small cohort gives each probe's deviation only roughly, which lengthens the tail.

    No number of enrolled pairs changes that, so this comes after them.
    """
    excess_variance = 1 / (2 * (people - 1)) - 1 / (2 * (MEASURED_COHORT - 1))
    return strangers.widened(0, np.sqrt(max(excess_variance, 0)))
