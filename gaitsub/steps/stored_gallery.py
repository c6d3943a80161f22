"""The gallery artifact: a whole model, and the templates of the people enrolled with it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gaitsub.evaluation.bags import Bags, bag_rows, bag_starts
from gaitsub.steps.stored_artifact import Reader, Writer
from gaitsub.steps.stored_walks import read_walks, write_walks
from gaitsub.walks.table import Walks


@dataclass(frozen=True)
class Enrolled:
    walks: Walks  # its counts are of templates
    templates: np.ndarray
    samples: np.ndarray  # encoded, and kept only where calibration needs them
    sample_counts: np.ndarray
    excluded: np.ndarray  # path, reason, level, subject

    def bags(self) -> Bags:
        return Bags(self.templates, self.walks.counts)

    def pick(self, chosen: np.ndarray) -> "Enrolled":
        """Some of the walks, by their places."""
        labels = {name: column[chosen] for name, column in self.walks.labels.items()}
        counts = self.sample_counts[chosen]
        return replace(
            self,
            walks=Walks(labels, self.walks.counts[chosen], self.walks.digests[chosen]),
            templates=self.bags().pick(chosen).features,
            samples=self.samples[bag_rows(bag_starts(self.sample_counts)[chosen], counts)],
            sample_counts=counts,
        )

    def join(self, other: "Enrolled") -> "Enrolled":
        ours, theirs = self.walks, other.walks
        labels = {name: np.r_[column, theirs.labels[name]] for name, column in ours.labels.items()}
        return Enrolled(
            Walks(labels, np.r_[ours.counts, theirs.counts], np.r_[ours.digests, theirs.digests]),
            np.concatenate([self.templates, other.templates]),
            np.concatenate([self.samples, other.samples]),
            np.r_[self.sample_counts, other.sample_counts],
            np.unique(np.concatenate([self.excluded, other.excluded]), axis=0),
        )


def write_enrolled(writer: Writer, enrolled: Enrolled, about: dict[str, Any]) -> None:
    write_walks(writer, enrolled.walks)
    writer.fill("templates", len(enrolled.templates), [enrolled.templates])
    writer.put_all("calibration", {"samples": enrolled.samples, "counts": enrolled.sample_counts})
    writer.put("excluded", enrolled.excluded)
    writer.describe(about)


def read_enrolled(reader: Reader) -> Enrolled:
    arrays = (
        reader.get(name) for name in ("templates", "calibration/samples", "calibration/counts", "excluded")
    )
    return Enrolled(read_walks(reader), *arrays)
