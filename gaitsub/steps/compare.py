"""Many methods on one preprocessing, resuming where an earlier call stopped."""

import hashlib
import json
import logging
import re
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import gaitsub
from gaitsub.errors import DataError, WriteError
from gaitsub.evaluation.protocol import Protocol
from gaitsub.evaluation.published import published_figures
from gaitsub.evaluation.statistics import paired_p_value
from gaitsub.methods import METHODS
from gaitsub.methods.chain import Chain
from gaitsub.pipeline.config import Config, Evaluation
from gaitsub.runtime.workers import process_map
from gaitsub.steps.experiment import (
    COMPARISON,
    FEATURES,
    MODEL,
    RESULTS,
    SAMPLES,
    check_folder,
    make_samples,
    publish,
    read_record,
    run_experiment,
    write_record,
)
from gaitsub.steps.run import staging_for
from gaitsub.steps.stored_samples import SamplesFile
from gaitsub.steps.train import required_protocol
from gaitsub.store.atomic import SIGNATURE

log = logging.getLogger(__name__)

NAMES = [MODEL, FEATURES, RESULTS]


def method_folder(folder: Path, label: str) -> Path:
    plain = re.sub(r"[^a-z0-9.-]+", "_", label.lower()).strip(".")
    return (
        folder
        / "methods"
        / (label if plain == label else f"{plain}-{hashlib.sha256(label.encode()).hexdigest()[:6]}")
    )


def compare(source: Path, folder: Path, config: Config, scheduler: str | None = None) -> dict[str, Any]:
    labels = config.methods or tuple(METHODS)
    methods = {name: method for label in labels for name, method in config.variants(label).items()}
    in_place = source.resolve() == (folder / SAMPLES).resolve()
    check_folder(folder, [SAMPLES, COMPARISON][in_place:], [source])
    for label in methods:
        check_folder(method_folder(folder, label), NAMES, [source])

    # Preprocessing again is what proves that the inputs are unchanged.
    with staging_for(source, folder) as staging:
        make_samples(source, staging / SAMPLES, config, scheduler)
        samples = SamplesFile(staging / SAMPLES)
        protocol = required_protocol(config.protocol, samples)
        keys = {label: _key(method, samples, protocol, config.evaluate) for label, method in methods.items()}
        records = {label: _reusable(method_folder(folder, label), key) for label, key in keys.items()}
        if reused := [label for label, record in records.items() if record]:
            log.info("reusing %s", ", ".join(reused))

        todo = [label for label, record in records.items() if not record]
        tasks = [(methods[label], method_folder(folder, label).absolute(), keys[label]) for label in todo]
        work = partial(_try_method, samples.path, protocol, config.evaluate)
        # Locally one method runs at a time, on every core, so that training times can be compared.
        records |= dict(
            zip(todo, process_map(work, tasks, scheduler) if scheduler else map(work, tasks), strict=True)
        )
        failures = {label: record["error"] for label, record in records.items() if "error" in record}
        if failures and (config.methods or len(failures) == len(records)):
            label, cause = next(iter(failures.items()))
            raise DataError(cause if len(failures) == len(records) else f"{cause} (method {label})")

        comparison = _comparison({label: records[label] for label in records if label not in failures})
        comparison["skipped"] = {
            label: error.removeprefix(f"{samples.path}: ") for label, error in failures.items()
        }
        write_record(staging / COMPARISON, comparison)
        publish(staging, folder, [SAMPLES, COMPARISON][in_place:])
    return comparison


def _key(method: Chain, samples: SamplesFile, protocol: Protocol, options: Evaluation) -> str:
    """Everything that a result depends on, the code included."""
    settings = [
        samples.about["digest"],
        protocol.plain(),
        method.name,
        method.get_params(),
        msgspec.to_builtins(options),
    ]
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for path in sorted(Path(gaitsub.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _reusable(folder: Path, key: str) -> dict[str, Any]:
    record = read_record(folder / RESULTS)
    return record if record.get("key") == key and all((folder / name).exists() for name in NAMES) else {}


def _try_method(
    samples: Path, protocol: Protocol, options: Evaluation, task: tuple[Chain, Path, str]
) -> dict[str, Any]:
    method, folder, key = task
    try:
        with staging_for(samples, folder) as staging:
            record = run_experiment(method, SamplesFile(samples), staging, protocol, options) | {"key": key}
            write_record(staging / RESULTS, record)
            publish(staging, folder, NAMES)
    except WriteError:
        raise
    except DataError as error:
        return {"error": str(error)}
    return record


def _comparison(records: dict[str, dict[str, Any]]) -> dict[str, Any]:
    first = next(iter(records.values()))["result"]
    best = max(records, key=lambda label: records[label]["result"]["mean"][next(iter(first["mean"]))])
    methods = {}
    for label, record in records.items():
        p_value = paired_p_value(np.array(records[best]["tally"]), np.array(record["tally"]))
        methods[label] = record["result"] | {
            key: record[key] for key in ("parameters", "train_seconds", "key")
        }
        methods[label]["p_value"] = None if label == best else p_value
    comparable = first["complete"] and not first["synthetic"]
    return {
        "generator": SIGNATURE,
        "protocol": first["protocol"],
        "best": best,
        "methods": methods,
        "evaluation": next(iter(records.values()))["evaluation"],
        "published": published_figures(first["protocol"]) if comparable else [],
    }
