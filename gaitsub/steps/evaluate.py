"""From features to rates."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gaitsub.algebra.stacks import LazyStack
from gaitsub.errors import DataError, UsageError, concerning
from gaitsub.evaluation.matching import Matcher
from gaitsub.evaluation.protocol import Protocol, Split, select, split_walks
from gaitsub.evaluation.rates import subject_tally, subset_summary, summarise
from gaitsub.evaluation.statistics import interval
from gaitsub.evaluation.trials import Trials, run_trials
from gaitsub.methods import METHODS
from gaitsub.pipeline.config import Evaluation
from gaitsub.steps.stored_artifact import Reader
from gaitsub.steps.stored_walks import read_walks
from gaitsub.steps.train import choose_protocol, required_protocol
from gaitsub.walks.table import Walks

CURVE_POINTS = 12


@dataclass
class Evaluated:
    result: dict[str, Any]  # what `--json` prints
    trials: Trials
    walks: Walks
    split: Split
    tally: np.ndarray  # rank-1 by subject, for paired tests


def evaluate(path: Path, protocol_name: str | None, options: Evaluation, top: int = 1) -> Evaluated:
    reader = Reader(path, "features")
    about, walks = reader.about, read_walks(reader)
    groups, available = about["shape"]
    ranked = METHODS[about["method"]].ranked
    if options.features and not ranked:
        raise UsageError(
            f"the features of {about['method']} have no order, so --features cannot choose among them"
        )
    kept = min(options.features or available, available)
    own = Matcher(**about["matcher"])
    matcher = replace(own, rule=options.matcher or own.rule, distance=options.distance or own.distance)
    weights = reader.get("weights") if "weights" in reader else None

    protocol = _protocol(protocol_name, reader)
    with concerning(path):
        split, across = (
            split_walks(protocol, walks, ["training"] if options.on_training else ["gallery", "probe"]),
            protocol.views == "across",
        )
        if options.on_training:
            split.gallery, split.probes = split.train, {"training": split.train}
        else:
            _refuse_trained_probes(reader, walks, split, protocol)

        def trials_with(count: int) -> Trials:
            features = LazyStack(
                (about["samples"], groups, count), lambda rows: reader.rows("features", rows)[..., :count]
            )
            cut = None if weights is None else weights[:, :count]
            return run_trials(features, walks, split, protocol.views, matcher, cut, options.adapt, top)

        trials = trials_with(kept)

    tally = subject_tally(trials, walks.subjects[trials.probes.walks], across)
    result = {"protocol": protocol.name, "method": about["method"], "features": kept, "groups": groups}
    result |= summarise(trials, options.ranks, across)
    differences = _size_differences(protocol, walks, split, result["probes"])
    result |= {
        "interval": interval(tally),
        "subsets": _subsets(protocol, walks, trials),
        "matcher": vars(matcher),
        "split": protocol.random and protocol.random.split,
        "synthetic": about["synthetic"],
        "adapted": options.adapt,
        "on_training": options.on_training,
        "same_walk": bool(protocol.first_samples),
        "complete": not (differences or split.notes or options.on_training),
        "notes": split.notes + _notes(walks, split, differences, options, available),
    }
    if options.curve and ranked:
        counts = np.unique(np.geomspace(1, kept, CURVE_POINTS).round().astype(int)).tolist()
        points = [summarise(trials if n == kept else trials_with(n), options.ranks, across) for n in counts]
        result["curve"] = [
            {"features": count, "mean": point["mean"], "sample_mean": point["sample_mean"]}
            for count, point in zip(counts, points, strict=True)
        ]
    return Evaluated(result, trials, walks, split, tally)


def _protocol(name: str | None, reader: Reader) -> Protocol:
    protocol, recorded = required_protocol(name, reader), choose_protocol(None, reader.about)
    if protocol.random and recorded and recorded.random and recorded.name == protocol.name:
        return msgspec.structs.replace(
            protocol, random=recorded.random
        )  # the split that the model learnt from
    return protocol


def _refuse_trained_probes(reader: Reader, walks: Walks, split: Split, protocol: Protocol) -> None:
    trained, learnt_under = reader.get("walks/trained") > 0, reader.about["training_protocol"] or {}
    held_back = protocol.first_samples and protocol.first_samples == learnt_under.get("first_samples")
    for name, probes in split.probes.items():
        seen = probes.walks[trained[probes.walks]]
        if len(seen) and not (held_back and name == "same-walk"):
            raise DataError(
                f"the model was trained on {walks.paths[seen[0]]} or a copy of it, "
                f"which {protocol.name} uses as a probe; train again without it"
            )


def _subsets(protocol: Protocol, walks: Walks, trials: Trials) -> dict[str, Any]:
    """Rank-1 of the subjects whose probes chose the defaults, and of the others."""
    if not protocol.development:
        return {}
    development, names = (
        select(protocol.development, walks.labels)[trials.probes.walks],
        list(dict.fromkeys(trials.sets.tolist())),
    )
    tallies = {
        name: subject_tally(trials, walks.subjects[trials.probes.walks], protocol.views == "across", chosen)
        for name, chosen in (("development", development), ("held_out", ~development))
    }
    return {name: subset_summary(tally, names) for name, tally in tallies.items() if tally.size}


def _size_differences(protocol: Protocol, walks: Walks, split: Split, probes: dict[str, Any]) -> list[str]:
    found = {name: each["total"] for name, each in probes.items()}
    found["gallery"] = len(set(walks.subjects[split.gallery.walks]))
    found["views"] = len(set(walks.labels.get("view", walks.paths)[split.gallery.walks]))
    return [
        f"{name} {found[name]} (not {size})"
        for name, size in protocol.sizes.items()
        if found.get(name, size) != size
    ]


def _notes(
    walks: Walks, split: Split, differences: list[str], options: Evaluation, available: int
) -> list[str]:
    notes = [f"sizes differ from the published ones: {', '.join(differences)}"] if differences else []
    if (options.features or 0) > available:
        notes.append(f"the model has only {available} features, so all were used")
    if failed := np.sum(split.gallery.counts == 0):
        notes.append(f"{failed} gallery walks could not be used; `gaitsub info` gives the reasons")
    placed = np.concatenate([spans.walks for spans in (split.train, split.gallery, *split.probes.values())])
    if unused := len(walks.counts) - len(np.unique(placed)):
        notes.append(f"{unused} walks belong to none of the protocol's sets")
    return notes
