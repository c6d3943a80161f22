"""What a gallery or a cohort keeps of each walk."""

import numpy as np

from gaitsub.data.model import Model
from gaitsub.data.samples import Samples
from gaitsub.evaluation.rules import RULES
from gaitsub.pipeline.project import BLOCK_VALUES, project_in_memory
from gaitsub.walks.sketch import sketch_walks
from gaitsub.walks.spans import reduce_spans


def walk_templates(
    model: Model, samples: Samples, block_values: int = BLOCK_VALUES
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The templates (rows, groups, d) of usable walks, each walk's number of them, and its sketch."""
    features = project_in_memory(model, samples, block_values)
    templates = features.array()
    counts = features.walks.counts
    rule = RULES[model.provenance.matcher.rule]
    if rule.averages_probe:  # the rule needs only each walk's mean
        templates = reduce_spans(templates, counts, rule.average)
        counts = np.ones_like(counts)
    return templates, counts, walk_sketches(model, samples).astype(np.float16)


def walk_sketches(model: Model, samples: Samples) -> np.ndarray:
    """Those of the usable walks, facing as the model sees them."""
    with samples.opened():
        stack = samples.facing(model.provenance.direction).stack()
        return sketch_walks(stack, samples.walks.spans().usable().counts)
