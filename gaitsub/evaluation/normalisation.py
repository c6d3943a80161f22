"""Make the scores of different walks comparable.

A bag, a coat or a turn lowers a walk's scores against everyone, so one threshold on them would turn away
walks whose best candidate stands far above the rest.
"""

from typing import Self

import msgspec
import numpy as np

from gaitsub.evaluation.strangers import Strangers

# Walks that are filmed alike score above the cohort for that reason alone, by the `level`. A walk's own
# level is taken to differ from the gallery's with a standard deviation of this share of it.
LEVEL_SHARE = 0.5
LEAST_DEVIATION = 1e-9

# Strangers who score high have much the candidate's outline. Where the sketches differ by the second of
# these gaps, their highest cosines are lower than at the first by the allowance.
OUTLINE_GAPS = (0.05, 0.1)
OUTLINE_ALLOWANCE = 0.14


class Normalisation(msgspec.Struct, frozen=True):
    """How a gallery turns similarities into scores. The people keep their order.

    Attributes:
        scaled: Whether scores are in the cohort's standard deviations. Those of synthetic people say
            little about real ones, so against them a score is only a difference of cosines.
        allowance: The most that a walk gains because its outline differs from its best candidate's.
        level: The mean score of strangers who are filmed as the enrolled were.
        drift: The standard deviation of that mean between walks, in those of the scores.
    """

    scaled: bool
    allowance: float = 0.0
    level: float = 0.0
    drift: float = 0.0

    @classmethod
    def for_synthetic(cls, foreignness: float) -> Self:
        """Outlines tell a bag, a coat or a turn only in masks as clean as the cohort's."""
        return cls(scaled=False, allowance=OUTLINE_ALLOWANCE * (1 - foreignness))

    def at_level(self, level: float, strangers: Strangers) -> Self:
        unallowed = 1 - self.allowance / OUTLINE_ALLOWANCE  # so that no drop is made up for twice
        drift = unallowed * LEVEL_SHARE * abs(level) / strangers.deviation
        return msgspec.structs.replace(self, level=level, drift=drift)

    def against_cohort(self, similarities: np.ndarray, cohort: np.ndarray) -> np.ndarray:
        """Similarities (probes, people), above each probe's mean with the cohort (probes, members)."""
        above = similarities - cohort.mean(axis=1, keepdims=True)
        if not self.scaled:
            return above
        return above / np.maximum(cohort.std(axis=1, keepdims=True, ddof=1), LEAST_DEVIATION)

    def allowances(self, gaps: np.ndarray) -> np.ndarray:
        return np.interp(gaps, OUTLINE_GAPS, (0, self.allowance))

    def against_rivals(self, scores: np.ndarray) -> np.ndarray:
        """Make up for how much less a probe scores against the other enrolled people than is usual."""
        rivals = scores.shape[1] - 1
        if not rivals:
            return scores
        rivals_mean = (scores.sum(axis=1, keepdims=True) - scores) / rivals
        trust = self.drift**2 / (self.drift**2 + 1 / rivals)
        return scores - trust * (rivals_mean - self.level)
