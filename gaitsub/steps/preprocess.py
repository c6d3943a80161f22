"""From a source to a samples file."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from gaitsub.errors import DataError, concerning
from gaitsub.evaluation.protocol import load_protocol, split_walks
from gaitsub.pipeline.config import Preprocessing
from gaitsub.pipeline.sampling import Plan, make_plan, sample_walks
from gaitsub.readers.discover import discover
from gaitsub.readers.source import Source
from gaitsub.report.text import accounting
from gaitsub.runtime.threads import thread_map
from gaitsub.runtime.workers import process_map, progress
from gaitsub.silhouettes.mask import PHOTOGRAPH
from gaitsub.steps.stored_artifact import check_artifact_output, writing
from gaitsub.steps.stored_samples import SampledWalk, SamplesWriter, walk_table
from gaitsub.store.atomic import scratch

log = logging.getLogger(__name__)

WALKS_PER_TASK = {"frames": 3, "averages": 128, "tensors": 1}


def preprocess(
    path: Path,
    output: Path,
    wanted: Preprocessing,
    protocol_name: str | None = None,
    scheduler: str | None = None,
) -> None:
    check_artifact_output(output, "samples", [path])
    chosen = load_protocol(protocol_name) if protocol_name else None
    with scratch(output) as unpacked:
        source = discover(path, unpacked, wanted.pattern)
        source.protocol = chosen or source.protocol
        if source.protocol:  # a misfit should not wait for the end of a long job
            with concerning(path):
                split_walks(source.protocol, walk_table(source.labels()), ["gallery"] if chosen else [])
        write_samples(path, source, output, wanted, scheduler)


def write_samples(
    path: Path, source: Source, output: Path, wanted: Preprocessing, scheduler: str | None = None
) -> None:
    with concerning(path):
        plan = make_plan(source, wanted)
    with writing(output, "samples") as writer:
        samples = SamplesWriter(writer, source.labels(), source.strays)
        for sampled in sample_source(source, plan, scheduler):
            samples.add(sampled)
        _check_usable(path, samples.excluded_walks, len(source.walks))
        about = samples.finish(
            source=path.resolve().name,
            layout=source.layout,
            synthetic=source.synthetic,
            shape=plan.shape,
            preprocessing=plan.settings(),
            protocol=source.protocol and source.protocol.plain(),
        )
    log.info(accounting(about))


def sample_source(source: Source, plan: Plan, scheduler: str | None = None) -> Iterator[SampledWalk]:
    """Each walk's samples, in order."""
    size = WALKS_PER_TASK[plan.form]
    for walk in source.walks:  # a cluster's workers have working folders of their own
        walk.content = (
            walk.content.absolute() if scheduler and isinstance(walk.content, Path) else walk.content
        )
    tasks = [source.walks[start : start + size] for start in range(0, len(source.walks), size)]
    work = partial(sample_walks, plan)
    done = thread_map(work, tasks) if plan.form == "tensors" else process_map(work, tasks, scheduler)
    return iter(progress(chain.from_iterable(done), len(source.walks), "walks"))


def _check_usable(path: Path, excluded: list[tuple[str, str]], found: int) -> None:
    photographs = [walk for walk, reason in excluded if reason == PHOTOGRAPH]
    if 2 * len(photographs) >= found:
        raise DataError(
            f"{path}: {photographs[0]} holds photographs or grey images, not silhouettes; "
            "segment the walker into two-level masks first"
        )
    if len(excluded) == found:
        reason = Counter(reason for _, reason in excluded).most_common(1)[0][0]
        example = next(walk for walk, each in excluded if each == reason)
        raise DataError(f"{path}: none of its {found} walks can be used; {example}: {reason}")
