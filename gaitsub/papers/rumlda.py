"""R-UMLDA's figures. Each function takes the folder that the config of its name leaves."""

from dataclasses import replace

import msgspec
import numpy as np
from matplotlib.figure import Figure

from gaitsub.data.result import Result
from gaitsub.data.samples import Samples
from gaitsub.papers.findings import (
    Exhibit,
    Finding,
    Verdict,
    beats,
    exceeds,
    figure_of,
    holds,
    listed,
    named,
    tally,
)
from gaitsub.papers.folders import FigureFolder, Sweep
from gaitsub.pipeline.finished import Finished
from gaitsub.pipeline.report_plots import plot_of_curves
from gaitsub.report.pictures import Matrix, panels_figure, silhouettes_figure
from gaitsub.report.plots import numbered, rate_plot, steps_plot
from gaitsub.report.result import heading
from gaitsub.report.tables import Cell, Table

UNCORRELATED = 0.001
PAPERS_GALLERY = (725, 71, (64, 44, 20))  # samples, subjects and shape
FEW_FEATURES = 5
# The paper's scatter ratios fall under these levels after so many features.
PAPERS_RATIOS = {1: 11, 0.5: 24}
SCATTER_RATIOS = "rumlda/scatter_ratios"


def algorithm(folder: FigureFolder) -> Exhibit:
    """Fig. 1."""
    rumlda = folder.methods["rumlda"]
    training = rumlda.features.pick(rumlda.score().split.train).array()[:, 0]
    correlations = np.corrcoef(training.T)
    count = len(correlations)
    with_earlier = np.abs(np.tril(correlations, -1)).max(axis=1)
    highest_so_far = np.maximum.accumulate(with_earlier)
    uncorrelated = int(np.sum(highest_so_far < UNCORRELATED))
    found = f"The first {uncorrelated} of {count} features have correlations under {UNCORRELATED}."
    if uncorrelated < count:
        longest = max(folder.samples.provenance.shape)
        found += f" The longest mode has {longest} entries, which is the limit."
    finding = Finding(
        "Fig. 1", "All 70 features are uncorrelated on the training set.", found, holds(uncorrelated == count)
    )
    title = heading(rumlda.result, "Fig. 1: correlations of the training features")
    matrix = Matrix("", correlations, "feature", "feature", "correlation")
    return Exhibit([finding], plots={"correlations": panels_figure(title, [matrix])})


def unfolded_samples(samples: Samples) -> Exhibit:
    """Fig. 2."""
    gallery = samples.split().gallery
    subjects, firsts = np.unique(gallery.subjects, return_index=True)
    shape = tuple(samples.provenance.shape)
    finding = Finding(
        "Fig. 2",
        "The gallery has 725 half cycles of 71 subjects, each 64x44x20.",
        f"It has {len(gallery)} of {len(subjects)} subjects, each {'x'.join(map(str, shape))}.",
        Verdict.YES if (len(gallery), len(subjects), shape) == PAPERS_GALLERY else Verdict.OTHER_DATA,
    )
    rows = {f"subject {gallery.subjects[first]}": np.moveaxis(gallery[first], 2, 0) for first in firsts[:2]}
    return Exhibit([finding], plots={"samples": silhouettes_figure("Fig. 2: two samples, unfolded", rows)})


