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

# Walks count as filmed like the cohort's up to the first novelty, and as wholly foreign from the second.
SHAPE_NOVELTIES = (1.15, 1.6)
GRAIN_NOVELTIES = (1.4, 2.4)


class Priors(NamedTuple):
    """For enrolled walks that were filmed and segmented like the cohort's, and for others.

    What a model has never seen makes all walks look alike to it, so strangers then score far higher.
    """

    familiar: Strangers
    foreign: Strangers


MEASURED: dict[ModelKind, Priors] = {
    "synthetic": Priors(
        familiar=Strangers(0.951, 0.119, 0.22, 0.078, 0.467),
        foreign=Strangers(1.098, 0.164, 0.222, 0.112, 0.583),
    ),
    "default": Priors(
        familiar=Strangers(0.168, 0.055, 1.257, 0.038, 0.39),
        foreign=Strangers(3.223, 1.932, 1.343, 0.224, -0.382),
    ),
    "other": Priors(
        familiar=Strangers(1.336, 1.109, 1.471, 0.251, 0.364),
        foreign=Strangers(3.789, 2.515, 1.703, 0.342, 0.684),
    ),
}


def prior_for(kind: ModelKind, foreignness: float, cohort_people: int) -> Strangers:
    """`foreignness` runs from 0 to 1."""
    familiar, foreign = map(msgspec.structs.astuple, MEASURED[kind])
    between = [np.interp(foreignness, (0, 1), ends) for ends in zip(familiar, foreign, strict=True)]
    centre, centre_error, deviation, deviation_error, correlation = map(float, between)
    covariance = correlation * centre_error * deviation_error
    # A small cohort gives each probe's mean and deviation only roughly.
    centre_error = float(np.hypot(centre_error, deviation / np.sqrt(cohort_people)))
    deviation_error = float(np.hypot(deviation_error, (2 * cohort_people) ** -0.5))
    correlation = covariance / (centre_error * deviation_error)
    return Strangers(centre, centre_error, deviation, deviation_error, correlation)
