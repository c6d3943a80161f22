"""SBDA's samples, its algorithm, and the figures of its properties."""

import numpy as np
from matplotlib.figure import Figure

from gaitsub.data.samples import Samples
from gaitsub.papers.findings import (
    Exhibit,
    Finding,
    Verdict,
    beats,
    figure_of,
    holds,
    is_level,
    is_no_worse,
    listed,
    tally,
)
from gaitsub.papers.folders import FigureFolder, Sweep
from gaitsub.pipeline.finished import Finished
from gaitsub.pipeline.report_plots import SBDA_OBJECTIVE
from gaitsub.report.pictures import Matrix, panels_figure, silhouettes_figure
from gaitsub.report.plots import numbered, steps_plot
from gaitsub.report.result import heading

FORMS = ("adaptive", "fixed", "paper", "dater")  # the labels of sbda-forms.toml
PAPERS_FRAME = (128, 88)
SHOWN_FRAMES = 7
SHOWN_WALKS = 4
SPARSE = 0.25  # the least share of zeros in a projection that is called sparse
ROUNDING = 1e-9  # of the objective, relative to itself
SEVERAL = 5  # iterations
CONVERGED = 0.01  # a share of the objective
SMALL_K = 3
PAPERS_LARGEST_K = 15
PAPERS_ALPHA = 0.01
SMALL_LAMBDA = 0.01


def averages(samples: Samples) -> Exhibit:
    """Fig. 1, of the first person in the gallery."""
    walks = samples.walks
    usable = np.flatnonzero(walks.counts)
    subject = samples.split().gallery.subjects[0]
    rows = {}
    for walk in usable[walks.subjects[usable] == subject][:SHOWN_WALKS]:
        first_two_halves = walks.spans(np.array([walk])).rows()[:2]
        cycle = np.concatenate(samples[first_two_halves], axis=2)
        frames = np.moveaxis(cycle, 2, 0)
        shown = np.linspace(0, len(frames) - 1, SHOWN_FRAMES).round().astype(int)
        rows[str(walks.paths[walk])] = np.array([*frames[shown], frames.mean(axis=0)])

    height, width = samples.provenance.shape[:2]
    finding = Finding(
        "Fig. 1",
        "A sample is the average of aligned silhouettes of 128x88.",
        f"The silhouettes are {height}x{width}.",
        Verdict.YES if (height, width) == PAPERS_FRAME else Verdict.OTHER_DATA,
    )
    title = f"Fig. 1: walks of subject {subject}, each with the average of its cycle on the right"
    return Exhibit([finding], plots={"averages": silhouettes_figure(title, rows)})


def algorithm(folder: FigureFolder) -> Exhibit:
    """Table I, in each of the solver's forms. The adaptive one is the default."""
    adaptive, fixed, paper, dater = (folder.methods[label] for label in FORMS)
    sparse = _projections(adaptive, "sbda")
    dense = _projections(dater, "dater")
    zeros = [float(np.mean(matrix == 0)) for matrix in sparse]
    dense_zeros = [float(np.mean(matrix == 0)) for matrix in dense]
    objectives = {"fixed form": fixed.state(SBDA_OBJECTIVE), "paper's form": paper.state(SBDA_OBJECTIVE)}
    fixed_rises, papers_rises = map(_rises, objectives.values())
    findings = [
        Finding(
            "Table I",
            "Both projections are sparse.",
            f"{listed(f'{share:.0%}' for share in zeros)} of the weights of P_U and P_V are exactly zero. "
            f"Of DATER's U and V, {listed(f'{share:.0%}' for share in dense_zeros)} are.",
            holds(min(zeros) >= SPARSE),
        ),
        Finding(
            "Table I",
            "The steps, as they are printed, recognise at least as well as DATER.",
            f"Mean rank-1 is {figure_of(paper.result.mean):.1f} in the paper's form, "
            f"{figure_of(adaptive.result.mean):.1f} in the default form and "
            f"{figure_of(dater.result.mean):.1f} for DATER.",
            is_no_worse(tally(paper.result), tally(dater.result)),
        ),
        Finding(
            "Theorem 4",
            "With fixed L1 weights, the objective never rises.",
            f"In {len(objectives['fixed form'])} iterations it rises {fixed_rises} times in the fixed form "
            f"and {papers_rises} times in the paper's.",
            holds(fixed_rises == papers_rises == 0),
        ),
    ]
    result = adaptive.result
    lines = {label: numbered(values) for label, values in objectives.items()}
    plots = {
        "sparse": _projections_plot(heading(result, "Table I: SBDA's projections"), sparse, "P_"),
        "objective": steps_plot(lines, "iteration", "objective", heading(result, "Theorem 4: the objective")),
        "collapsed": _projections_plot(
            heading(result, "SBDA's projections in the paper's form"), _projections(paper, "sbda"), "P_"
        ),
        "dense": _projections_plot(heading(result, "DATER's projections"), dense, ""),
    }
    return Exhibit(findings, plots=plots)


