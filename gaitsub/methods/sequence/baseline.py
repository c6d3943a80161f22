"""The HumanID baseline (Sarkar et al., IEEE TPAMI 2005) learns nothing: its matcher compares frames."""

from dataclasses import dataclass

import numpy as np

from gaitsub.errors import DataError
from gaitsub.methods.base import Method
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class Baseline(Method):
    takes = "half-cycles"
    lazy = True

    def learn(self, data: TrainingSet) -> None:
        if len(data.samples.shape) != 4:
            raise DataError(
                f"the baseline compares frames, so it needs samples (n, height, width, frames), "
                f"not {data.samples.shape}; preprocess with --kind half-cycle"
            )

    def project(self, block: np.ndarray) -> np.ndarray:
        """A group for each frame, in the samples' own type: binary frames stay one byte a pixel."""
        return block.reshape(len(block), -1, block.shape[3]).swapaxes(1, 2).copy()
