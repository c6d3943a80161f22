"""Why a frame is left out or a walk is doubted. The wordings are fixed, so that they can be counted."""

from collections import Counter
from collections.abc import Iterable

BLANK = "blank frame"
SPECKS = "no walker, only specks"
SIDEWAYS = "wider than tall; turn or transpose the frames so that the walker is upright"
SOMEONE_ELSE = "not the walker who is followed"
CUT = "walker cut by the edge"
MERGED = "walker merged with someone or something"
STANDING = "standing still"
TURNING = "turning round"
OUT_OF_ORDER = "frames out of order; number them in the order of time"
NO_HALF_CYCLE = "too short or too still to hold a half cycle"
NO_CYCLE = "too short to hold a cycle"

LEGS_ALONE = "legs alone, or no head"
SHREDS = "masks in shreds"
STRETCHED = "stretched, or too wide for one walker"
SEVERAL_WALKERS = "several walkers, of whom one was followed"
COPY = "a copy of another subject's walk"

# Any other reason comes from reading.
STAGES = {
    **dict.fromkeys((BLANK, SPECKS, SIDEWAYS, SOMEONE_ELSE, CUT, MERGED, STANDING, TURNING), "walker"),
    **dict.fromkeys((OUT_OF_ORDER, NO_HALF_CYCLE, NO_CYCLE), "cycles"),
}
NOBODY_THERE = (BLANK, SPECKS, SOMEONE_ELSE)


def why_lost(faults: Iterable[str]) -> tuple[str, str]:
    """The reason and the stage that lost a walk, from the faults of its frames.

    An empty scene before and after the walk does no harm, so it counts only if there was nothing else.
    """
    counts = Counter(faults)
    telling = [fault for fault in counts if fault not in NOBODY_THERE]
    reason = max(telling or counts, key=counts.__getitem__, default=BLANK)
    return reason, STAGES.get(reason, "reading")
