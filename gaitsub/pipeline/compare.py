"""Many methods on one preprocessing, resuming where an earlier call stopped."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from gaitsub.data.comparison import Comparison
from gaitsub.data.features import Features
from gaitsub.data.result import Result
from gaitsub.data.rows import PathName
from gaitsub.data.samples import Samples
from gaitsub.digests import sha256
from gaitsub.errors import DataError, UsageError
from gaitsub.evaluation.protocol import Protocol
from gaitsub.evaluation.published import published_figures
from gaitsub.methods.chain import Chain
from gaitsub.pipeline.config import Config, ConfigLike, Evaluation, Preprocessing, override
from gaitsub.pipeline.evaluate import check_options
from gaitsub.pipeline.experiment import (
    COMPARISON,
    METHOD_FILES,
    check_files,
    experiment_settings,
    prepared,
)
from gaitsub.pipeline.lineup import Entry, Methods, file_of, line_up, line_up_features, reference_label
from gaitsub.pipeline.preprocess import SourceLike
from gaitsub.pipeline.ready_made import ready_made
from gaitsub.pipeline.tasks import perform_tasks, task_of
from gaitsub.runtime.threads import threads
from gaitsub.store.atomic import publishing
from gaitsub.walks.table import printable

LONGEST_FOLDER_NAME = 80


def compare(
    source: SourceLike | Samples | Features,
    methods: Methods | None = None,
    *,
    reference: Any = None,
    timings: bool | None = None,
    output: PathName | None = None,
    config: ConfigLike = None,
    scheduler: str | None = None,
    jobs: int | None = None,
    **options: Any,
) -> Comparison:
    """Train and evaluate several methods on the same samples and protocol.

    Args:
        source: Anything that `preprocess` takes, or samples. Where nothing is to be trained it may be
            another program's features, which then come first in the table.
        methods: A list of anything that `train` takes and of other programs' features or scores, as
            `evaluate` takes them; or a mapping from labels to those. By default all methods run, and one
            that cannot use the samples or the options is skipped.
        reference: The method that the others are tested against, by its label or as it is given in
            `methods`. By default it is the one with the best mean rank-1.
        timings: False leaves the training times out.
        output: A folder for each method's artifacts. A later call reuses each result there whose samples,
            protocol, settings and code are unchanged.
        scheduler: The address of a Dask cluster, whose workers can reach `output`.
        options: `protocol`, `partition`, `seed`, and the keys of a config's `preprocess` and `evaluate`
            tables.
    """
    settings = experiment_settings(config, options)
    settings = override(settings, timings=timings)
    source_features = _source_features(source, settings)
    if source_features is None:
        entries = line_up(methods, settings)
    else:
        entries = line_up_features(source_features, methods, settings)
    reference = reference_label(reference, entries, settings)
    may_skip = methods is None and settings.methods is None and source_features is None
    evaluations, skipped = _evaluations(entries, settings.evaluate, may_skip)
    if reference in skipped:
        raise UsageError(skipped[reference])
    if scheduler and output is None:
        raise UsageError("a scheduler needs an output folder, through which its workers read the samples")
    folders = {label: None if output is None else method_folder(Path(output), label) for label in evaluations}
    inputs = tuple(filter(None, map(file_of, entries.values())))
    for folder in filter(None, folders.values()):
        check_files(folder, METHOD_FILES, inputs)

    preparation: AbstractContextManager[tuple[Samples | Features, Protocol, Path | None]]
    if source_features is None:
        # Preprocessing again is what proves that the inputs are unchanged.
        preparation = prepared(source, settings, output, [COMPARISON], scheduler)  # type: ignore[arg-type]
    else:
        preparation = _without_samples(source_features, settings, output)
    with threads(jobs), preparation as (samples, protocol, staging):
        tasks = {
            label: task_of(entries[label], samples, protocol, evaluation, folders[label])
            for label, evaluation in evaluations.items()
        }
        outcomes = perform_tasks(tasks, scheduler)

        results = {label: each for label, each in outcomes.items() if isinstance(each, Result)}
        failures = {label: each for label, each in outcomes.items() if isinstance(each, str)}
        if failures and not (may_skip and results and reference not in failures):
            label = reference if reference in failures else next(iter(failures))
            cause = failures[label]
            raise DataError(f"{cause} (method {label})" if results else cause)
        skipped |= {label: cause.removeprefix(f"{samples.name}: ") for label, cause in failures.items()}
        for result in results.values():
            if settings.evaluate.curve and not result.curve:
                result.notes.append("the features have no order, so there is no curve")

        comparison = Comparison.of(results, published_figures(protocol), skipped, reference)
        if not settings.timings:
            comparison = comparison.without_timings()
        if staging:
            comparison.save(staging / COMPARISON)
    return comparison


def _source_features(source: Any, settings: Config) -> Features | None:
    """The source, if it is features and not walks."""
    is_file = isinstance(source, str | PathLike) and Path(source).suffix.lower() == ".npz"
    return ready_made(source, settings) if is_file or isinstance(source, Features) else None


@contextmanager
def _without_samples(
    features: Features, settings: Config, output: PathName | None
) -> Iterator[tuple[Features, Protocol, Path | None]]:
    """As `prepared`, where features give the walks."""
    if settings.preprocess != Preprocessing():
        raise UsageError(f"{features.name}: holds features, so options of preprocessing cannot apply")
    protocol = features.require_protocol(settings.protocol, settings.partition)
    if output is None:
        yield features, protocol, None
        return
    check_files(Path(output), [COMPARISON])
    with publishing(Path(output), [COMPARISON]) as staging:
        yield features, protocol, staging


def method_folder(folder: Path, label: str) -> Path:
    """A label that is no plain name on every system gets a digest, to keep it apart from its look-alikes."""
    plain = re.sub(r"[^a-z0-9.-]+", "_", label.lower())[:LONGEST_FOLDER_NAME].strip(".")
    if plain == label and label:
        return folder / "methods" / label
    digest = sha256(printable(label).encode()).hexdigest()
    return folder / "methods" / f"{plain}-{digest[:6]}"


def _evaluations(
    entries: dict[str, Entry], options: Evaluation, may_skip: bool
) -> tuple[dict[str, Evaluation], dict[str, str]]:
    """The options for each method that can take them, and why each other method cannot."""
    kinds = {label: each if isinstance(each, Chain) else each.provenance for label, each in entries.items()}
    any_ranked = any(kind.ranked for kind in kinds.values())
    evaluations = {}
    skipped = {}
    for label, kind in kinds.items():
        own = replace(options, curve=False) if any_ranked and not kind.ranked else options
        try:
            check_options(own, label, kind.ranked, kind.matcher)
            evaluations[label] = own
        except UsageError as error:
            if not may_skip:
                raise
            skipped[label] = str(error)
    if not evaluations:
        raise UsageError(next(iter(skipped.values())))
    return evaluations, skipped
