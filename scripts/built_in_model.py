"""Rebuild the built-in model from seeds: python scripts/built_in_model.py [OUTPUT.h5]"""

import logging
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gaitsub.data.model import Model
from gaitsub.pipeline.built_in import MODEL_FILE, in_precision
from gaitsub.pipeline.cohorts import with_cohort
from gaitsub.pipeline.synthetic_samples import synthetic_samples
from gaitsub.pipeline.train import train

SEED = 0
TRAINING_PEOPLE = range(1200)
TRAINING_WALKS = 32  # of each person
COHORT_PEOPLE = range(5000, 5100)
COHORT_WALKS = 8  # of each person
PARAMETERS: dict[str, Any] = {
    # The motion stream depends on where a half cycle is cut, which differs between synthetic and real walks.
    "streams": "outline,peak,shape,gabor",
    # Naming chooses among many small groups.
    "add_streams": "never",
    # Users' recordings have any frame rate.
    "cadence": "never",
    # More would tell look-alikes apart a little better, and match distant views worse.
    "decorrelate": 10,
}


def build() -> Model:
    training = synthetic_samples(TRAINING_PEOPLE, TRAINING_WALKS, SEED)
    model = train("band-kda", training, seed=SEED, **PARAMETERS)
    model = with_cohort(model, synthetic_samples(COHORT_PEOPLE, COHORT_WALKS, SEED))
    return replace(model, state=in_precision(model.state, np.float16), given=None)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    build().save(Path(sys.argv[1]) if len(sys.argv) > 1 else MODEL_FILE)
