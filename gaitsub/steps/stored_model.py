"""The model artifact: a method's name, parameters and learnt arrays."""

from typing import Any, NamedTuple

import numpy as np

from gaitsub.errors import DataError
from gaitsub.methods import installed_method
from gaitsub.methods.chain import Chain
from gaitsub.steps.stored_artifact import Reader, Writer
from gaitsub.walks.table import Walks


class Model(NamedTuple):
    method: Chain
    about: dict[str, Any]
    trained_walks: np.ndarray  # the digest of each training walk
    trained_subjects: np.ndarray  # and of its subject

    def learnt_from(self, walks: Walks) -> np.ndarray:
        """Which walks trained the model, under the same subject."""
        return np.isin(walks.digests ^ walks.subject_digests(), self.trained_walks ^ self.trained_subjects)

    def knows(self, walks: Walks) -> np.ndarray:
        """Which walks are of a person who trained the model, known by name or by a training walk."""
        renamed = walks.subjects[np.isin(walks.digests, self.trained_walks)]
        return np.isin(walks.subject_digests(), self.trained_subjects) | np.isin(walks.subjects, renamed)

    def check_fits(self, path: object, about: dict[str, Any]) -> None:
        """Refuse samples of another size or kind than those that trained the model."""
        theirs, ours = (
            f"{'x'.join(map(str, each['shape']))} {each['preprocessing']['kind']}"
            for each in (about, self.about)
        )
        if theirs != ours:
            raise DataError(
                f"{path}: holds {theirs} samples, but the model was trained on {ours} samples; "
                "preprocess both with the same --kind, --size and --frames"
            )


def write_model(writer: Writer, model: Model) -> None:
    writer.put_all("state", model.method.state())
    writer.put_all("trained", {"walks": model.trained_walks, "subjects": model.trained_subjects})


def read_model(reader: Reader) -> Model:
    """From a model file, or from a gallery, which holds its model whole."""
    about = reader.about if reader.kind == "model" else reader.about["model"]
    method = installed_method(about["method"], **about["parameters"]).restore(reader.get_all("state"))
    return Model(method, about, reader.get("trained/walks"), reader.get("trained/subjects"))
