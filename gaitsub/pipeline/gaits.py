"""Compare the gaits of a clip's passes. The built-in model does it, so all commands find the same walkers."""

from functools import lru_cache

import numpy as np

from gaitsub.evaluation.distances import best_groups
from gaitsub.evaluation.rules import polar_mean
from gaitsub.video.likeness import CompareGaits
from gaitsub.video.tracks import STEP_SHAPE
from gaitsub.walks.packing import unpacked

REMEMBERED_PASSES = 64


def gait_comparer() -> CompareGaits:
    """The model is loaded only if there is something to compare, and each pass is projected once."""

    @lru_cache(REMEMBERED_PASSES)
    def template(content: bytes, count: int) -> np.ndarray:
        from gaitsub.pipeline.built_in import built_in_model

        steps = unpacked(np.frombuffer(content, np.uint8).reshape(count, -1), STEP_SHAPE)
        features, _ = built_in_model().method.project_walks(steps[:], np.array([count]))
        return polar_mean(features, axis=0)[None]

    def compare(steps: np.ndarray, others: np.ndarray) -> float:
        first, second = (template(each.tobytes(), len(each)) for each in (steps, others))
        return -float(best_groups(first, None)(second).item())

    return compare
