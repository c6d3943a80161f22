"""From a source of walks to samples."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TypeVar

from gaitsub.data.provenance import SamplesProvenance, Sampling
from gaitsub.data.rows import PathName
from gaitsub.data.samples import Samples
from gaitsub.data.samples_file import SamplesWriter
from gaitsub.errors import DataError, UsageError, concerning
from gaitsub.evaluation.protocol import protocol_in_force
from gaitsub.evaluation.sets import split_walks
from gaitsub.pipeline.config import Config, ConfigLike, Preprocessing, configure, override
from gaitsub.pipeline.sampling import Plan, Several, is_filmed, make_plan, sample_walks
from gaitsub.readers.discover import discover
from gaitsub.readers.memory import GivenWalks, source_in_memory
from gaitsub.readers.parts import as_protocol_says
from gaitsub.readers.source import Source, Walk, with_background
from gaitsub.runtime.progress import progress
from gaitsub.runtime.threads import thread_map, threads
from gaitsub.runtime.workers import process_map
from gaitsub.silhouettes.mask import PHOTOGRAPH
from gaitsub.store.artifact import check_artifact_output
from gaitsub.store.atomic import temporary_folder
from gaitsub.store.writer import writing
from gaitsub.walks.table import Walks, printable

log = logging.getLogger(__name__)

T = TypeVar("T")
SourceLike = PathName | GivenWalks

IN_MEMORY = "the walks"
WALKS_PER_TASK = {"frames": 3, "averages": 128, "tensors": 1}
# Sending a task costs a quarter of what an aligned walk does, so a source with plenty gets larger tasks.
PLENTY_OF_TASKS = 800
MOST_WALKS_PER_TASK = 16


def preprocess(
    source: SourceLike,
    *,
    output: PathName | None = None,
    kind: str | None = None,
    size: str | tuple[int, int] | None = None,
    frames: int | None = None,
    pattern: str | None = None,
    protocol: PathName | None = None,
    partition: PathName | None = None,
    background: PathName | None = None,
    config: ConfigLike = None,
    scheduler: str | None = None,
    jobs: int | None = None,
) -> Samples:
    """Turn silhouettes or videos into half cycles or averages.

    `source` is a folder, archive, manifest or MATLAB file; a list of `Walk`; or a mapping from each
    subject to their walks. The samples are streamed to `output`, or else to a temporary file.
    `background` is a picture or a clip of the videos' scene with nobody in it.
    """
    settings = configure(
        config, kind=kind, size=size, frames=frames, pattern=pattern, protocol=protocol, partition=partition
    )
    path = Path(output) if output else None
    if path and isinstance(source, str | PathLike):
        check_artifact_output(path, "samples", (Path(source),))
    # A faulty file should not wait for the listing of a large tree.
    named = protocol_in_force(None, settings.protocol, settings.partition) if settings.protocol else None

    name = source_name(source)
    with threads(jobs), found_walks(source, settings.preprocess.pattern) as found:
        chosen = named or protocol_in_force(found.protocol, None, settings.partition)
        with concerning(name):
            found = as_protocol_says(found, chosen)
            # A misfit should not wait for the end of a long job. The partition may come with a later step.
            if chosen and (chosen.partition or not chosen.needs_partition):
                split_walks(chosen, Walks.labelled(found.labels()), ["gallery"] if named else [])
        wanted = settings.preprocess
        if chosen and not (wanted.kind or wanted.frames):
            wanted = override(wanted, kind=chosen.kind)
        return write_samples(name, against_background(found, background), wanted, path, scheduler)


def samples_of(
    source: SourceLike | Samples, config: Config, output: Path | None = None, scheduler: str | None = None
) -> Samples:
    """For the steps that take raw data or samples alike. Either way they are saved to any `output`."""
    from gaitsub.pipeline.inputs import as_samples, holds_artifact  # `preprocess` itself needs no model

    if not (isinstance(source, Samples) or holds_artifact(source)):
        return preprocess(source, output=output, config=config, scheduler=scheduler)
    samples = as_samples(source)
    check_preprocessed(samples, config.preprocess)
    if not output:
        return samples
    samples.save(output)
    # A selection gets a new digest as it is written, and what is made from it must record that one.
    return samples if samples.artifact else replace(as_samples(output), name=samples.name)


def check_preprocessed(samples: Samples, wanted: Preprocessing) -> None:
    """Refuse settings that come too late to apply."""
    if wanted.pattern:
        raise UsageError(f"{samples.name}: samples have their labels already, so a pattern cannot apply")
    wanted.check_made(samples.name, samples.provenance.preprocessing)


def source_name(source: SourceLike) -> str:
    return printable(str(source)) if isinstance(source, str | PathLike) else IN_MEMORY


@contextmanager
def found_walks(source: SourceLike, pattern: str | None, people: bool = False) -> Iterator[Source]:
    """The labelled walks of a source, whose archives stay unpacked until the block ends."""
    if isinstance(source, str | PathLike):
        with temporary_folder() as unpacked:
            yield discover(Path(source), unpacked, pattern, people)
    elif pattern:
        raise UsageError("walks in memory have their labels already, so a pattern cannot apply")
    else:
        yield source_in_memory(source)


def against_background(source: Source, background: PathName | None) -> Source:
    """The same walks, with this empty scene for each video that has none of its own."""
    if background is None:
        return source
    if not any(map(is_filmed, source.walks)):
        raise UsageError("--background is the empty scene of a video, and there is no video here")
    if not Path(background).exists():
        raise DataError(f"{background}: No such file or directory")
    return with_background(source, Path(background))


def write_samples(
    name: str,
    source: Source,
    wanted: Preprocessing,
    output: Path | None,
    scheduler: str | None = None,
    several: Several = "lose",
) -> Samples:
    with concerning(name):
        plan = make_plan(source, wanted)._replace(several=several)
    origin = origin_of(name, source, plan)
    with writing("samples", output) as writer:
        file = SamplesWriter(writer, origin, Walks.labelled(source.labels()), source.strays)
        for walk in map_walks(sample_walks, source, plan, scheduler):
            file.add(walk)
        _check_usable(name, file.lost, len(source.walks))
        file.finish()
    samples = Samples.read(writer.artifact, name)
    log.info("%s", repr(samples))  # a record that held the samples would keep their temporary file
    return samples


def origin_of(name: str, source: Source, plan: Plan) -> SamplesProvenance:
    """The provenance of samples that are still to be counted."""
    height, width = plan.size
    return SamplesProvenance(
        source=name if name == IN_MEMORY else Path(name).resolve().name,
        layout=source.layout,
        synthetic=source.synthetic,
        shape=plan.shape,
        preprocessing=Sampling(plan.kind, f"{height}x{width}", plan.frames),
        direction="gait",
        protocol=source.protocol,
    )


def map_walks(
    read: Callable[[Plan, list[Walk]], list[T]], source: Source, plan: Plan, scheduler: str | None = None
) -> Iterator[T]:
    """What `read` gives for each walk, in order."""
    size = WALKS_PER_TASK[plan.form]
    if is_filmed(source.walks[0]):
        size = 1
    elif plan.form == "frames":
        size = min(max(size, len(source.walks) // PLENTY_OF_TASKS), MOST_WALKS_PER_TASK)
    tasks = [source.walks[start : start + size] for start in range(0, len(source.walks), size)]
    work = partial(read, plan)
    if plan.form == "tensors" and not scheduler:  # sending them to a process costs more than the work
        done = thread_map(work, tasks)
    else:
        done = process_map(work, tasks, scheduler)
    return iter(progress(chain.from_iterable(done), len(source.walks), "walks"))


def _check_usable(name: str, lost: list[tuple[str, str]], found: int) -> None:
    photographs = [path for path, reason in lost if reason == PHOTOGRAPH]
    if 2 * len(photographs) >= found:
        raise DataError(
            f"{name}: {photographs[0]} holds photographs or grey images, not silhouettes; "
            "segment the walker into two-level masks first"
        )
    if len(lost) == found:
        [(commonest, _)] = Counter(reason for _, reason in lost).most_common(1)
        example = next(path for path, reason in lost if reason == commonest)
        raise DataError(f"{name}: none of its {found} walks can be used; {example}: {commonest}")
