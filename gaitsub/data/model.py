"""A trained method, with the record of what trained it."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gaitsub.data.cohort import Cohort
from gaitsub.data.provenance import ModelProvenance, Sampling
from gaitsub.data.rows import PathName
from gaitsub.errors import DataError, UsageError
from gaitsub.methods import installed_method, make_method
from gaitsub.methods.chain import Chain
from gaitsub.methods.training_set import checked_samples
from gaitsub.silhouettes.templates import white_level
from gaitsub.store.artifact import Artifact
from gaitsub.store.writer import Writer, writing
from gaitsub.walks.table import Walks

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `train` gives.

    Attributes:
        name: What messages call it.
        state: The arrays that the method learnt, by name.
        trained_walks: The digest of each training walk.
        trained_subjects: The digest of each training walk's subject.
        given: The fitted method, if it was trained here or named again by the user.
        cohort: Templates of people against whom a gallery normalises its scores, if there are enough.
    """

    name: str
    provenance: ModelProvenance
    state: dict[str, np.ndarray]
    trained_walks: np.ndarray
    trained_subjects: np.ndarray
    given: Chain | None = None
    cohort: Cohort | None = None

    @classmethod
    def read(cls, artifact: Artifact, provenance: ModelProvenance | None = None) -> Self:
        """A gallery holds a model too, and gives its `provenance`."""
        with artifact.opened():
            return cls(
                str(artifact.path),
                provenance or artifact.provenance(ModelProvenance),
                artifact.get_all("state"),
                artifact.get("trained/walks"),
                artifact.get("trained/subjects"),
                cohort=Cohort.read(artifact),
            )

    def save(self, path: PathName) -> None:
        with writing("model", Path(path)) as writer:
            self.write(writer)
            writer.describe(self.provenance)

    def write(self, writer: Writer) -> None:
        writer.put_all("state", self.state)
        writer.put("trained/walks", self.trained_walks)
        writer.put("trained/subjects", self.trained_subjects)
        if self.cohort:
            self.cohort.write(writer)

    @cached_property
    def method(self) -> Chain:
        """The fitted method. A file's word alone finds an installed one, and never imports another."""
        if self.given is not None:
            return self.given
        name = self.provenance.method
        if not self.provenance.installed:
            raise UsageError(
                f"{self.name}: its method, {name}, is not installed; "
                f"name it again, as in --method FILE.py:{name} (method= in Python)"
            )
        try:
            method = installed_method(name, **self.provenance.parameters)
        except UsageError as error:
            raise DataError(f"{self.name}: {error}") from None
        return self._restored(method)

    def using(self, method: Any) -> Self:
        """The same model, run by the method that the user names. None changes nothing."""
        if method is None:
            return self
        chain = make_method(method)
        if chain.name != self.provenance.method:
            raise DataError(f"{self.name}: was trained with {self.provenance.method}, and not {chain.name}")
        chain.set_params(**self.provenance.parameters)
        return replace(self, given=self._restored(chain))

    def _restored(self, method: Chain) -> Chain:
        if method.code_digest != self.provenance.code:
            log.warning("%s: the code of %s has changed since this was trained", self.name, method.name)
        method.matcher = self.provenance.matcher  # an earlier release may have given the method another
        return method.restore(self.state)

    def transform(self, samples: ArrayLike) -> np.ndarray:
        """Features (n, d) of plain arrays, with any groups side by side."""
        samples = np.asarray(checked_samples(samples))
        if white_level(samples.max()) != 1:
            raise DataError("the model learnt from samples whose walker is 1; divide grey levels by 255")
        return self.method.transform(samples)

    def learnt_from(self, walks: Walks) -> np.ndarray:
        """Which walks trained the model, under the same subject."""
        return np.isin(walks.digests ^ walks.subject_digests(), self.trained_walks ^ self.trained_subjects)

    def knows(self, walks: Walks) -> np.ndarray:
        """Which walks are of a person who trained the model, known by name or by a training walk."""
        by_name = np.isin(walks.subject_digests(), self.trained_subjects)
        renamed = walks.subjects[np.isin(walks.digests, self.trained_walks)]
        return by_name | np.isin(walks.subjects, renamed)

    def check_fits(self, name: str, sampling: Sampling) -> None:
        """Refuse samples of another size or kind than those that trained the model."""
        if sampling != self.provenance.preprocessing:
            raise DataError(
                f"{name}: holds {sampling} samples, but the model was trained on "
                f"{self.provenance.preprocessing} samples; "
                "preprocess both with the same --kind, --size and --frames"
            )

    def __repr__(self) -> str:
        training = self.provenance.training
        return (
            f"{self.provenance.method} model, trained on {training.samples:,} "
            f"{self.provenance.preprocessing} samples of {training.subjects:,} subjects"
        )
