"""A training set enlarged with distorted copies and invented people, made a block at a time."""

import numpy as np

from gaitsub.methods.stages.descriptors import phase_templates
from gaitsub.methods.stages.distortions import distort
from gaitsub.methods.stages.warps import reshape_body
from gaitsub.methods.training_set import TrainingSet

MOST_COPIES = 10_000
FEW_WALKS = 6  # subjects with more walks show real variation, and get fewer copies in proportion
INVENTED_SAMPLES = 40


class Augmented:
    """Items: the samples, their copies, then the invented people's. Each made item is a walk of its own.

    C subjects give only C - 1 discriminants, so a set of fewer than `people` is filled up with
    reshaped bodies.
    """

    def __init__(self, data: TrainingSet, copies: int, people: int, seed: int) -> None:
        random, count = np.random.default_rng(seed), len(data.labels)
        self.samples, self.seed, self.subjects = data.samples, seed, data.labels.max() + 1
        share = min(1, FEW_WALKS * self.subjects / (data.walks.max() + 1))
        copied = np.resize(random.permutation(count), round(share * min(copies * count, MOST_COPIES)))
        invented = np.arange(self.subjects, people)
        donors = [np.flatnonzero(data.labels == person % self.subjects) for person in invented]
        borrowed = [np.resize(random.permutation(rows), INVENTED_SAMPLES) for rows in donors]
        self.physiques = random.standard_normal((len(invented), 8), np.float32)
        self.sources = np.concatenate([np.arange(count), copied, *borrowed])
        self.labels = np.concatenate([data.labels, data.labels[copied], invented.repeat(INVENTED_SAMPLES)])
        self.walks = np.r_[data.walks, count : len(self.sources)]

    def blocks(self, items: np.ndarray, size: int) -> list[np.ndarray]:
        """The copies of one sample lie together, so that it is read once."""
        items = items[np.argsort(self.sources[items], kind="stable")]
        return [items[start : start + size] for start in range(0, len(items), size)]

    def templates(self, items: np.ndarray) -> np.ndarray:
        rows, places = np.unique(self.sources[items], return_inverse=True)
        templates, people = phase_templates(self.samples[rows])[places], self.labels[items] - self.subjects
        if (invented := people >= 0).any():
            templates[invented] = reshape_body(templates[invented], self.physiques[people[invented]])
        if (made := items >= len(self.samples)).any():
            templates[made] = distort(templates[made], np.random.default_rng([self.seed, items[0]]))
        return templates