def _rises(objective: np.ndarray) -> int:
    return int(np.sum(np.diff(objective) > ROUNDING * objective[1:]))


def _projections(method: Finished, stage: str) -> list[np.ndarray]:
    return [method.state(f"{stage}/projections/{mode}") for mode in range(2)]


def _projections_plot(title: str, projections: list[np.ndarray], prefix: str) -> Figure:
    rows, columns = projections
    matrices = [
        Matrix(f"{prefix}U", rows, "row, from head to foot", "vector"),
        Matrix(f"{prefix}V", columns, "column", "vector"),
    ]
    return panels_figure(title, matrices)


def properties(folder: FigureFolder) -> Exhibit:
    """Fig. 2. The default form stops when its objective would rise, so convergence is of the fixed form."""
    iterations = Sweep(folder, "fixed form", "iterations")
    cardinality, alpha, mu = (Sweep(folder, "sbda", name) for name in ("cardinality", "alpha", "mu"))
    objective = iterations.methods[max(iterations.methods)].state(SBDA_OBJECTIVE)
    fall = 1 - objective[-1] / objective[0]
    left = objective[:SEVERAL][-1] / objective[-1] - 1
    larger = [each for value, each in cardinality.tallies.items() if value > PAPERS_LARGEST_K]
    findings = [
        Finding(
            "Fig. 2(a)",
            f"SBDA converges in several iterations, taken as to within {CONVERGED:.0%} in {SEVERAL}.",
            f"In the fixed form the objective falls by {fall:.1%} from iteration 1 to {len(objective)}. "
            f"After {SEVERAL} it is {left:.1%} above its last value.",
            holds(left < CONVERGED),
        ),
        Finding(
            "Fig. 2(b)",
            "A cardinality K over 15 gains nothing.",
            cardinality.found("K"),
            is_no_worse(cardinality.tallies[PAPERS_LARGEST_K], *larger),
        ),
        Finding(
            "Fig. 2(c)",
            "An L2 penalty of 0.01 is better than none.",
            alpha.found("alpha"),
            beats(alpha.tallies[PAPERS_ALPHA], alpha.tallies[0]),
        ),
        Finding(
            "Fig. 2(d)",
            "A mu far from 1 is better than 0.99.",
            mu.found("mu"),
            beats(mu.tallies[min(mu.tallies)], mu.tallies[max(mu.tallies)]),
        ),
    ]
    result = cardinality.results[PAPERS_LARGEST_K]
    title = heading(result, "Fig. 2(a): convergence")
    plots = {
        "fig2a": steps_plot({"fixed form": numbered(objective)}, "iteration", "objective", title),
        "fig2b": cardinality.plot("Fig. 2(b): the cardinality K"),
        "fig2c": alpha.plot("Fig. 2(c): the L2 penalty"),
        "fig2d": mu.plot("Fig. 2(d): the balance mu"),
    }
    for value in (SMALL_K, PAPERS_LARGEST_K):
        projections = _projections(cardinality.methods[value], "sbda")
        title = heading(result, f"SBDA's projections at K = {value}")
        plots[f"projections-{value}"] = _projections_plot(title, projections, "P_")
    return Exhibit(findings, plots=plots)


def robustness(folder: FigureFolder) -> Exhibit:
    """Fig. 3. Only the paper's form has a lambda to set."""
    multiplier = Sweep(folder, "one iteration as printed", "multiplier")
    iterations = Sweep(folder, "fixed form", "iterations")
    best = max(multiplier.results, key=lambda value: figure_of(multiplier.results[value].mean))
    dater = folder.results["dater"]
    small = [each for value, each in multiplier.tallies.items() if value <= SMALL_LAMBDA]
    findings = [
        Finding(
            "Fig. 3(a)",
            "Every small lambda does as well as the best one.",
            multiplier.found("lambda"),
            is_level(multiplier.tallies[best], *small),
        ),
        Finding(
            "Fig. 3(a)",
            "With a small lambda the rate is good, as DATER's is.",
            f"It is at most {figure_of(multiplier.results[best].mean):.1f}, "
            f"and DATER's is {figure_of(dater.mean):.1f}.",
            is_no_worse(multiplier.tallies[best], tally(dater)),
        ),
        Finding(
            "Fig. 3(b)",
            "The number of iterations hardly affects the rate.",
            iterations.found("iterations"),
            is_level(*iterations.tallies.values()),
        ),
    ]
    plots = {
        "fig3a": multiplier.plot("Fig. 3(a): a constant lambda"),
        "fig3b": iterations.plot("Fig. 3(b): the number of iterations"),
    }
    note = (
        "Fig. 3(a) is of one iteration of the paper's form. More iterations, or a larger lambda, "
        "shrink the projections to zero."
    )
    return Exhibit(findings, plots=plots, notes=[note])
