"""Rebuild the built-in model from seeds: python scripts/built_in_model.py [OUTPUT.h5]"""

import logging
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gaitsub.data.model import Model
from gaitsub.pipeline.built_in import MODEL_FILE, in_precision
from gaitsub.pipeline.synthetic_samples import synthetic_samples
from gaitsub.pipeline.train import train

SEED = 0
TRAINING_PEOPLE = range(300)
WALKS = 16  # of each person
PARAMETERS: dict[str, Any] = {"distortions": 0, "landmarks": 300, "features": 48}


def build() -> Model:
    model = train("band-kda", synthetic_samples(TRAINING_PEOPLE, WALKS, SEED), seed=SEED, **PARAMETERS)
    return replace(model, state=in_precision(model.state, np.float16), given=None)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    build().save(Path(sys.argv[1]) if len(sys.argv) > 1 else MODEL_FILE)
