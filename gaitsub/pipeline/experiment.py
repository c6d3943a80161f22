"""Train, project and evaluate one method: `run`, and the unit that `compare` repeats."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from gaitsub.data.result import Result
from gaitsub.data.rows import PathName
from gaitsub.data.samples import Samples
from gaitsub.errors import choose, concerning
from gaitsub.evaluation.protocol import Protocol
from gaitsub.evaluation.sets import split_walks
from gaitsub.evaluation.splits import average_splits
from gaitsub.methods.chain import Chain
from gaitsub.pipeline.config import Config, ConfigLike, Evaluation, Preprocessing, configure, one_method
from gaitsub.pipeline.evaluate import check_options, needed_sets, score
from gaitsub.pipeline.leaks import check_copies
from gaitsub.pipeline.preprocess import SourceLike, samples_of
from gaitsub.pipeline.project import project_to_file
from gaitsub.pipeline.reuse import Reuse
from gaitsub.pipeline.train import timed_fit
from gaitsub.runtime.threads import threads
from gaitsub.store.artifact import check_artifact_output
from gaitsub.store.atomic import check_folder, publishing
from gaitsub.store.outputs import check_text_output
from gaitsub.walks.spans import Spans

log = logging.getLogger(__name__)

SAMPLES = "samples.h5"
MODEL = "model.h5"
FEATURES = "features.h5"
RESULTS = "results.json"
COMPARISON = "comparison.json"
METHOD_FILES = (MODEL, FEATURES, RESULTS)
OPTIONS = ("protocol", "partition", "seed", *Preprocessing.__struct_fields__, *Evaluation.__struct_fields__)


class Experiment(NamedTuple):
    """All that a result depends on."""

    method: Chain
    samples: Samples
    protocol: Protocol
    options: Evaluation

    def perform(self, folder: Path | None, key: str | None = None) -> Result:
        """`folder` gets the METHOD_FILES. Of several splits, it keeps the first one's model and features."""
        first, *others = self.protocol.repeats()
        with self.samples.opened():
            results = [self._one_split(self.samples, first, folder)]
            for each in others:
                results.append(self._one_split(_without_idle_walks(self.samples, each), each, None))
        result = over_splits(results, key)
        if folder:
            result.save(folder / RESULTS)
        return result

    def _one_split(self, samples: Samples, protocol: Protocol, folder: Path | None) -> Result:
        with concerning(samples.name):
            reuse = Reuse(samples.walks, protocol)
        model, seconds = timed_fit(self.method, samples, protocol, reuse, kept=folder is not None)
        if folder:
            model.save(folder / MODEL)
        features = project_to_file(model, samples, folder / FEATURES if folder else None, reuse)
        del model, reuse  # they may be large, and matching does not need them
        result = score(features, protocol, self.options).result
        result.record.train_seconds = seconds
        return result


def _without_idle_walks(samples: Samples, protocol: Protocol) -> Samples:
    """A walk that is in none of the protocol's sets keeps its place in the table, but not its samples."""
    split = split_walks(protocol, samples.walks)
    placed = Spans.joined(split.train, split.gallery, split.distractors, *split.probes.values()).walks
    spans = samples.walks.spans()
    return samples.pick(spans._replace(counts=np.where(np.isin(spans.walks, placed), spans.counts, 0)))


def over_splits(results: Sequence[Result], key: str | None) -> Result:
    """The mean of each split's result, with its record."""
    times = [each.record.train_seconds for each in results if each.record.train_seconds is not None]
    record = replace(
        results[0].record,
        tally=np.mean([each.record.tally for each in results], axis=0).tolist(),
        train_seconds=fmean(times) if times else None,
        key=key,
    )
    return replace(average_splits(results), record=record)


