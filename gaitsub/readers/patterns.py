"""Patterns such as '{subject}/{condition}/{view}', which describe the trees that no layout does."""

import re
from collections import defaultdict
from functools import partial

from gaitsub.errors import DataError, UsageError
from gaitsub.readers.labels import normalised
from gaitsub.readers.layouts import Layout, Match, labelled_protocol
from gaitsub.readers.names import IMAGE_ENDINGS, PICKLE_ENDINGS, VIDEO_ENDINGS

FIELD = re.compile(r"\{([^{}]*)\}")
SUBJECT_FIELD = re.compile(r"\{subject\}", re.IGNORECASE)
SUBJECT_CHOICES = ("subject:short", "subject:long")


def names_files(pattern: str) -> bool:
    return pattern.lower().endswith(IMAGE_ENDINGS + PICKLE_ENDINGS + VIDEO_ENDINGS)


def pattern_layout(pattern: str) -> Layout:
    """Each field becomes a label, and * stands for anything within one name."""
    text = normalised(pattern).replace("\\", "/").strip("/").removeprefix("./")
    stem = text.rpartition(".")[0] if names_files(text) else text
    fields = [field.lower() for field in FIELD.findall(stem)]
    for field in fields:
        if not (field.isidentifier() or field in SUBJECT_CHOICES):
            raise UsageError(
                f"the pattern '{pattern}' has the field {{{field}}}; use only letters, digits and _"
            )
    if not {"subject", *SUBJECT_CHOICES} & set(fields) or "path" in fields:
        raise UsageError(f"the pattern '{pattern}' needs {{subject}} and cannot have {{path}}")

    expression = _expression(stem, long_subject="subject:long" in fields)
    layout = Layout("pattern", pattern, labelled_protocol, expression, expression, loose=True, guess=True)
    if names_files(text):
        layout = layout._replace(folder=None)
    if "subject" in fields:
        longest = re.compile(_expression(stem, long_subject=True), re.IGNORECASE)
        layout = layout._replace(misplaced=partial(_refuse_ambiguity, pattern, longest))
    return layout


def _expression(stem: str, long_subject: bool) -> str:
    """Fields take as little as they can and * as much, unless the subject is to take all that it can."""
    star = "[^/]*?" if long_subject else "[^/]*"
    expression = ""
    seen = set()
    for place, piece in enumerate(FIELD.split(stem)):
        if place % 2 == 0:
            expression += star.join(map(re.escape, piece.split("*")))
            continue
        name = piece.lower().partition(":")[0]
        if name in seen:
            expression += f"(?P={name})"
        elif name == "subject" and long_subject:
            expression += "(?P<subject>[^/]+)"
        else:
            expression += f"(?P<{name}>[^/]+?)"
        seen.add(name)
    return expression


def _refuse_ambiguity(pattern: str, longest: re.Pattern[str], matches: list[Match]) -> dict[str, str]:
    """'{subject}_{walk}' could cut ann_lee_1 and ann_kim_1 so that both are ann."""
    doubtful = []
    owners = defaultdict(set)  # the subjects from whose names each piece was cut
    for match in matches:
        short = match.walk.labels["subject"]
        other_reading = longest.fullmatch(match.below)
        if match.filled and other_reading and other_reading["subject"] != short:
            doubtful.append((match.walk.path, short, other_reading["subject"]))
            owners[other_reading["subject"].replace(short, "", 1)].add(short)
    if not doubtful:
        return {}

    # A piece that several subjects share is no part of a name, as in ann_walk_1 or 001_nm_1.
    subjects = {match.walk.labels["subject"] for match in matches if match.filled}
    shared = [piece for piece, own in owners.items() if len(own) > 1]
    one_word_for_all = len(owners) == 1 and all(own == subjects for own in owners.values())
    if shared and (one_word_for_all or all(subject.isdecimal() for subject in subjects)):
        return {}
    path, short, long = doubtful[0]
    as_short, as_long = (SUBJECT_FIELD.sub(f"{{{choice}}}", pattern) for choice in SUBJECT_CHOICES)
    raise DataError(
        f"the pattern is ambiguous for {path}; give --pattern '{as_long}' if its subject is {long}, "
        f"or --pattern '{as_short}' if it is {short}"
    )
