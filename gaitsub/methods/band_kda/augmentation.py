"""A training set enlarged with distorted copies and invented people, made a block at a time."""

from collections.abc import Callable

import numpy as np

from gaitsub.methods.stages.descriptors import ROWS
from gaitsub.methods.stages.distortions import distort_and_measure
from gaitsub.methods.stages.warps import PHYSIQUE_SIZE, reshape_body
from gaitsub.methods.training_set import TrainingSet

MOST_COPIES = 10_000
FEW_WALKS = 6  # subjects with more walks show real variation, which copies would only blur
LEAST_SHARE = 0.3  # of the copies are made however many walks there are, as examples of cover
INVENTED_SAMPLES = 40  # for each invented person


class Augmented:
    """Items: the samples, the invented people's, then the copies. Each made item is a walk of its own.

    C subjects give only C - 1 discriminants, so a set of fewer than `people` is filled up with
    reshaped bodies.

    sources, labels, walks : (items,)
        The sample that each item is made from, its subject and its walk.
    covered : (items, ROWS)
        The pixels that a coat, bag or shadow added to each row, once `pictures` has made the item.
    taught
        The items that the discriminants learn from. Any further copies serve only to learn cover.
    shows_variation
        Whether the subjects have so many walks that these show what changes between walks.
    physiques : (invented people, PHYSIQUE_SIZE)
    """

    def __init__(self, data: TrainingSet, copies: int, people: int, seed: int) -> None:
        self.samples = data.samples
        self.seed = seed
        self.real_subjects = data.labels.max() + 1
        random = np.random.default_rng(seed)
        count = len(data.labels)

        share = min(1, FEW_WALKS * self.real_subjects / (data.walks.max() + 1))
        self.shows_variation = share < 1
        all_copies = min(copies * count, MOST_COPIES)
        copied = np.resize(random.permutation(count), round(max(share, LEAST_SHARE) * all_copies))

        invented = np.arange(self.real_subjects, people)
        borrowed = []
        for person in invented:
            donors_samples = np.flatnonzero(data.labels == person % self.real_subjects)
            borrowed.append(np.resize(random.permutation(donors_samples), INVENTED_SAMPLES))
        self.physiques = random.standard_normal((len(invented), PHYSIQUE_SIZE), np.float32)

        self.sources = np.concatenate([np.arange(count), *borrowed, copied])
        self.labels = np.concatenate([data.labels, invented.repeat(INVENTED_SAMPLES), data.labels[copied]])
        self.taught = slice(len(self.sources) - len(copied) + round(share**2 * all_copies))
        made_walks = data.walks.max() + 1 + np.arange(len(self.sources) - count)
        self.walks = np.concatenate([data.walks, made_walks])
        self.covered = np.zeros((len(self.sources), ROWS), np.float32)

    def blocks(self, items: np.ndarray, size: int) -> list[np.ndarray]:
        """The items in parts of `size`. The copies of one sample lie together, so that it is read once."""
        items = items[np.argsort(self.sources[items], kind="stable")]
        return [items[start : start + size] for start in range(0, len(items), size)]

    def pictures(self, items: np.ndarray, phase_means: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The phase means of some items: (items, phases, HEIGHT, WIDTH)."""
        rows, places = np.unique(self.sources[items], return_inverse=True)
        means = phase_means(self.samples[rows])[places]

        people = self.labels[items] - self.real_subjects
        invented = np.flatnonzero(people >= 0)
        if len(invented):
            means[invented] = reshape_body(means[invented], self.physiques[people[invented]])
        made = np.flatnonzero(items >= len(self.samples))
        if len(made):
            random = np.random.default_rng([self.seed, items[0]])
            means[made], covered = distort_and_measure(means[made], random)
            self.covered[items[made]] = covered.reshape(len(made), ROWS, -1).mean(axis=2)
        return means
