"""Draw an artifact."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from gaitsub.errors import DataError, UsageError
from gaitsub.report.figures import FORMATS, figure_bytes, styled
from gaitsub.report.pictures import SeenWalk, features_figure, model_figure, walks_figure
from gaitsub.steps.stored_artifact import Reader
from gaitsub.steps.stored_samples import PREVIEW_FRAMES, SamplesFile, decode
from gaitsub.steps.stored_walks import read_walks
from gaitsub.store.atomic import SIGNATURE, write_signed
from gaitsub.walks.table import Walks

USUAL_WALKS, MOST_WALKS, MOST_SUBJECTS = 6, 24, 10


def show(path: Path, output: Path, wanted: Sequence[str]) -> None:
    if (form := output.suffix.lower()[1:]) not in FORMATS:
        raise UsageError(f"{output}: the picture must end in .{', .'.join(FORMATS)}")
    reader = Reader(path)
    with styled():
        draw = {"samples": _walks, "features": _features}.get(reader.kind)
        figure = draw(reader, wanted) if draw else projections_of(reader)
        if figure is None:
            raise DataError(f"{path}: this method learns nothing that could be drawn")
        write_signed(output, figure_bytes(figure, form, SIGNATURE), [path])


def projections_of(reader: Reader) -> Figure | None:
    about = reader.about.get("model", reader.about)
    return model_figure(about["method"], reader.get_all("state"), tuple(about["shape"]))


def _chosen(path: Path, walks: Walks, wanted: Sequence[str]) -> np.ndarray:
    named = [not wanted or any(text in each for text in wanted) for each in walks.paths]
    if not len(chosen := np.flatnonzero((walks.counts > 0) & named)):
        raise DataError(f"{path}: no usable walk has {' or '.join(wanted)} in its path; see `gaitsub info`")
    return chosen


def _walks(reader: Reader, wanted: Sequence[str]) -> Figure:
    samples = SamplesFile(reader.path)
    walks, chosen = samples.walks, _chosen(reader.path, samples.walks, wanted)
    count = min(len(chosen), MOST_WALKS if wanted else USUAL_WALKS)

    def part(name: str, walk: int) -> np.ndarray:
        lengths = samples.get(f"walks/{name}")
        return samples.get(name, slice(lengths[:walk].sum(), lengths[: walk + 1].sum()))

    seen = []
    for walk in chosen[np.linspace(0, len(chosen) - 1, count).astype(int)]:
        title = (
            f"{walks.paths[walk]}: subject {walks.subjects[walk]}"
            + " (synthetic)" * samples.about["synthetic"]
        )
        shown = SeenWalk(title, samples.stream()[walks.spans(np.array([walk])).rows()])
        if "aligned" in samples:
            row = samples.rows("aligned", np.array([np.count_nonzero(walks.counts[:walk])]))
            period = float(samples.get("walks/period", walk))
            title += f", period {period:.1f} frames" if np.isfinite(period) else ", no whole cycle"
            aligned = decode(row, (PREVIEW_FRAMES, *samples.shape[:2]))[0]
            shown = SeenWalk(title, shown.samples, aligned, part("signal", walk), part("cuts", walk))
        seen.append(shown)
    return walks_figure(seen)


def _features(reader: Reader, wanted: Sequence[str]) -> Figure:
    walks = read_walks(reader)
    chosen = _chosen(reader.path, walks, wanted)
    spans = walks.spans(
        chosen[np.isin(walks.subjects[chosen], np.unique(walks.subjects[chosen])[:MOST_SUBJECTS])]
    )
    return features_figure(
        reader.rows("features", spans.rows())[:, 0], walks.subjects[spans.walks].repeat(spans.counts)
    )
