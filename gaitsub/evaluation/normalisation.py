"""Make the scores of different walks comparable. Every score here is in about a stranger's deviations.

A bag, a coat or a turn lowers a walk's scores against everyone, so one threshold on them would turn away
walks whose best candidate stands far above the rest. The constants were chosen on CASIA-B's subjects 001-074.
"""

import numpy as np

from gaitsub.evaluation.normal import normal_density, normal_quantile

NEAREST_SHARE = 0.15
LEAST_NEAREST = 8
LEAST_DEVIATION = 1e-9
HIGHEST_COSINE = 0.999

# The most that a change of outline adds, and the gaps between two chests over which it comes in.
# One person's differ by 0.015 in one view and one outfit, and by 0.11 after a coat or a turn.
CHANGE_ALLOWANCE = 0.9
CHEST_GAPS = (0.03, 0.08)

# Where the cohort is synthetic, these stand for it: strangers' deviations on Fisher's scale,
# and the most that a turn multiplies a score by, with the turns in degrees over which it comes in.
PARTS_DEVIATION = 0.19
WHOLE_DEVIATION = 0.116
TURN_GAIN = 1.4
TURNS = (12, 38)
SIDE_VIEW = 90

USUAL_SHIFT = 0.4  # the deviation of strangers' mean score from one walk to another
STEADYING_RIVALS = round(USUAL_SHIFT**-2)  # the mean of so many owes as much to that as to chance


def fisher(cosines: np.ndarray) -> np.ndarray:
    """Cosines crowd towards 1, and this spreads them out."""
    return np.arctanh(np.clip(cosines, -HIGHEST_COSINE, HIGHEST_COSINE))


def against_cohort(similarities: np.ndarray, cohort: np.ndarray) -> np.ndarray:
    """Similarities (probes, people), in standard deviations above each probe's own (probes, members).

    The deviation is judged from the nearest members alone. A walk that resembles many people then needs
    a higher score, and the far members, who say nothing of false alarms, do not count.
    """
    mean = cohort.mean(axis=1, keepdims=True)
    members = cohort.shape[1]
    count = min(max(LEAST_NEAREST, round(NEAREST_SHARE * members)), members // 2)
    nearest_mean = np.sort(cohort, axis=1)[:, -count:].mean(axis=1, keepdims=True)
    share = count / members
    if_standard_normal = normal_density(normal_quantile(share)) / share
    deviation = (nearest_mean - mean) / if_standard_normal
    return (similarities - mean) / np.maximum(deviation, LEAST_DEVIATION)


def change_allowance(chest_gaps: np.ndarray) -> np.ndarray:
    """What to add to a score for the difference between the two walks' outlines.

    The strangers who come near a threshold are look-alikes, filmed and dressed as the enrolled person was.
    A change costs them as much as it costs that person, so across one a lower score is as rare.
    """
    return np.interp(chest_gaps, CHEST_GAPS, (0, CHANGE_ALLOWANCE))


def turn_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """In degrees, from views in degrees. Walks as far before the side view as behind it look much alike."""
    from_the_side = np.abs(first - SIDE_VIEW) - np.abs(second - SIDE_VIEW)
    return (np.abs(first - second) + np.abs(from_the_side)) / 2


def parts_or_whole(
    best_parts: np.ndarray, whole: np.ndarray, chest_gaps: np.ndarray, turns: np.ndarray
) -> np.ndarray:
    """The score where the cohort is synthetic, from two cosines. All four arrays are (probes, people).

    Any two real people are more alike than a real and a synthetic one, so a probe's scores against such a
    cohort say nothing of strangers. Instead, a bag or a coat is met by the parts that match best. A turn
    lowers all parts, and is met by raising the whole body's score.
    """
    by_parts = fisher(best_parts) / PARTS_DEVIATION + change_allowance(chest_gaps)
    by_whole = fisher(whole) / WHOLE_DEVIATION * np.interp(turns, TURNS, (1, TURN_GAIN))
    return np.maximum(by_parts, by_whole)


def against_rivals(scores: np.ndarray, level: float, deviation: float) -> np.ndarray:
    """Make up for how much less than usual a probe scores against the other enrolled people.

    They are a second cohort, filmed just as the candidate was. `level` and `deviation` are those of strangers
    who are filmed so too. A shortfall that chance could give counts in part, and a larger one nearly in
    full, as when the probe comes from another camera. The order of a probe's scores stays.
    """
    rivals = scores.shape[1] - 1
    if not rivals:
        return scores
    shortfall = level - (scores.sum(axis=1, keepdims=True) - scores) / rivals
    chance_variance = deviation**2 / rivals
    shift_variance = np.maximum((USUAL_SHIFT * deviation) ** 2, shortfall**2 - chance_variance)
    return scores + shortfall * shift_variance / (shift_variance + chance_variance)
