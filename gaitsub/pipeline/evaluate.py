"""From features to rates."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from gaitsub.algebra.stacks import LazyStack
from gaitsub.data.features import Features
from gaitsub.data.result import Result
from gaitsub.data.rows import PathName
from gaitsub.errors import DataError, UsageError, concerning
from gaitsub.evaluation.compared import Record
from gaitsub.evaluation.distances import GIVEN
from gaitsub.evaluation.matching import Matcher
from gaitsub.evaluation.notes import rank_notes, size_differences, walk_notes
from gaitsub.evaluation.protocol import Protocol, Rules
from gaitsub.evaluation.ranking import TIE
from gaitsub.evaluation.rates import (
    add_retrieval,
    open_set_rates,
    smallest_gallery,
    subject_tally,
    subset_rates,
    summarise,
)
from gaitsub.evaluation.running import run_trials
from gaitsub.evaluation.selectors import select
from gaitsub.evaluation.sets import Split, split_walks
from gaitsub.evaluation.statistics import interval
from gaitsub.evaluation.submission import best_matches
from gaitsub.evaluation.summary import CurvePoint, ProbeSet, Retrieval, StatedRules, Subset
from gaitsub.evaluation.trials import Trials
from gaitsub.pipeline.config import Config, ConfigLike, Evaluation, configure
from gaitsub.pipeline.inputs import FeaturesLike, as_features
from gaitsub.pipeline.leaks import check_copies, check_untrained, further_training
from gaitsub.report.matches import matches_csv, submission_csv
from gaitsub.report.result import caveats
from gaitsub.runtime.threads import threads
from gaitsub.store.outputs import check_text_output, write_output
from gaitsub.walks.table import Walks

log = logging.getLogger(__name__)

CURVE_POINTS = 12
USUAL_TOP = 10


@dataclass
class Scored:
    """A result, with the trials behind it."""

    result: Result
    trials: Trials
    split: Split


def evaluate(
    projected: FeaturesLike,
    /,
    *,
    protocol: PathName | None = None,
    partition: PathName | None = None,
    ranks: Sequence[int] | None = None,
    features: int | None = None,
    matcher: str | None = None,
    distance: str | None = None,
    curve: bool | None = None,
    adapt: bool | None = None,
    on_training: bool | None = None,
    scores: PathName | None = None,
    top: int | None = None,
    submission: PathName | None = None,
    config: ConfigLike = None,
    jobs: int | None = None,
) -> Result:
    """Match the probes against the gallery. A keyword that is left out is taken from `config`.

    Args:
        projected: What `project` gave, or its file. Or another program's features or scores: an .npz
            file, a mapping with the same arrays, or what `Features.of` gave.
        protocol: A name or a TOML file. By default, the one that the features record.
        partition: OpenGait's JSON file of training and test subjects.
        ranks: Those to report, by default the protocol's.
        features: Keep only this many features of each group.
        matcher: A matching rule in place of the model's.
        distance: A distance in place of the model's.
        curve: Also give the rates against the number of features.
        adapt: Remove each set's own mean, which uses the unlabelled probes.
        on_training: Classify the training set itself.
        scores: A CSV file for each probe's `top` matches, 10 by default.
        submission: A CSV file for the best matches of the probes whose subjects are hidden, as in GREW.
    """
    settings = configure(
        config,
        protocol=protocol,
        partition=partition,
        ranks=ranks,
        features=features,
        matcher=matcher,
        distance=distance,
        curve=curve,
        adapt=adapt,
        on_training=on_training,
    )
    if top is not None and scores is None:
        raise UsageError("--top is the number of matches in --scores; give both, or neither")
    if top is not None and top < 1:
        raise UsageError("--top must be at least 1")
    if scores is not None:
        check_text_output(Path(scores), "scores")
    if submission is not None:
        check_text_output(Path(submission), "submission")
    projected = as_features(projected)
    _check_earlier_steps(projected, settings)
    chosen = protocol_of(projected, settings.protocol, settings.partition)
    if submission is not None:
        _check_submission(chosen, settings.evaluate)
    kept_matches = 1 if scores is None else top or USUAL_TOP
    with threads(jobs):
        scored = score(projected, chosen, settings.evaluate, kept_matches)
        if submission is not None:
            write_output(Path(submission), "submission", _submission(projected, chosen, scored.result))
    if scores is not None:
        write_output(
            Path(scores), "scores", matches_csv(scored.trials, projected.walks, caveats(scored.result))
        )
    return scored.result


def _check_earlier_steps(features: Features, settings: Config) -> None:
    """A config describes a whole experiment, and these features may come from another."""
    made = features.provenance
    if made.preprocessing:
        settings.preprocess.check_made(features.name, made.preprocessing)
    for name, asked in settings.table(made.method).items():
        if made.parameters.get(name, asked) != asked:  # an option of `train` may have overridden it
            log.warning(
                "%s: was trained with %s = %s, not %s", features.name, name, made.parameters[name], asked
            )


def protocol_of(features: Features, name: str | None, partition: str | None) -> Protocol:
    """A random protocol that is named again means the split that the model learnt from."""
    protocol = features.require_protocol(name, partition)
    recorded = features.provenance.protocol
    if not (protocol.random and recorded and recorded.random and recorded.name == protocol.name):
        return protocol
    random = msgspec.structs.replace(protocol.random, split=recorded.random.split)
    return msgspec.structs.replace(protocol, random=random)


def _check_submission(protocol: Protocol, options: Evaluation) -> None:
    if not protocol.submission:
        raise UsageError(f"the protocol {protocol.name} has no hidden probes, so --submission cannot apply")
    if options.adapt or options.on_training:
        raise UsageError("--submission judges each hidden probe alone; leave out --adapt and --on-training")


def _submission(features: Features, protocol: Protocol, result: Result) -> str:
    """The hidden probes are matched as the result's were."""
    assert protocol.submission is not None
    rows, weights = _first_features(features, int(result.features))
    with concerning(features.name), features.opened():
        entries = best_matches(rows, features.walks, protocol, result.matcher, weights)
    failed = sum(not entry.subjects for entry in entries)
    if failed:
        log.warning("%d hidden probes could not be used, so their rows name nobody", failed)
    return submission_csv(entries, protocol.submission)


