"""Gather what the page shows from a `run` or `compare` folder."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from matplotlib.figure import Figure

from gaitsub import __version__
from gaitsub.errors import DataError
from gaitsub.pipeline.config import Evaluation, override
from gaitsub.report.comparison import comparison_notes, comparison_tables
from gaitsub.report.figures import figure_bytes, styled
from gaitsub.report.page import render_page
from gaitsub.report.plots import Lines, cmc_plot, det_plot, line_plot, view_heat_map
from gaitsub.report.tables import Table, caveats, heading, rank_name, result_notes, result_tables
from gaitsub.report.text import accounting
from gaitsub.steps.compare import method_folder
from gaitsub.steps.evaluate import Evaluated, evaluate
from gaitsub.steps.experiment import COMPARISON, FEATURES, MODEL, RESULTS, SAMPLES, read_record
from gaitsub.steps.info import info
from gaitsub.steps.mistakes import worst_mistakes
from gaitsub.steps.show import projections_of
from gaitsub.steps.stored_artifact import Reader
from gaitsub.steps.stored_samples import SamplesFile
from gaitsub.store.atomic import SIGNATURE, check_signed, write_signed

EXCLUSIONS = 500


def report(folder: Path, output: Path, plot_folder: Path | None, plot_format: str) -> None:
    check_signed(output, [folder / name for name in (RESULTS, COMPARISON)])
    comparison, record = _records(folder)
    if not (comparison or (folder / FEATURES).exists()):
        raise DataError(f"{folder}: not a finished folder of `gaitsub run` or `gaitsub compare`")
    places = {label: method_folder(folder, label) for label in comparison.get("methods", ())}
    for label, place in places.items():
        if read_record(place / RESULTS).get("key") != comparison["methods"][label]["key"]:
            raise DataError(f"{place}: was changed by a `compare` that did not finish; run it again")
    places = places or {Reader(folder / FEATURES, "features").about["method"]: folder}
    samples = SamplesFile(folder / SAMPLES)
    models = {label: _matching_model(place, samples) for label, place in places.items()}

    options = msgspec.convert((comparison or record).get("evaluation", {}), Evaluation)
    done = {
        label: evaluate(place / FEATURES, None, override(options, curve=True))
        for label, place in places.items()
    }
    best = comparison["best"] if comparison else next(iter(done))
    # A record may hold the mean of several splits, of which the folder keeps only the first.
    recorded = record.get("result", {})
    result = (
        comparison["methods"][best] if comparison else recorded if "splits" in recorded else done[best].result
    )

    with styled():
        figures = dict(_plots(done, best, models, comparison.get("methods", {})))
        projections = projections_of(models[best])
        page = render_page(
            generator=SIGNATURE,
            title=heading(result, f"{len(done)} methods" if comparison else best),
            caveats=caveats(result),
            tables=comparison_tables(comparison) if comparison else [next(result_tables(result))],
            notes=comparison_notes(comparison) if comparison else result_notes(result),
            plots={name: figure_bytes(figure, "png", SIGNATURE) for name, figure in figures.items()},
            projections=projections and figure_bytes(projections, "png", SIGNATURE),
            best=best,
            mistakes=list(worst_mistakes(done[best], samples)),
            accounting=accounting(samples.about),
            exclusions=_exclusions(samples.path),
            settings=_settings(samples, models, done[best].result, options),
        )
        for name, figure in (figures | {"projections": projections}).items():
            if plot_folder and figure:
                write_signed(
                    plot_folder / f"{name}.{plot_format}", figure_bytes(figure, plot_format, SIGNATURE)
                )
    write_signed(output, page)


def _records(folder: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The comparison or the run, whichever was written last. A folder made step by step has neither."""
    written = [path for path in (folder / RESULTS, folder / COMPARISON) if path.is_file()]
    if written and max(written, key=lambda path: path.stat().st_mtime).name == COMPARISON:
        return read_record(folder / COMPARISON), {}
    return {}, read_record(folder / RESULTS)


