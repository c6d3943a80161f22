"""Find the directions in which another camera or segmenter moves everyone's features.

Two strangers who share such a drift look alike, and one enrolled person cannot show that by their scores.
But their own templates then lie along these directions, which `Cohort.drift` measures.
"""

import numpy as np

from gaitsub.algebra.eigen import unit
from gaitsub.data.model import Model
from gaitsub.data.samples import Samples
from gaitsub.runtime.threads import thread_map
from gaitsub.silhouettes.spoiling import FLAWS

SPOILT_SAMPLES = 16
AXES = 16


def drift_axes(model: Model, samples: Samples) -> np.ndarray:
    """(AXES, groups * d), orthonormal: the leading axes of the mean change that each flaw makes."""
    rows = np.unique(np.linspace(0, len(samples) - 1, SPOILT_SAMPLES).astype(int))
    clean = samples.facing(model.provenance.direction).stack()[rows]
    framed = clean.reshape(*clean.shape[:3], -1)  # an average is one frame

    def mean_feature(some: np.ndarray) -> np.ndarray:
        features, _ = model.method.project_walks(some.reshape(clean.shape), np.ones(len(some), int))
        return unit(features.reshape(len(features), -1)).mean(axis=0)

    spoilt = (flaw(framed, strength) for flaw, strengths in FLAWS.items() for strength in strengths)
    changes = np.array(list(thread_map(mean_feature, spoilt))) - mean_feature(framed)
    _, _, axes = np.linalg.svd(changes, full_matrices=False)
    return axes[:AXES]
