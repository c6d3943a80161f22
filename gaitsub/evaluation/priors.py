"""What strangers score against a cohort, before a gallery's own people say more.

`scripts/measure_priors.py` prints `MEASURED`, from CASIA-B's subjects 001-074, KTH and USF.
"""

from typing import Literal

import msgspec
import numpy as np

from gaitsub.evaluation.strangers import Strangers

# The default method trained on enough people, with a real cohort or a synthetic one; and any other model.
ModelKind = Literal["real", "synthetic", "other"]
ENOUGH_TRAINING = 30  # people

REMOTENESS_WEIGHT = 0.2  # of its logarithm
MOST_REMOTENESS = 3.0  # masks that are stranger still mislead a model no more
FULL_RESEMBLANCE = 0.3  # a cosine that one in ten of the people from a model's own camera reaches

MEASURED_COHORT = 50  # people
# Of the centre, in deviations, and of the deviation's logarithm. The priors come from as few as 24 people.
SAMPLING_ERRORS = (0.12, 0.06)


# At some values of `novelty`. What a model has never seen makes all walks look alike to it.
MEASURED: dict[ModelKind, dict[float, Strangers]] = {
    "synthetic": {
        0.02: Strangers(4.921, 0.321, 0.973, 0.108, 0.821),
        0.06: Strangers(4.898, 0.375, 0.954, 0.135, 0.793),
        0.1: Strangers(4.941, 0.452, 0.906, 0.185, 0.76),
        0.16: Strangers(5.171, 0.741, 0.875, 0.207, 0.742),
        0.24: Strangers(5.762, 0.718, 0.93, 0.128, 0.731),
        0.35: Strangers(6.099, 0.448, 1.0, 0.081, 0.536),
    },
    "real": {
        0.02: Strangers(0.881, 0.438, 1.117, 0.097, 0.375),
        0.06: Strangers(0.963, 0.518, 1.144, 0.113, 0.536),
        0.1: Strangers(1.183, 0.703, 1.171, 0.118, 0.538),
        0.15: Strangers(1.711, 0.922, 1.213, 0.134, 0.439),
        0.22: Strangers(2.642, 1.207, 1.253, 0.178, 0.393),
        0.32: Strangers(3.575, 1.362, 1.345, 0.215, 0.559),
        0.45: Strangers(4.876, 1.597, 1.515, 0.198, 0.581),
        0.6: Strangers(5.786, 1.411, 1.55, 0.124, 0.052),
    },
    "other": {
        0.0: Strangers(1.637, 0.423, 1.539, 0.148, 0.318),
        0.05: Strangers(1.857, 0.488, 1.496, 0.183, 0.221),
        0.12: Strangers(2.241, 1.15, 1.485, 0.188, 0.385),
        0.22: Strangers(4.124, 2.474, 1.75, 0.452, 0.62),
    },
}


def novelty(remoteness: float, drift: float = 0, resemblance: float = FULL_RESEMBLANCE) -> float:
    """How unlike all that the model knows some enrolled walks are, from three measures of `Cohort`.

    Each of them alone varies nearly as much between people as between cameras.
    """
    of_masks = REMOTENESS_WEIGHT * float(np.log(np.clip(remoteness, 1, MOST_REMOTENESS)))
    return of_masks + drift + max(FULL_RESEMBLANCE - resemblance, 0)


def prior_for(kind: ModelKind, novelty: float) -> Strangers:
    measured = MEASURED[kind]
    each_field = zip(*map(msgspec.structs.astuple, measured.values()), strict=True)
    prior = Strangers(*(float(np.interp(novelty, list(measured), values)) for values in each_field))
    of_centre, of_deviation = SAMPLING_ERRORS
    return prior.widened(of_centre * prior.deviation, of_deviation)


def allowing_for_cohort(strangers: Strangers, people: int) -> Strangers:
    """A small cohort gives each probe's deviation only roughly, which lengthens the tail.

    No number of enrolled pairs changes that, so this comes after them.
    """
    excess_variance = 1 / (2 * (people - 1)) - 1 / (2 * (MEASURED_COHORT - 1))
    return strangers.widened(0, np.sqrt(max(excess_variance, 0)))
