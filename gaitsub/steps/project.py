"""From a model and samples to features."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gaitsub.algebra.stacks import Stack, blocks
from gaitsub.methods.chain import Chain
from gaitsub.runtime.threads import thread_map
from gaitsub.runtime.workers import progress
from gaitsub.steps.stored_artifact import Reader, writing
from gaitsub.steps.stored_model import read_model
from gaitsub.steps.stored_samples import SamplesFile
from gaitsub.steps.stored_walks import write_walks

BLOCK_VALUES = 1 << 23


def projected_blocks(method: Chain, samples: Stack) -> Iterator[np.ndarray]:
    parts = list(blocks(samples, BLOCK_VALUES))
    return iter(progress(thread_map(lambda rows: method.project(samples[rows]), parts), len(parts), "blocks"))


def project(model_path: Path, samples: SamplesFile, output: Path) -> None:
    model = read_model(Reader(model_path, "model"))
    model.check_fits(samples.path, samples.about)
    own_samples = model.about["inputs"]["samples"] == samples.about["digest"]
    with writing(output, "features", [model_path, samples.path]) as writer:
        writer.fill("features", samples.about["samples"], projected_blocks(model.method, samples.stream()))
        if (weights := model.method.match_weights()) is not None:
            writer.put("weights", weights)
        write_walks(writer, samples.walks)
        writer.put("walks/trained", model.learnt_from(samples.walks).astype(np.uint8))
        writer.put("excluded", samples.get("excluded"))
        writer.describe(
            {
                **{key: model.about[key] for key in ("method", "parameters", "seed", "matcher")},
                **{
                    key: samples.about[key] for key in ("sequences", "samples", "accounting", "preprocessing")
                },
                "shape": model.about["features"],
                "synthetic": samples.about["synthetic"] or model.about["synthetic"],
                "protocol": (model.about if own_samples else samples.about)["protocol"],
                "training_protocol": model.about["protocol"],
                "inputs": {"model": model.about["digest"], "samples": samples.about["digest"]},
            }
        )
