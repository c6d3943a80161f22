"""The remarks under a result: where the data is not what the protocol expects, and what has no figure."""

from collections.abc import Sequence

import numpy as np

from gaitsub.evaluation.protocol import Protocol, Rules
from gaitsub.evaluation.rates import smallest_gallery
from gaitsub.evaluation.selectors import select_any
from gaitsub.evaluation.sets import Split
from gaitsub.evaluation.summary import ProbeSet
from gaitsub.evaluation.trials import Trials
from gaitsub.walks.table import Walks


def size_differences(
    protocol: Protocol, walks: Walks, split: Split, probes: dict[str, ProbeSet]
) -> list[str]:
    """A note, if the sets are not of the sizes that the protocol expects."""
    found = {name: each.total for name, each in probes.items()}
    labels = protocol.rules().labels(walks)
    found["gallery"] = len(set(walks.subjects[split.gallery.walks].tolist()))
    found["views"] = len(set(labels["view"][split.gallery.walks].tolist())) if "view" in labels else 1
    differences = [
        f"{name} {found[name]} (not {size})"
        for name, size in protocol.sizes.items()
        if name in found and found[name] != size
    ]
    return [f"sizes differ from the published ones: {', '.join(differences)}"] if differences else []


def rank_notes(trials: Trials, ranks: Sequence[int], rules: Rules) -> list[str]:
    """A note, if some ranks have no figure."""
    smallest = smallest_gallery(trials, trials.mated)
    certain = [f"rank-{rank}" for rank in ranks if rank >= smallest]
    if not certain:
        return []
    candidate = rules.ranking.removesuffix("s")
    size = f"one usable {candidate}" if smallest == 1 else f"{smallest} usable {candidate}s"
    return [f"{' and '.join(certain)} cannot miss in a gallery of {size}, so no figure is given"]


def walk_notes(protocol: Protocol, walks: Walks, split: Split, on_training: bool) -> list[str]:
    """Notes on the gallery walks that could not be used, and on the walks that no set takes."""
    notes = []
    failed = np.sum(split.gallery.counts == 0)
    if failed:
        notes.append(f"{failed} gallery walks could not be used; `gaitsub info` gives the reasons")
    placed = select_any(protocol.submission.probes if protocol.submission else None, walks.labels)
    for spans in (split.train, split.gallery, split.distractors, *split.probes.values()):
        placed[spans.walks] = True
    unused = np.count_nonzero(~placed)
    if unused and not on_training:
        notes.append(f"{unused} walks belong to none of the protocol's sets")
    return notes
