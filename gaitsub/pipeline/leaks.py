"""Find probes that the model or the gallery has already seen, which would flatter the rates."""

import numpy as np

from gaitsub.data.features import Features
from gaitsub.errors import DataError
from gaitsub.evaluation.protocol import SAME_WALK_SET, SHIPPED, Protocol
from gaitsub.evaluation.sets import Split
from gaitsub.walks.spans import Spans
from gaitsub.walks.table import Walks


def check_untrained(features: Features, split: Split, protocol: Protocol) -> None:
    """Refuse a model that learnt from one of the probes."""
    learnt_under = features.provenance.training_protocol
    held_back = (
        learnt_under and protocol.first_samples and protocol.first_samples == learnt_under.first_samples
    )
    for name, probes in split.probes.items():
        seen = probes.walks[features.trained[probes.walks]]
        if len(seen) and not (held_back and name == SAME_WALK_SET):
            raise DataError(
                f"the model was trained on {features.walks.paths[seen[0]]} or a copy of it, "
                f"which {protocol.name} uses as a probe; train again without it"
            )


def check_copies(walks: Walks, split: Split, protocol: Protocol) -> list[str]:
    """Refuse a probe that is a copy of a gallery walk. For a public data set's own copies, give a note."""
    notes = []
    for name, probes in split.probes.items():
        gallery = split.gallery_of(name).usable().walks
        others = np.setdiff1d(probes.walks, gallery)  # `first_samples` puts one walk in both
        known = others[walks.digests[others] != 0]  # another program's features have no digests
        copies = known[np.isin(walks.digests[known], walks.digests[gallery])]
        if not len(copies):
            continue
        original = gallery[walks.digests[gallery] == walks.digests[copies[0]]][0]
        example = f"the probe {walks.paths[copies[0]]} is a copy of the gallery walk {walks.paths[original]}"
        if protocol.name not in SHIPPED:
            raise DataError(f"{example}; remove one of them")
        notes.append(f"{example}, and probe set {name} has {len(copies)} such copies")
    return notes


def further_training(features: Features, split: Split) -> list[str]:
    """A note, if the model knows the probes' subjects better than the protocol allows."""
    if not features.trained.any():
        return []
    walks = features.walks
    allowed = np.isin(walks.digests, walks.digests[split.train.walks])
    tested = np.isin(walks.subjects, walks.subjects[Spans.joined(*split.probes.values()).walks])
    count = np.count_nonzero(features.trained & tested & ~allowed)
    if not count:
        return []
    return [f"the model learnt from {count} walks of the probes' subjects that are not in the training set"]
