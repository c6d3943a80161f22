"""The best matches of probes whose subjects are hidden, for a benchmark's organisers to score."""

from math import prod
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from gaitsub.algebra.stacks import Stack, blocks
from gaitsub.errors import DataError
from gaitsub.evaluation.candidates import NO_USABLE_GALLERY, Candidates, probe_blocks, samples_in_part
from gaitsub.evaluation.matching import Matcher
from gaitsub.evaluation.protocol import Protocol, Submission
from gaitsub.evaluation.ranking import highest
from gaitsub.evaluation.sets import Split, split_walks
from gaitsub.walks.spans import Spans
from gaitsub.walks.table import Walks

HIDDEN = "hidden"


class Entry(NamedTuple):
    """A probe and the subjects of its best matches. One that could not be used has none."""

    probe: str
    subjects: list[str]


def _hidden_split(protocol: Protocol, submission: Submission, walks: Walks) -> Split:
    """Distractors have no name to submit, so they stay out of this gallery."""
    hidden = replace(protocol, gallery=submission.gallery, probes={HIDDEN: submission.probes}, galleries={})
    return split_walks(hidden, walks, ["gallery", "probe"])


def best_matches(
    features: Stack, walks: Walks, protocol: Protocol, matcher: Matcher, weights: np.ndarray | None
) -> list[Entry]:
    """Where the protocol ranks walks, a subject may be named more than once."""
    submission = protocol.submission
    assert submission is not None
    if submission.label not in walks.labels:
        raise DataError(f"the submission names each probe by its {submission.label}, and the walks have none")
    split = _hidden_split(protocol, submission, walks)
    known = split.gallery.usable()
    if not len(known.walks):
        raise DataError(NO_USABLE_GALLERY)

    def read(spans: Spans) -> np.ndarray:
        return features[spans.rows()]

    part_samples = samples_in_part([known], prod(features.shape[1:]), matcher)
    by_walk = protocol.ranking == "walks"
    gallery = Candidates(read, known, walks.subjects[known.walks], matcher, weights, by_walk, part_samples)
    names = gallery.subjects.repeat(gallery.columns_each)
    count = min(submission.matches, len(gallery))

    probes = split.probes[HIDDEN]
    usable = probes.usable()
    found: dict[int, list[str]] = {}
    for places in probe_blocks(usable.counts, len(gallery)) if len(usable.walks) else []:
        block = usable.where(places)
        distances, _ = gallery.distances(read(block), block.counts)
        for part in blocks(distances):
            best = names[highest(-distances[part], count)]
            found.update(zip(block.walks[part].tolist(), best.tolist(), strict=True))
    probe_names = walks.labels[submission.label]
    return [Entry(str(probe_names[walk]), found.get(walk, [])) for walk in probes.walks.tolist()]
