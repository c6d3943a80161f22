"""A page for each figure and table, under the name of its make target."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from gaitsub.data.rows import PathName
from gaitsub.data.samples import Samples
from gaitsub.errors import DataError, choose, concerning
from gaitsub.papers import rumlda, sbda_figures, sbda_tables
from gaitsub.papers.findings import LEVEL, MARGIN, Exhibit
from gaitsub.papers.folders import FigureFolder
from gaitsub.pipeline.experiment import SAMPLES
from gaitsub.pipeline.inputs import as_samples
from gaitsub.pipeline.page_files import PageFiles
from gaitsub.pipeline.report import settings_table
from gaitsub.report.figures import styled
from gaitsub.report.page import render_page
from gaitsub.report.result import SYNTHETIC, caveats, with_caveats
from gaitsub.report.tables import Table, render
from gaitsub.runtime.threads import threads

RUMLDA = (
    'Lu, Plataniotis and Venetsanopoulos, "Uncorrelated multilinear discriminant analysis with '
    'regularization for gait recognition", 2007'
)
JOURNAL = "Lu, Plataniotis and Venetsanopoulos, IEEE TNN 20(1), 2009"
SBDA = (
    'Lai, Xu, Jin and Zhang, "Human gait recognition via sparse discriminant projection learning", '
    "IEEE TCSVT, 2014"
)
RULES = (
    f"Two sequence rates differ if a paired test gives p under {LEVEL}, with Holm's correction within the "
    f"claim. Two sample rates differ if they are {MARGIN} points apart."
)
LINE_WIDTH = 100


class Page(NamedTuple):
    """How one figure or table is redone.

    Attributes:
        draw: Takes the folder that `config` leaves, or the samples if there is no config.
        labels: The methods of the config that `draw` looks up.
    """

    title: str
    paper: str
    draw: Callable[[Any], Exhibit]
    config: str | None = None
    labels: tuple[str, ...] = ()


TABLE_LABELS = (*sbda_tables.OURS, *sbda_tables.CLOSEST_RIVALS, "dater")
SWEEP_LABELS = (
    *(f"sbda cardinality={value}" for value in (sbda_figures.SMALL_K, sbda_figures.PAPERS_LARGEST_K, 30)),
    *(f"sbda alpha={value}" for value in (0, sbda_figures.PAPERS_ALPHA)),
    "dater",
)
PAGES = {
    "rumlda-fig1": Page(
        "R-UMLDA, Fig. 1: the algorithm", RUMLDA, rumlda.algorithm, "rumlda-fig1", ("rumlda",)
    ),
    "rumlda-fig2": Page("R-UMLDA, Fig. 2: the samples", RUMLDA, rumlda.unfolded_samples),
    "rumlda-fig3": Page(
        "R-UMLDA, Fig. 3: regularisation", RUMLDA, rumlda.regularisation, "rumlda-fig3", ("rumlda eta=100",)
    ),
    "rumlda-fig4": Page(
        "R-UMLDA, Fig. 4: against MPCA and DTROD",
        RUMLDA,
        rumlda.against_rivals,
        "rumlda-fig4",
        ("rumlda", "mpca", "dtrod"),
    ),
    "rumlda-aggregation": Page(
        "R-UMLDA with aggregation", JOURNAL, rumlda.aggregation, "rumlda-aggregation", ("rumlda-a", "rumlda")
    ),
    "sbda-table1": Page(
        "SBDA, Table I: the algorithm",
        SBDA,
        sbda_figures.algorithm,
        "sbda-forms",
        sbda_figures.FORMS,
    ),
    "sbda-fig1": Page("SBDA, Fig. 1: the samples", SBDA, sbda_figures.averages),
    "sbda-table2": Page("SBDA, Table II: the probe sets", SBDA, sbda_tables.probe_sets),
    "sbda-fig2": Page(
        "SBDA, Fig. 2: convergence and parameters", SBDA, sbda_figures.properties, "sbda-fig2-3", SWEEP_LABELS
    ),
    "sbda-fig3": Page(
        "SBDA, Fig. 3: lambda and iterations", SBDA, sbda_figures.robustness, "sbda-fig2-3", SWEEP_LABELS
    ),
    "sbda-table3": Page(
        "SBDA, Table III: rank-1 on USF", SBDA, sbda_tables.usf_rank1, "sbda-tables", TABLE_LABELS
    ),
    "sbda-table4": Page(
        "SBDA, Table IV: rank-5 on USF", SBDA, sbda_tables.usf_rank5, "sbda-tables", TABLE_LABELS
    ),
    "sbda-table5": Page(
        "SBDA, Table V: CASIA-B", SBDA, sbda_tables.casia_rates, "casia-b-random", TABLE_LABELS
    ),
}


def report_figure(
    folder: PathName,
    output: PathName,
    figure: str,
    *,
    plots: PathName | None = None,
    plot_format: str | None = None,
    plot_width: float | None = None,
    jobs: int | None = None,
) -> str:
    """Write the page of one of the `PAGES`, as `report` would write its own. Returns its findings as text."""
    page = choose(PAGES, figure, "figure")
    files = PageFiles.checked(output, plots, plot_format, plot_width)
    with threads(jobs), styled(files.width):
        source = _compared(Path(folder), page.config, page.labels) if page.config else _sampled(Path(folder))
        with concerning(folder):
            exhibit = page.draw(source.content)
        content = render_page(
            "figure",
            title=page.title,
            caveats=source.caveats,
            paper=page.paper,
            data=source.description,
            findings=Table("", ["Where", "The claim", "Found", "Does it hold?"], exhibit.findings),
            rules=[RULES] if page.config else [],
            exhibit=exhibit,
            settings=source.settings,
        )
        files.write(content, exhibit.plots)
    return _as_text(with_caveats(page.title, source.caveats), source.description, exhibit)


class _Source(NamedTuple):
    """What a page is drawn from, and what it must say about that."""

    content: FigureFolder | Samples
    description: str
    caveats: list[str]
    settings: Table | None


def _compared(folder: Path, config: str, labels: tuple[str, ...]) -> _Source:
    compared = FigureFolder.open(folder, config, labels)
    first = compared.comparison.first
    description = _description(compared.samples, first.protocol)
    return _Source(compared, description, caveats(first), settings_table(compared))


def _sampled(folder: Path) -> _Source:
    samples = as_samples(folder / SAMPLES)
    if samples.provenance.preprocessing.kind != "half-cycle":
        raise DataError(f"{samples.name}: holds averages; preprocess with --kind half-cycle for this figure")
    description = _description(samples, samples.require_protocol().name)
    return _Source(samples, description, [SYNTHETIC] if samples.provenance.synthetic else [], None)


def _description(samples: Samples, protocol: str) -> str:
    return f"Redone on {samples.provenance.preprocessing} samples, under the protocol {protocol}."


def _as_text(title: str, data: str, exhibit: Exhibit) -> str:
    paragraphs = [f"{title}\n{data}"]
    for place, claim, found, verdict in exhibit.findings:
        lines = [f"{place}: {claim}", f"  Found: {found}", f"  Does it hold? {verdict}."]
        paragraphs.append(
            "\n".join(textwrap.fill(line, LINE_WIDTH, subsequent_indent="    ") for line in lines)
        )
    return "\n\n".join([*paragraphs, render(exhibit.tables, exhibit.notes)]).rstrip()