def _first_features(features: Features, count: int) -> tuple[LazyStack, np.ndarray | None]:
    """The first features of each group, and what the distance needs beside them."""
    groups, _ = features.provenance.shape
    rows = LazyStack((len(features), groups, count), lambda part: features.rows[part][..., :count])
    return rows, features.matrix if features.weights is None else features.weights[:, :count]


def check_options(options: Evaluation, method: str, ranked: bool, own: Matcher) -> Matcher:
    """Refuse what cannot be applied to this method, and return the matcher to use."""
    if not ranked and (options.features or options.curve):
        option = "--features" if options.features else "--curve"
        raise UsageError(f"the features of {method} have no order, so {option} cannot choose among them")
    if options.adapt and options.on_training:
        raise UsageError("--on-training has no probe sets for --adapt to adapt to; give one of them")
    if own.distance == GIVEN and (options.matcher or options.distance or options.adapt):
        raise UsageError(f"{method} is a matrix of scores, so --matcher, --distance and --adapt cannot apply")
    if options.distance == GIVEN:
        raise UsageError(f"the distance '{GIVEN}' is that of a matrix of scores, and {method} has features")
    return replace(own, rule=options.matcher or own.rule, distance=options.distance or own.distance)


def needed_sets(options: Evaluation) -> list[str]:
    return ["training"] if options.on_training else ["gallery", "probe"]