def run(
    source: SourceLike | Samples,
    method: Any = None,
    *,
    output: PathName | None = None,
    config: ConfigLike = None,
    jobs: int | None = None,
    **options: Any,
) -> Result:
    """Preprocess, train, project and evaluate in one.

    Args:
        source: Anything that `preprocess` takes, or samples.
        method: Anything that `train` takes.
        output: A folder for the samples, model, features and results. Nothing in it changes until every
            step has succeeded.
        options: `protocol`, `partition`, `seed`, and the keys of a config's `preprocess` and
            `evaluate` tables.
    """
    settings = experiment_settings(config, options)
    chain = one_method(settings, method, options.get("seed"))
    if settings.methods or settings.sweep:
        log.warning("running %s alone; the config's methods and sweeps are for `compare`", chain.name)
    check_options(settings.evaluate, chain.name, chain.ranked, chain.matcher)
    with threads(jobs), prepared(source, settings, output, METHOD_FILES) as (samples, protocol, staging):
        return Experiment(chain, samples, protocol, settings.evaluate).perform(staging)


def experiment_settings(config: ConfigLike, options: dict[str, Any]) -> Config:
    """A seed among the options also overrides those in the config's tables for single methods."""
    for name in options:
        choose(dict.fromkeys(OPTIONS), name, "option")
    settings = configure(config, **options)
    if options.get("seed") is None:
        return settings
    tables = {
        label: {name: value for name, value in table.items() if name != "seed"}
        for label, table in settings.train.items()
    }
    return replace(settings, train=tables)


@contextmanager
def prepared(
    source: SourceLike | Samples,
    settings: Config,
    output: PathName | None,
    names: Sequence[str],
    scheduler: str | None = None,
) -> Iterator[tuple[Samples, Protocol, Path | None]]:
    """The samples, their protocol, and a place to write the files `names`, if there is an `output`.

    When the block ends, those files and the samples move into `output` together.
    """
    if output is None:
        samples = samples_of(source, settings, None, scheduler)
        yield samples, _fitting_protocol(samples, settings), None
        return

    folder = Path(output)
    inputs = _files_of(source)
    check_folder(folder)
    is_whole = not isinstance(source, Samples) or source.artifact is not None
    in_place = is_whole and any(_same_file(each, folder / SAMPLES) for each in inputs)
    written = list(names) if in_place else [SAMPLES, *names]
    check_files(folder, written, inputs)
    with publishing(folder, written) as staging:
        samples = samples_of(source, settings, None if in_place else staging / SAMPLES, scheduler)
        yield samples, _fitting_protocol(samples, settings), staging


def _files_of(source: SourceLike | Samples) -> tuple[Path, ...]:
    if isinstance(source, Samples):
        return (source.file,) if source.file else ()
    return (Path(source),) if isinstance(source, str | PathLike) else ()


def _same_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


def _fitting_protocol(samples: Samples, settings: Config) -> Protocol:
    """A misfit should not wait for the end of the training."""
    protocol = samples.require_protocol(settings.protocol, settings.partition)
    if protocol.random and settings.seed not in (None, protocol.random.seed):
        log.warning("the seed is for the methods; the splits come from random.seed in the protocol")
    with concerning(samples.name):
        needed = list(dict.fromkeys(["training", *needed_sets(settings.evaluate)]))
        split = split_walks(protocol, samples.walks, needed)
        if not settings.evaluate.on_training:
            check_copies(samples.walks, split, protocol)
    return protocol


def check_files(folder: Path, names: Sequence[str], inputs: tuple[Path, ...] = ()) -> None:
    """Refuse a folder in which one of these names holds anything but an earlier file of its kind."""
    check_folder(folder)
    for name in names:
        path = folder / name
        if name == RESULTS:
            check_text_output(path, "results", inputs)
        elif name == COMPARISON:
            check_text_output(path, "comparison", inputs)
        else:
            check_artifact_output(path, path.stem, inputs)


def check_run_folder(folder: Path) -> None:
    check_files(folder, [SAMPLES, *METHOD_FILES])
