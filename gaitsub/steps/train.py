"""From samples to a model."""

import hashlib
import json
import logging
import time
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gaitsub.errors import DataError, concerning
from gaitsub.evaluation.protocol import Protocol, load_protocol, split_walks
from gaitsub.methods.chain import Chain
from gaitsub.steps.stored_artifact import Reader, check_artifact_output, writing
from gaitsub.steps.stored_model import Model, write_model
from gaitsub.steps.stored_samples import SamplesFile
from gaitsub.walks.spans import Spans

log = logging.getLogger(__name__)


def choose_protocol(name: str | None, about: dict[str, Any]) -> Protocol | None:
    """The one named, or else the one that an artifact recorded."""
    return load_protocol(name) if name else about["protocol"] and msgspec.convert(about["protocol"], Protocol)


def required_protocol(name: str | None, artifact: Reader) -> Protocol:
    if (protocol := choose_protocol(name, artifact.about)) is None:
        raise DataError(
            f"{artifact.path}: the walks imply no protocol; give --protocol a name or a TOML file"
        )
    return protocol


def training_walks(samples: SamplesFile, protocol: Protocol | None) -> Spans:
    """With no protocol there are no probes, so every walk trains."""
    with concerning(samples.path):
        spans = (
            split_walks(protocol, samples.walks, ["training"]).train if protocol else samples.walks.spans()
        ).usable()
        if len(subjects := set(samples.walks.subjects[spans.walks])) < 2:
            raise DataError(
                f"training needs at least two subjects with usable walks, and there are {len(subjects)}"
            )
    return spans


def fit(method: Chain, samples: SamplesFile, spans: Spans) -> Chain:
    walks = spans.walks.repeat(spans.counts)
    with concerning(samples.path):
        return method.fit(samples.load(spans.rows()), samples.walks.subjects[walks], walks)


def train(method: Chain, samples: SamplesFile, output: Path, protocol: Protocol | None) -> float:
    """Returns the seconds that loading and fitting took."""
    check_artifact_output(output, "model", [samples.path])
    spans, started = training_walks(samples, protocol), time.perf_counter()
    fit(method, samples, spans)
    seconds = time.perf_counter() - started

    subjects = np.unique(samples.walks.subjects[spans.walks])
    about = {
        "method": method.name,
        "parameters": method.get_params(),
        "seed": method.get_params().get("seed"),
        "matcher": vars(method.matcher),
        "features": method.project(samples.stream()[:1]).shape[1:],
        "training": {
            "subjects": len(subjects),
            "sequences": len(spans.walks),
            "samples": int(spans.counts.sum()),
        },
        "protocol": protocol and protocol.plain(),
        "inputs": {"samples": samples.about["digest"]},
        **{key: samples.about[key] for key in ("shape", "preprocessing", "synthetic")},
    }
    digest = hashlib.sha256(json.dumps(about, sort_keys=True).encode())
    for array in method.state().values():
        digest.update(array.tobytes())
    about["digest"] = digest.hexdigest()
    with writing(output, "model", [samples.path]) as writer:
        write_model(
            writer,
            Model(
                method,
                about,
                samples.walks.digests[spans.walks],
                samples.walks.subject_digests()[spans.walks],
            ),
        )
        writer.describe(about)
    log.info(
        "trained %s on %d samples of %d subjects in %.1f s",
        method.name,
        spans.counts.sum(),
        len(subjects),
        seconds,
    )
    return seconds
