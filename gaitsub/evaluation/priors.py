"""What strangers score against a cohort, before a gallery's own people say more.

`scripts/measure_priors.py` prints `MEASURED`, from CASIA-B's subjects 001-074 alone.
"""

from typing import Literal

import msgspec
import numpy as np

from gaitsub.evaluation.strangers import Strangers

# The default method trained on enough people, with a real cohort or a synthetic one; and any other model.
ModelKind = Literal["real", "synthetic", "other"]
ENOUGH_TRAINING = 30  # people

REMOTENESS_WEIGHT = 0.1  # of its logarithm, beside the drift
MOST_REMOTENESS = 2.0  # masks that are stranger still mislead a model no more

MEASURED_COHORT = 50  # people
# Of the centre, in deviations, and of the deviation's logarithm. The priors come from as few as 24 people.
SAMPLING_ERRORS = (0.12, 0.06)


# At some values of `novelty`. What a model has never seen makes all walks look alike to it.
MEASURED: dict[ModelKind, dict[float, Strangers]] = {
    "synthetic": {
        0.01: Strangers(5.249, 0.198, 0.937, 0.109, 0.655),
        0.04: Strangers(5.322, 0.224, 0.939, 0.102, 0.516),
        0.08: Strangers(5.62, 0.419, 0.945, 0.089, 0.36),
        0.14: Strangers(6.059, 0.427, 0.941, 0.089, 0.241),
        0.2: Strangers(6.274, 0.34, 0.917, 0.093, 0.367),
    },
    "real": {
        -0.03: Strangers(1.034, 0.476, 1.143, 0.111, 0.615),
        0.01: Strangers(1.106, 0.559, 1.163, 0.117, 0.607),
        0.05: Strangers(1.449, 0.806, 1.21, 0.132, 0.666),
        0.1: Strangers(2.466, 1.273, 1.313, 0.16, 0.76),
        0.2: Strangers(4.075, 1.103, 1.523, 0.164, 0.657),
        0.3: Strangers(4.795, 1.008, 1.574, 0.171, 0.613),
    },
    "other": {
        0.0: Strangers(1.659, 0.466, 1.548, 0.151, 0.285),
        0.035: Strangers(1.888, 0.698, 1.576, 0.172, 0.418),
        0.07: Strangers(2.657, 2.623, 1.753, 0.262, 0.719),
    },
}


def novelty(remoteness: float, drift: float) -> float:
    """How far enrolled walks are from what the model knows, by their masks and by their features."""
    return drift + REMOTENESS_WEIGHT * float(np.log(np.clip(remoteness, 1, MOST_REMOTENESS)))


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
