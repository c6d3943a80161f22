"""The table of walks, as samples, features and galleries hold it."""

import numpy as np

from gaitsub.steps.stored_artifact import Reader, Writer
from gaitsub.walks.table import Walks


def write_walks(writer: Writer, walks: Walks) -> None:
    labels = np.column_stack([column.astype(object) for column in walks.labels.values()])
    columns = np.array(list(walks.labels))
    writer.put_all(
        "walks", {"columns": columns, "labels": labels, "samples": walks.counts, "digest": walks.digests}
    )


def read_walks(reader: Reader) -> Walks:
    labels = dict(zip(reader.get("walks/columns").tolist(), reader.get("walks/labels").T, strict=True))
    # Each column at its own width, or short labels would be as large as the longest path.
    labels = {name: np.array(column.tolist(), str) for name, column in labels.items()}
    return Walks(labels, reader.get("walks/samples"), reader.get("walks/digest"))