def regularisation(folder: FigureFolder) -> Exhibit:
    """Fig. 3. The weakest regularisation stands for plain UMLDA."""
    sweep = Sweep(folder, "rumlda", "eta")
    methods = {f"eta {eta:g}": method for eta, method in sweep.methods.items()}
    training = {label: _on_training(method) for label, method in methods.items()}
    test = {label: method.scored.result for label, method in methods.items()}
    training_rates = list(_sample_rates(training).values())
    test_rates = list(_sample_rates(test).values())
    at_etas = sweep.at("eta")
    findings = [
        Finding(
            "Fig. 3(a)",
            "The strongest regularisation fits the training samples worse than the weakest.",
            f"Training sample CCR is {listed(training_rates)} {at_etas}.",
            exceeds(training_rates[0], training_rates[-1]),
        ),
        Finding(
            "Fig. 3(b)",
            "It classifies the test samples better.",
            f"Test sample CCR is {listed(test_rates)} {at_etas}.",
            exceeds(test_rates[-1], test_rates[0]),
        ),
    ]
    rows: list[list[Cell]] = [
        [label, int(test[label].features), *rates]
        for label, *rates in zip(test, training_rates, test_rates, strict=True)
    ]
    table = Table("Sample CCR at rank-1, %", ["", "features", "training", "test"], rows)
    plots = {
        "fig3a": _curves("Fig. 3(a): training samples", training, "sample"),
        "fig3b": _curves("Fig. 3(b): test samples", test, "sample"),
    }
    return Exhibit(findings, [table], plots)


def _on_training(method: Finished) -> Result:
    return method.score(on_training=True, curve=True).result


def _sample_rates(results: dict[str, Result]) -> dict[str, float]:
    return {label: figure_of(result.sample_mean) for label, result in results.items()}


def _sequence_rates(results: dict[str, Result]) -> dict[str, float]:
    return {label: figure_of(result.mean) for label, result in results.items()}


def _curves(topic: str, results: dict[str, Result], unit: str) -> Figure:
    curves = {label: result.curve or [] for label, result in results.items()}
    return plot_of_curves(curves, unit, "rank1", heading(next(iter(results.values())), topic))


def _leads(rates: dict[str, float]) -> Verdict:
    return exceeds(rates["rumlda"], *(rate for label, rate in rates.items() if label != "rumlda"))


def against_rivals(folder: FigureFolder) -> Exhibit:
    """Fig. 4."""
    methods = folder.methods
    gallery = {label: _on_training(method) for label, method in methods.items()}
    probes = {label: method.scored.result for label, method in methods.items()}
    few = {
        label: method.score(features=FEW_FEATURES, curve=False).result for label, method in methods.items()
    }
    rivals = [label for label in methods if label != "rumlda"]
    with_all = f"With {probes['rumlda'].features} features"

    ratios = methods["rumlda"].state(SCATTER_RATIOS)
    last_above = {level: _last_reaching(level, ratios) for level in PAPERS_RATIOS}
    findings = [
        Finding(
            "Fig. 4(a)",
            "R-UMLDA separates the gallery better than MPCA and DTROD.",
            f"{with_all}, gallery sample CCR is {named(_sample_rates(gallery))}.",
            _leads(_sample_rates(gallery)),
        ),
        Finding(
            "Fig. 4(b)",
            "It is the best of the three on the probes' samples.",
            f"{with_all}, sample CCR is {named(_sample_rates(probes))}.",
            _leads(_sample_rates(probes)),
        ),
        Finding(
            "Fig. 4(c)",
            "It is the best on the probes' sequences.",
            f"{with_all}, sequence CCR is {named(_sequence_rates(probes))}.",
            beats(tally(probes["rumlda"]), *(tally(probes[label]) for label in rivals)),
        ),
        Finding(
            "Fig. 4(c)",
            "Its first few features are the most powerful.",
            f"With {FEW_FEATURES} features, sequence CCR is {named(_sequence_rates(few))}.",
            beats(tally(few["rumlda"]), *(tally(few[label]) for label in rivals)),
        ),
        Finding(
            "Section 4",
            "Its scatter ratios are under 1 after 11 features, and under 0.5 after 24.",
            f"They are under 1 after {last_above[1]} features, and under 0.5 after {last_above[0.5]}.",
            holds(all(last_above[level] <= count for level, count in PAPERS_RATIOS.items())),
        ),
    ]
    title = heading(probes["rumlda"], "Scatter ratios of the training features")
    plots = {
        "fig4a": _curves("Fig. 4(a): gallery samples", gallery, "sample"),
        "fig4b": _curves("Fig. 4(b): probe samples", probes, "sample"),
        "fig4c": _curves("Fig. 4(c): probe sequences", probes, "sequence"),
        "scatter-ratios": steps_plot({"rumlda": numbered(ratios)}, "feature", "between over within", title),
    }
    return Exhibit(findings, [_curve_table(gallery, probes)], plots)


