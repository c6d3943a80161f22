"""Why a frame of a clip is left out, beyond the reasons that masks have. Each gives its remedy too."""

from collections import Counter

from gaitsub.silhouettes import reasons

LEAST_PIXELS = 32  # of a walker's height

NOBODY = "nobody walks through the view; film someone who crosses it, with the camera fixed"
NOT_A_WALKER = "something moves, but not as a whole walker does; film one person against a plain, still scene"
IN_PLACE = (
    "something moves but stays in one place, as on a treadmill; "
    "film a walk across the view, or give a picture of the empty scene"
)
TOO_SMALL = f"the walker is under {LEAST_PIXELS} pixels tall once the picture is reduced; film from nearer"
HEAD_AT_EDGE = "the head touches the top of the picture"
GLIMPSED = "a shadow, or someone else who is never seen whole, was left out"
MISSHAPEN = "the mask does not fit the walker's usual shape"
POORER_PASS = "a shorter or poorer pass than the walker's others"
ENOUGH = "the walker has given enough samples"
SEVERAL = "several people walk in the clip; cut it so that it shows one of them"
UNREAD = "the frame could not be read"
OTHER_WALKER = reasons.SOMEONE_ELSE

REMEDIES = {
    MISSHAPEN: "film against a plain scene that differs from the clothes",
    reasons.CUT: "film from further away, with the head and feet in view",
    reasons.MERGED: "film people one at a time, or well apart",
    reasons.STANDING: "film someone who walks across the view",
    reasons.TURNING: "film a longer straight walk",
    reasons.NO_HALF_CYCLE: "film four steps or more, with the whole body in view",
    reasons.NO_CYCLE: "film four steps or more, with the whole body in view",
}
LEAST_TELLING = 8  # frames; a reason that is rarer says nothing of the clip


def why_no_walker(faults: Counter[str]) -> str:
    """The cause and remedy for a clip that gave no samples, from the number of frames with each fault."""
    telling = {fault: count for fault, count in faults.items() if fault not in reasons.NOBODY_THERE}
    cause = max(telling, key=telling.__getitem__, default=NOBODY)
    if telling.get(cause, 0) < min(LEAST_TELLING, faults.total()):
        return NOBODY
    return f"{cause}; {REMEDIES[cause]}" if cause in REMEDIES else cause
