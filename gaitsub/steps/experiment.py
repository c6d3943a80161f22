"""Train, project and evaluate one method on a samples file: the unit that `run` and `compare` share."""

import json
import shutil
from pathlib import Path
from typing import Any

import msgspec

from gaitsub.errors import DataError, concerning
from gaitsub.evaluation.protocol import Protocol, split_walks
from gaitsub.evaluation.rates import average_splits
from gaitsub.methods.chain import Chain
from gaitsub.pipeline.config import Config, Evaluation
from gaitsub.steps.evaluate import evaluate
from gaitsub.steps.project import project
from gaitsub.steps.stored_artifact import check_artifact_output, kind_of
from gaitsub.steps.stored_samples import SamplesFile
from gaitsub.steps.train import train
from gaitsub.store.atomic import (
    SIGNATURE,
    check_signed,
    move_into_place,
    replacing,
    uninterrupted,
    write_signed,
)

SAMPLES, MODEL, FEATURES, RESULTS = "samples.h5", "model.h5", "features.h5", "results.json"
COMPARISON = "comparison.json"


def make_samples(source: Path, output: Path, config: Config, scheduler: str | None = None) -> None:
    """The source may be a samples file already."""
    if not (source.is_file() and (kind_of(source) or source.suffix == ".h5")):
        from gaitsub.steps.preprocess import preprocess

        return preprocess(source, output, config.preprocess, config.protocol, scheduler)
    made = SamplesFile(source).about["preprocessing"]
    for name, value in made.items():
        if getattr(config.preprocess, name) not in (None, value):
            raise DataError(
                f"{source}: was preprocessed with {name} {value}; give the raw data to change that"
            )
    with replacing(output) as partial:
        shutil.copyfile(source, partial)


def run_experiment(
    method: Chain, samples: SamplesFile, folder: Path, protocol: Protocol, options: Evaluation
) -> dict[str, Any]:
    """Leaves the model and features in `folder`: those of the first split, if there are several."""
    with concerning(samples.path):
        split_walks(protocol, samples.walks, ["training", "gallery", "probe"])
    seconds, results, tallies = [], [], []
    for repeat in reversed(protocol.repeats()):
        seconds.append(train(method, samples, folder / MODEL, repeat))
        project(folder / MODEL, samples, folder / FEATURES)
        evaluated = evaluate(folder / FEATURES, None, options)
        results.append(evaluated.result)
        tallies.append(evaluated.tally)
    return {
        "generator": SIGNATURE,
        "result": average_splits(results[::-1]) if len(results) > 1 else results[0],
        "parameters": method.get_params(),
        "evaluation": msgspec.to_builtins(options),
        "train_seconds": sum(seconds) / len(seconds),
        "tally": (sum(tallies[1:], tallies[0]) / len(tallies)).tolist(),
    }


def write_record(path: Path, record: dict[str, Any]) -> None:
    write_signed(path, json.dumps(record, indent=1) + "\n")


def read_record(path: Path) -> dict[str, Any]:
    """Empty if there is none to trust."""
    try:
        record = json.loads(path.read_text())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) and record.get("generator") == SIGNATURE else {}


def check_folder(folder: Path, names: list[str], inputs: list[Path]) -> None:
    if folder.exists() and not folder.is_dir():
        raise DataError(f"{folder}: exists and is not a folder")
    for path in (folder / name for name in names):
        check_artifact_output(path, path.stem, inputs) if path.suffix == ".h5" else check_signed(path, inputs)


def publish(staging: Path, folder: Path, names: list[str]) -> None:
    """Move finished files in. The last one marks the folder as finished, so its old self goes first."""
    with uninterrupted():
        (folder / names[-1]).unlink(missing_ok=True)
        for name in names:
            move_into_place(staging / name, folder / name)
