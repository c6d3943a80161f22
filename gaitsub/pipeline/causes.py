"""What may have kept an enrolled person from being named."""

import numpy as np

from gaitsub.data.samples import Samples
from gaitsub.walks.sketch import LEGS, TRUNK, sketch_distances

LEAST_HALF_CYCLES = 2
# On CASIA-B, a person's legs differ by 0.1 between 090 and 054, and two people's by 0.07 in one view.
# A bag or a coat changes the trunk by 0.12, and two people's differ by 0.09.
OTHER_LEGS = 0.085
OTHER_TRUNK = 0.07

TIED = "two enrolled people match equally well"
POOR_MASKS = "poor masks ({})"
TOO_SHORT = "too short (less than one whole gait cycle)"
ANOTHER_VIEW = "another view than in the enrolled walks"
ANOTHER_OUTLINE = "another outline than in the enrolled walks, as from a coat or a bag"


def likely_causes(
    samples: Samples, number: int, doubt: str | None, sketch: np.ndarray, enrolled: np.ndarray
) -> list[str]:
    """For one walk of the samples, given its doubt, its sketch and those of the best candidate."""
    causes = []
    if doubt:
        causes.append(POOR_MASKS.format(doubt))
    is_half_cycle = samples.provenance.preprocessing.kind == "half-cycle"
    if is_half_cycle and samples.walks.counts[number] < LEAST_HALF_CYCLES:
        causes.append(TOO_SHORT)
    if doubt:  # such masks say nothing of the view or the clothes
        return causes

    def differs(part: slice, limit: float) -> bool:
        # A walk that format 1 enrolled has NaN for a sketch, and so differs from nothing.
        return bool(sketch_distances(sketch[None, part], enrolled[:, part]).min() > limit)

    if differs(LEGS, OTHER_LEGS):
        causes.append(ANOTHER_VIEW)
    elif differs(TRUNK, OTHER_TRUNK):
        causes.append(ANOTHER_OUTLINE)
    return causes
