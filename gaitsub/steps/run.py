"""The four steps in one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gaitsub.errors import DataError, WriteError
from gaitsub.pipeline.config import Config
from gaitsub.steps.experiment import (
    FEATURES,
    MODEL,
    RESULTS,
    SAMPLES,
    check_folder,
    make_samples,
    publish,
    run_experiment,
    write_record,
)
from gaitsub.steps.stored_samples import SamplesFile
from gaitsub.steps.train import required_protocol
from gaitsub.store.atomic import scratch


@contextmanager
def staging_for(source: Path, folder: Path) -> Iterator[Path]:
    """A hidden folder to work in. Errors name the user's paths, not it."""
    with scratch(folder / RESULTS) as staging:
        staging.mkdir()
        try:
            yield staging
        except DataError as error:
            message = str(error)
            for name in () if isinstance(error, WriteError) else (SAMPLES, FEATURES):
                message = message.replace(str(staging / name), str(source))
            raise type(error)(message.replace(str(staging), str(folder))) from None


def run(source: Path, folder: Path, config: Config) -> dict[str, Any]:
    """Returns the result of `evaluate`. Nothing in `folder` changes until every step has succeeded."""
    method = config.make_default()
    in_place = source.resolve() == (folder / SAMPLES).resolve()
    names = [SAMPLES, MODEL, FEATURES, RESULTS][in_place:]
    check_folder(folder, names, [source])
    with staging_for(source, folder) as staging:
        make_samples(source, staging / SAMPLES, config)
        samples = SamplesFile(staging / SAMPLES)
        record = run_experiment(
            method, samples, staging, required_protocol(config.protocol, samples), config.evaluate
        )
        write_record(staging / RESULTS, record)
        publish(staging, folder, names)
    return record["result"]
