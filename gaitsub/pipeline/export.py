"""Samples or features as plain arrays with labels, for those who train or score elsewhere."""

import logging
from pathlib import Path

import numpy as np

from gaitsub.algebra.stacks import Stack
from gaitsub.data.features import Features
from gaitsub.data.rows import PathName, WalkRows
from gaitsub.data.samples import Samples
from gaitsub.errors import DataError, UsageError, concerning
from gaitsub.evaluation.protocol import Protocol
from gaitsub.evaluation.sets import split_walks
from gaitsub.pipeline.inputs import as_features, as_samples, holds_artifact
from gaitsub.store.artifact import kind_of
from gaitsub.store.npz import write_npz
from gaitsub.store.outputs import check_text_output
from gaitsub.walks.spans import span_rows

log = logging.getLogger(__name__)


def export(
    source: Samples | Features | PathName,
    output: PathName,
    *,
    protocol: PathName | None = None,
    partition: PathName | None = None,
) -> None:
    """Write an .npz file with a row for each sample. docs/your-features.md lists its arrays.

    Args:
        source: Samples or features, or their file.
        protocol, partition: Those whose sets are marked, by default the ones that the source records.
    """
    path = Path(output)
    if path.suffix.lower() != ".npz":
        raise UsageError(f"{path}: an export is an .npz file; give it that ending")
    check_text_output(path, "export")
    rows = _samples_or_features(source)
    counts = rows.walks.counts
    arrays: dict[str, Stack] = {
        "samples" if isinstance(rows, Samples) else "features": rows.stack(),
        "sample": span_rows(np.zeros_like(counts), counts),
        **_sets(rows, rows.choose_protocol(protocol, partition)),
    }
    if rows.provenance.synthetic:
        arrays["synthetic"] = np.ones(len(rows), bool)
    if taken := arrays.keys() & rows.walks.labels.keys():
        raise DataError(f"{rows.name}: an export has an array called {min(taken)} already; rename that label")
    with rows.opened():
        write_npz(path, arrays | rows.labels, plain=["features"])  # which would hardly shrink
    log.info("exported %d rows of %d walks", len(rows), np.count_nonzero(counts))
    if not counts.all():
        log.warning("%d walks were lost in preprocessing, and have no rows", np.sum(counts == 0))


def _samples_or_features(source: Samples | Features | PathName) -> WalkRows:
    if isinstance(source, Samples):
        return source
    if not (isinstance(source, Features) or (holds_artifact(source) and kind_of(Path(source)) == "features")):
        return as_samples(source)
    features = as_features(source)
    if features.matrix is not None:
        raise DataError(f"{features.name}: holds a matrix of scores, and no features to export")
    return features


def _sets(rows: WalkRows, protocol: Protocol | None) -> dict[str, np.ndarray]:
    """A mask (rows,) for each set, since a row may be in several."""
    if protocol is None:
        return {}
    if protocol.needs_partition and not protocol.partition and "set" not in rows.walks.labels:
        log.info("no sets are marked, since %s needs a --partition", protocol.name)
        return {}
    with concerning(rows.name):
        split = split_walks(protocol, rows.walks)
    sets = {"train": split.train, "gallery": split.gallery}
    sets |= {f"gallery_{name}": spans for name, spans in split.galleries.items()}
    sets |= {f"probe_{name}": spans for name, spans in split.probes.items()}
    if len(split.distractors.walks):
        sets["distractors"] = split.distractors
    return {f"in_{name}": np.isin(np.arange(len(rows)), spans.rows()) for name, spans in sets.items()}