def _last_reaching(level: float, ratios: np.ndarray) -> int:
    """The number, from 1, of the last feature whose ratio reaches the level, or 0 if none does."""
    numbers = np.flatnonzero(ratios >= level) + 1
    return int(numbers.max(initial=0))


def _curve_table(gallery: dict[str, Result], probes: dict[str, Result]) -> Table:
    rows: list[list[Cell]] = []
    for label in probes:
        for own, other in zip(gallery[label].curve or [], probes[label].curve or [], strict=True):
            rates = own.sample_mean["rank1"], other.sample_mean["rank1"], other.mean["rank1"]
            rows.append([label, int(own.features), *rates])
    header = ["method", "features", "gallery samples", "probe samples", "probe sequences"]
    return Table("CCR at rank-1, %", header, rows)


def aggregation(folder: FigureFolder) -> Exhibit:
    """The journal version's claim. All is matched as the aggregate is, so only the learners differ."""
    aggregate = folder.methods["rumlda-a"]
    count = int(aggregate.result.groups)
    alone = [_with_learners(aggregate, slice(number, number + 1)) for number in range(count)]
    together = [_with_learners(aggregate, slice(0, number + 1)) for number in range(count)]
    best = max(alone, key=lambda result: figure_of(result.mean))
    matcher = aggregate.result.matcher
    single = folder.methods["rumlda"]
    matched_alike = single.score(matcher=matcher.rule, distance=matcher.distance).result

    by_sequence = figure_of(aggregate.result.mean)
    by_sample = figure_of(aggregate.result.sample_mean)
    best_by_sample = max(figure_of(result.sample_mean) for result in alone)
    findings = [
        Finding(
            "Journal version",
            "Aggregating differently regularised learners beats any one of them, by sequence.",
            f"All {count} together have a sequence CCR of {by_sequence:.1f}, and the best alone has "
            f"{figure_of(best.mean):.1f}.",
            beats(tally(aggregate.result), tally(best)),
        ),
        Finding(
            "Journal version",
            "It does so by sample too.",
            f"Together they have a sample CCR of {by_sample:.1f}, and the best alone {best_by_sample:.1f}.",
            exceeds(by_sample, best_by_sample),
        ),
        Finding(
            "Our question",
            "The aggregate also beats one learner that starts from LDA, as in the first paper.",
            f"Matched alike, rumlda-a has {by_sequence:.1f} and rumlda {figure_of(matched_alike.mean):.1f}. "
            f"With its own matcher rumlda has {figure_of(single.result.mean):.1f}.",
            beats(tally(aggregate.result), tally(matched_alike)),
        ),
    ]
    lines = {
        "the first so many together": numbered([figure_of(result.mean) for result in together]),
        "that learner alone": numbered([figure_of(result.mean) for result in alone]),
    }
    plot = rate_plot(lines, "learner", "sequence CCR at rank-1, %", heading(best, "Aggregation"))
    plot.axes[0].locator_params(axis="x", integer=True)
    note = "The best learner is chosen on the probes, which favours it."
    return Exhibit(findings, plots={"aggregation": plot}, notes=[note])


def _with_learners(aggregate: Finished, learners: slice) -> Result:
    features = aggregate.features
    rows = features.array()[:, learners]
    provenance = msgspec.structs.replace(features.provenance, shape=rows.shape[1:])
    part = replace(features, provenance=provenance, rows=rows, artifact=None)
    return replace(aggregate, features=part).score().result
