"""The rows of a comparison as tasks, each of which is done only if no earlier call has left its result."""

import json
import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gaitsub.data.features import Features
from gaitsub.data.result import Result
from gaitsub.data.samples import Samples
from gaitsub.digests import sha256
from gaitsub.errors import DataError, WriteError
from gaitsub.evaluation.protocol import Protocol
from gaitsub.methods.code_digest import text_digest
from gaitsub.pipeline.config import Evaluation
from gaitsub.pipeline.experiment import METHOD_FILES, RESULTS, Experiment
from gaitsub.pipeline.lineup import Entry
from gaitsub.pipeline.ready_made import READY_MADE_FILES, ReadyMade
from gaitsub.pipeline.tying import tied_to
from gaitsub.runtime.workers import process_map
from gaitsub.store.atomic import publishing

log = logging.getLogger(__name__)


class Task(NamedTuple):
    """One row of a comparison. `folder` gets `files`, and `key` tells whether those in it are still good."""

    experiment: Experiment | ReadyMade
    folder: Path | None
    files: Sequence[str]
    key: str


@cache
def _our_code_digest() -> str:
    package = Path(__file__).parents[1]
    return text_digest([path.read_bytes() for path in sorted(package.rglob("*.py"), key=Path.as_posix)])


def task_of(
    entry: Entry, samples: Samples | Features, protocol: Protocol, options: Evaluation, folder: Path | None
) -> Task:
    if isinstance(entry, Features):
        tied = tied_to(entry, samples, protocol)
        provenance = tied.provenance
        key = _key(provenance.inputs, protocol, options, provenance.method, provenance.matcher)
        return Task(ReadyMade(tied, protocol, options), folder, READY_MADE_FILES, key)
    assert isinstance(samples, Samples)
    method = (entry.name, entry.get_params(), entry.matcher, entry.code_digest)
    key = _key(samples.provenance.digest, protocol, options, *method)
    return Task(Experiment(entry, samples, protocol, options), folder, METHOD_FILES, key)


def _key(*parts: Any) -> str:
    """A digest of everything that a result depends on, to which this adds gaitsub's own code."""
    plain = msgspec.to_builtins([*parts, _our_code_digest()])
    return sha256(json.dumps(plain).encode()).hexdigest()


def perform_tasks(tasks: dict[str, Task], scheduler: str | None) -> dict[str, Result | str]:
    """Each method's result, or the cause of its failure."""
    earlier = {label: _earlier_result(task) for label, task in tasks.items()}
    outcomes: dict[str, Result | str] = {label: result for label, result in earlier.items() if result}
    if outcomes:
        log.info("reusing %s", ", ".join(outcomes))
    left = {label: task for label, task in tasks.items() if label not in outcomes}
    # Features from elsewhere are scored here, and first, so that their faults do not wait for any training.
    for label, task in list(left.items()):
        if isinstance(task.experiment, ReadyMade):
            outcomes[label] = _carry_out(left.pop(label))
    if scheduler:
        # A worker has a working folder of its own.
        remote = [task._replace(folder=task.folder and task.folder.absolute()) for task in left.values()]
        done = process_map(_attempt, remote, scheduler)
    else:
        # One method runs at a time, on every core, so that training times can be compared.
        done = map(_attempt, left.values())
    outcomes.update(zip(left, done, strict=True))
    return {label: outcomes[label] for label in tasks}


def _earlier_result(task: Task) -> Result | None:
    if not (task.folder and all((task.folder / name).is_file() for name in task.files)):
        return None
    try:
        result = Result.read(task.folder / RESULTS)
    except DataError:
        return None
    return result if result.record.key == task.key else None


def _carry_out(task: Task) -> Result:
    if task.folder is None:
        return task.experiment.perform(None, task.key)
    with publishing(task.folder, task.files) as staging:
        return task.experiment.perform(staging, task.key)


def _attempt(task: Task) -> Result | str:
    try:
        return _carry_out(task)
    except WriteError:
        raise
    except DataError as error:
        return str(error)
