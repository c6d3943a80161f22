"""One page of tables, plots and mistakes on a finished folder."""

import json
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
from matplotlib.figure import Figure

from gaitsub import __version__
from gaitsub.data.comparison import Comparison
from gaitsub.data.rows import PathName
from gaitsub.data.samples import Samples
from gaitsub.errors import UsageError
from gaitsub.pipeline.finished import FinishedFolder, open_finished
from gaitsub.pipeline.mistakes import worst_mistakes
from gaitsub.report.comparison import rank_tables
from gaitsub.report.figures import FORMATS, figure_bytes, styled
from gaitsub.report.page import render_page
from gaitsub.report.pictures import model_figure
from gaitsub.report.plots import Lines, cmc_plot, det_plot, features_plot, line_plot, view_heat_map
from gaitsub.report.result import caveats, heading, rank_name, rates_table, shown_ranks
from gaitsub.report.tables import Cell, Table
from gaitsub.runtime.threads import threads
from gaitsub.store.atomic import SIGNATURE, check_folder
from gaitsub.store.outputs import check_text_output, write_output

SHOWN_EXCLUSIONS = 500
USUAL_PLOT_FORMAT = "pdf"
SBDA_OBJECTIVE = "sbda/objective"

Plots = Iterator[tuple[str, Figure]]


def report(
    folder: PathName,
    output: PathName,
    *,
    plots: PathName | None = None,
    plot_format: str | None = None,
    jobs: int | None = None,
) -> None:
    """Write one HTML page to `output`. The folder `plots` also gets each plot, as png, svg or pdf."""
    if plot_format and plots is None:
        raise UsageError("--plot-format is the format of --plots; give both, or neither")
    form = plot_format or USUAL_PLOT_FORMAT
    if form not in FORMATS:
        raise UsageError(f"the plots' format must be one of {', '.join(FORMATS)}, not '{form}'")
    check_text_output(Path(output), "page")
    if plots is not None:
        check_folder(Path(plots))
    with threads(jobs):
        finished = open_finished(Path(folder))

    with styled():
        figures = dict(_plots(finished))
        model = finished.methods[finished.best].model()
        projections = model_figure(model.provenance.method, model.state, model.provenance.shape)
        page = _page(finished, figures, projections)
        if projections:
            figures["projections"] = projections
        if plots is not None:
            files = {Path(plots, f"{name}.{form}"): figure for name, figure in figures.items()}
            for path in files:
                check_text_output(path, "picture")
            for path, figure in files.items():
                write_output(path, "picture", figure_bytes(figure, form, SIGNATURE))
    write_output(Path(output), "page", page)


def _page(finished: FinishedFolder, figures: dict[str, Figure], projections: Figure | None) -> str:
    best = finished.methods[finished.best]
    comparison = finished.comparison
    return render_page(
        generator=SIGNATURE,
        title=heading(best.result, f"{len(finished.methods)} methods" if comparison else finished.best),
        caveats=caveats(best.result),
        tables=rank_tables(comparison) if comparison else [rates_table(best.result)],
        notes=(comparison or best.result).footnotes(),
        plots={name: figure_bytes(figure, "png", SIGNATURE) for name, figure in figures.items()},
        projections=projections and figure_bytes(projections, "png", SIGNATURE),
        best=finished.best,
        mistakes=list(worst_mistakes(best.scored, finished.samples)),
        accounting=str(finished.samples),
        exclusions=_exclusions(finished.samples),
        settings=_settings(finished),
    )


def _plots(finished: FinishedFolder) -> Plots:
    results = {label: each.scored.result for label, each in finished.methods.items()}
    best = results[finished.best]
    title = heading(best, "Methods" if finished.comparison else finished.best)
    key = shown_ranks(best)[0]

    if finished.comparison:
        curves = {label: result.cmc for label, result in results.items()}
    else:
        curves = {name: probes.cmc for name, probes in best.probes.items() if probes.cmc}
    yield "cmc", cmc_plot(curves, title)
    histograms = {label: each.scored.trials.histograms for label, each in finished.methods.items()}
    yield "det", det_plot(histograms, title)

    by_walk: Lines = {}
    by_sample: Lines = {}
    for label, result in results.items():
        if result.curve:
            counts = [point.features for point in result.curve]
            by_walk[label] = (counts, [point.mean[key] for point in result.curve])
            by_sample[label] = (counts, [point.sample_mean[key] for point in result.curve])
    if by_walk:
        yield "features", features_plot(by_walk, f"sequence CCR at {rank_name(key)}, %", title)
        yield "features-samples", features_plot(by_sample, f"sample CCR at {rank_name(key)}, %", title)

    for number, (name, probes) in enumerate(best.probes.items(), 1):
        if probes.views:
            yield (
                f"views-{number}",
                view_heat_map(probes.views, heading(best, f"{finished.best}, {name}, rank-1")),
            )
    if finished.comparison:
        yield from _sweep_plots(finished.comparison, key)
        yield from _convergence_plots(finished, title)


def _sweep_plots(comparison: Comparison, key: str) -> Plots:
    """A plot for each parameter that a sweep varied. Its results are labelled 'method name=value'."""
    sweeps: dict[str, Lines] = {}
    for label, result in comparison.methods.items():
        method, _, setting = label.rpartition(" ")
        name, _, value = setting.partition("=")
        if method and name in result.record.parameters and name.isidentifier():
            values, rates = sweeps.setdefault(name, {}).setdefault(method, ([], []))
            values.append(value)
            rates.append(result.mean[key])
    title = heading(comparison.first, "Methods")
    for name, lines in sweeps.items():
        yield f"sweep-{name}", line_plot(lines, name, f"mean CCR at {rank_name(key)}, %", title)


def _convergence_plots(finished: FinishedFolder, title: str) -> Plots:
    lines: Lines = {}
    for label, method in finished.methods.items():
        objective = method.model().state.get(SBDA_OBJECTIVE, np.zeros(0))
        if len(objective):
            lines[label] = (np.arange(1, len(objective) + 1), objective)
    if lines:
        yield "convergence", line_plot(lines, "iteration", "objective", title)


def _exclusions(samples: Samples) -> Table:
    exclusions = samples.exclusions
    rows: list[list[Cell]] = [[each.level, each.path, each.reason] for each in exclusions[:SHOWN_EXCLUSIONS]]
    title = ""
    if len(exclusions) > len(rows):
        title = f"The first {len(rows)} of {len(exclusions):,}; gaitsub info lists all"
    return Table(title, ["level", "path", "reason"], rows)


def _settings(finished: FinishedFolder) -> Table:
    provenance = finished.samples.provenance
    best = finished.methods[finished.best].result
    rows: list[list[Cell]] = [
        ["gaitsub", __version__],
        ["source", provenance.source],
        ["samples digest", provenance.digest],
        ["preprocessing", str(provenance.preprocessing)],
        ["protocol", best.protocol],
        ["evaluation", json.dumps(best.record.evaluation)],
    ]
    for label, method in finished.methods.items():
        result = method.scored.result
        rows.append([label, json.dumps(result.record.parameters | msgspec.to_builtins(result.matcher))])
    return Table("", ["setting", "value"], rows)