def score(features: Features, protocol: Protocol, options: Evaluation, top: int = 1) -> Scored:
    """The work of `evaluate`, on settled arguments."""
    provenance = features.provenance
    walks = features.walks
    matcher = check_options(options, provenance.method, provenance.ranked, provenance.matcher)
    groups, available = provenance.shape
    kept = min(options.features or available, available)
    ranks = sorted(set(options.ranks or protocol.ranks))
    across = protocol.views == "across"
    rules = protocol.rules()
    # Other evaluators allow nothing for rounding, and their figures are to be met exactly.
    tie = 0 if provenance.outside or rules.ranking == "walks" else TIE

    def trials_with(count: int, rules: Rules = rules) -> Trials:
        rows, weights = _first_features(features, count)
        with features.opened():
            return run_trials(rows, walks, split, rules, matcher, weights, options.adapt, top, tie)

    with concerning(features.name):
        split = _split(features, protocol, options)
        copies = [] if options.on_training else check_copies(walks, split, protocol)
        trials = trials_with(kept)
        rates = summarise(trials, ranks, across)
        retrieval = _retrieval(rules, rates.probes, trials, partial(trials_with, kept))
        can_miss = smallest_gallery(trials, trials.mated) > 1
        subsets = _subsets(protocol, walks, trials) if can_miss else {}

    tally = subject_tally(trials, walks.subjects[trials.probes.walks], across)
    differences = [] if options.on_training else size_differences(protocol, walks, split, rates.probes)
    differences += further_training(features, split)
    notes = [*split.notes, *differences, *rank_notes(trials, ranks, rules)]
    notes += copies + walk_notes(protocol, walks, split, options.on_training)
    if provenance.synthetic_training and not provenance.synthetic:
        notes.append("the model learnt from synthetic people alone")
    if options.features and options.features > available:
        notes.append(f"the model has only {available} features, so all were used")
    result = Result(
        protocol=protocol.name,
        method=provenance.method,
        features=kept,
        groups=groups,
        **rates._asdict(),
        open_set=open_set_rates(trials),
        interval=interval(tally) if can_miss else None,
        subsets=subsets,
        matcher=matcher,
        split=protocol.random.split if protocol.random else None,
        synthetic=provenance.synthetic,
        adapted=options.adapt,
        on_training=options.on_training,
        same_walk=bool(protocol.first_samples),
        complete=not (differences or split.notes or options.on_training),
        notes=notes,
        record=Record(msgspec.to_builtins(options) | {"ranks": ranks}, provenance.parameters, tally.tolist()),
        retrieval=retrieval,
        rules=StatedRules(
            **msgspec.structs.asdict(rules),
            own_galleries=bool(split.galleries),
            distractors=len(split.distractors.walks),
            partition=protocol.partition.name if protocol.partition else None,
        ),
    )
    if options.curve:
        result.curve = _curve(result, kept, trials_with, across)
    return Scored(result, trials, split)


def _retrieval(
    rules: Rules, probes: dict[str, ProbeSet], trials: Trials, trials_under: Callable[[Rules], Trials]
) -> Retrieval | None:
    """Retrieval is from the whole gallery, so where the rates are by view it needs trials of its own."""
    if not rules.retrieval:
        return None
    apart = rules.views != "pooled"
    pooled = trials_under(msgspec.structs.replace(rules, views="pooled")) if apart else trials
    return add_retrieval(probes, pooled, apart)


def _split(features: Features, protocol: Protocol, options: Evaluation) -> Split:
    if protocol.first_samples and features.provenance.whole_walks:
        raise DataError(
            f"{features.provenance.method} takes whole walks, which the first_samples of {protocol.name} "
            "would divide; give another --protocol"
        )
    split = split_walks(protocol, features.walks, needed_sets(options))
    if options.on_training:
        return Split(split.train, split.train, {"training": split.train}, split.notes)

    check_untrained(features, split, protocol)
    return split


def _curve(whole: Result, kept: int, trials_with: Callable[[int], Trials], across: bool) -> list[CurvePoint]:
    counts = np.unique(np.geomspace(1, kept, CURVE_POINTS).round().astype(int)).tolist()
    points = []
    for count in counts[:-1]:
        rates = summarise(trials_with(count), whole.ranks, across)
        points.append(CurvePoint(count, rates.mean, rates.sample_mean))
    return [*points, CurvePoint(kept, whole.mean, whole.sample_mean)]


def _subsets(protocol: Protocol, walks: Walks, trials: Trials) -> dict[str, Subset]:
    """Rank-1 of the subjects whose probes chose the defaults, and of the others."""
    if not protocol.development:
        return {}
    development = select(protocol.development, walks.labels)[trials.probes.walks]
    subjects = walks.subjects[trials.probes.walks]
    subsets = {}
    for name, chosen in (("development", development), ("held_out", ~development)):
        tally = subject_tally(trials, subjects, protocol.views == "across", chosen)
        if tally.size:
            subsets[name] = subset_rates(tally, trials.set_names())
    return subsets