def _matching_model(place: Path, samples: SamplesFile) -> Reader:
    model, inputs = Reader(place / MODEL, "model"), Reader(place / FEATURES, "features").about["inputs"]
    if inputs != {"model": model.about["digest"], "samples": samples.about["digest"]}:
        raise DataError(f"{place / FEATURES}: was not made from {model.path} and {samples.path}; run again")
    return model


def _plots(
    done: dict[str, Evaluated], best: str, models: dict[str, Reader], compared: dict[str, Any]
) -> Iterator[tuple[str, Figure]]:
    results = {label: each.result for label, each in done.items()}
    title, key = heading(results[best], "Methods" if compared else best), next(iter(results[best]["mean"]))
    curves = results if compared else results[best]["probes"]
    yield "cmc", cmc_plot({name: each["cmc"] for name, each in curves.items() if each["cmc"]}, title)
    yield "det", det_plot({label: each.trials.histograms for label, each in done.items()}, title)
    for name, level, unit in (
        ("features", "mean", "sequence"),
        ("features-samples", "sample_mean", "sample"),
    ):
        lines: Lines = {
            label: ([at["features"] for at in result["curve"]], [at[level][key] for at in result["curve"]])
            for label, result in results.items()
            if "curve" in result
        }
        if lines:
            figure = line_plot(lines, "features in each group", f"{unit} CCR at {rank_name(key)}, %", title)
            figure.axes[0].set_xscale("log")
            figure.axes[0].xaxis.set_major_formatter("{x:g}")
            yield name, figure
    for number, (name, probes) in enumerate(results[best]["probes"].items(), 1):
        if "views" in probes:
            yield (
                f"views-{number}",
                view_heat_map(probes["views"], heading(results[best], f"{best}, {name}, rank-1")),
            )
    if compared:
        yield from _sweep_plots(compared, key, title)
        histories = {
            label: model.get("state/sbda/objective")
            for label, model in models.items()
            if "state/sbda/objective" in model
        }
        lines = {
            label: (np.arange(1, len(values) + 1), values)
            for label, values in histories.items()
            if len(values)
        }
        if lines:
            yield "convergence", line_plot(lines, "iteration", "objective", title)


def _sweep_plots(results: dict[str, Any], key: str, title: str) -> Iterator[tuple[str, Figure]]:
    """A plot for each parameter that a sweep varied. Its results are labelled 'method name=value'."""
    sweeps: dict[str, dict[str, list[tuple[str, float]]]] = {}
    for label, result in results.items():
        method, _, setting = label.rpartition(" ")
        name, _, value = setting.partition("=")
        if method and name in result["parameters"]:
            sweeps.setdefault(name, {}).setdefault(method, []).append((value, result["mean"][key]))
    for name, methods in sweeps.items():
        lines = {
            method: ([x for x, _ in points], [y for _, y in points]) for method, points in methods.items()
        }
        yield f"sweep-{name}", line_plot(lines, name, f"mean CCR at {rank_name(key)}, %", title)


def _exclusions(path: Path) -> Table:
    rows = [[each["level"], each["path"], each["reason"]] for each in info(path)["excluded"]]
    title = f"The first {EXCLUSIONS} of {len(rows):,}; gaitsub info lists all" * (len(rows) > EXCLUSIONS)
    return Table(title, ["level", "path", "reason"], rows[:EXCLUSIONS])


def _settings(
    samples: SamplesFile, models: dict[str, Reader], result: dict[str, Any], options: Evaluation
) -> Table:
    values = {
        "gaitsub": __version__,
        "source": samples.about["source"],
        "samples digest": samples.about["digest"],
        "preprocessing": samples.about["preprocessing"],
        "protocol": result["protocol"],
        "evaluation": msgspec.to_builtins(options),
    }
    values |= {label: model.about["parameters"] | model.about["matcher"] for label, model in models.items()}
    rows = [[name, value if isinstance(value, str) else json.dumps(value)] for name, value in values.items()]
    return Table("", ["setting", "value"], rows)
