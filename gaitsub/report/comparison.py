"""The table of `compare`, in the papers' shape: methods down, probe sets across."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from gaitsub.evaluation.compared import Compared
from gaitsub.evaluation.published import Published
from gaitsub.evaluation.summary import Summary, ViewTable
from gaitsub.report.result import (
    RETRIEVAL_NAMES,
    caveats,
    curve_header,
    curve_row,
    heading,
    rank_name,
    rank_number,
    rules_note,
    shown_ranks,
    span,
)
from gaitsub.report.tables import Cell, Table, csv_text, with_best

SMALLEST_SHOWN_P = 0.001
REFERENCE = "ref."
TIME = "train_seconds"


def comparison_tables(comparison: Compared) -> list[Table]:
    keys = shown_ranks(comparison.first)
    tables = rate_tables(comparison)
    curve_rows: list[list[Cell]] = [
        [label, *curve_row(point, keys)]
        for label, result in comparison.methods.items()
        for point in result.curve or []
    ]
    if curve_rows:
        title = heading(comparison.first, "Mean CCR against the number of features")
        tables.append(Table(title, ["method", *curve_header(keys)], curve_rows))
    return tables


def rate_tables(comparison: Compared) -> list[Table]:
    """One for each rank, one for any retrieval figures, and across views one for each probe set."""
    tables = [rank_table(comparison, key) for key in shown_ranks(comparison.first)]
    if comparison.first.retrieval:
        tables.append(_retrieval_table(comparison))
    return tables + [_view_table(comparison, name) for name in _cross_view_sets(comparison)]


def rank_table(comparison: Compared, key: str) -> Table:
    first = comparison.first
    extras = _extra_columns(comparison, key)
    names = [*first.probes, "mean", "weighted"]
    if len(first.probes) == 1:
        names = names[:1]  # a lone set is its own mean
    rates = with_best([_rates(result, key)[: len(names)] for result in comparison.methods.values()])
    rows: list[list[Cell]] = [
        [label, *rates[place], *(column[place] for column in extras.values())]
        for place, label in enumerate(comparison.methods)
    ]
    quoted: list[list[Cell]] = []
    for entry, printed in _published(comparison, key):
        if len(names) == 1:
            printed = [next(rate for rate in printed if rate is not None)]  # the set's, or else a mean
        mark = 1 + _sources(comparison).index(entry.source)
        quoted.append([f"{entry.method} (published, {mark})", *printed, *[""] * len(extras)])
    title = heading(first, f"{rank_name(key).capitalize()} CCR, %,")
    return Table(title, ["method", *names, *extras], rows, quoted)


def _extra_columns(comparison: Compared, key: str) -> dict[str, Sequence[Cell]]:
    """The columns after the rates, each with an entry for every method."""
    results = comparison.methods.values()
    columns: dict[str, Sequence[Cell]] = {}
    if comparison.first.splits:
        columns["deviation"] = [result.splits.deviation[key] if result.splits else None for result in results]
    if key == "rank1":
        columns["95% interval"] = [span(result.interval) for result in results]
        columns["p"] = [p_text(p_value) for p_value in comparison.corrected_p_values.values()]
        if comparison.is_timed:
            times = [result.record.train_seconds for result in results]
            columns["train s"] = [None if seconds is None else f"{seconds:.2f}" for seconds in times]
    return columns


def p_text(p_value: float | None) -> str:
    if p_value is None:
        return REFERENCE
    return f"<{SMALLEST_SHOWN_P}" if p_value < SMALLEST_SHOWN_P else f"{p_value:.3f}"


def _retrieval_columns(result: Summary) -> dict[str, float | None]:
    """By heading: each figure for each probe set, and its mean where there are several."""
    columns: dict[str, float | None] = {}
    for figure, name in RETRIEVAL_NAMES.items():
        by_set = {probe_set: getattr(probes, figure) for probe_set, probes in result.probes.items()}
        figures = [rate for rate in by_set.values() if rate is not None]
        if figures and len(by_set) == 1:
            columns[name] = figures[0]
        elif figures:
            columns |= {f"{name} {probe_set}": rate for probe_set, rate in by_set.items()}
            columns[f"mean {name}"] = fmean(figures)
    return columns


def _retrieval_table(comparison: Compared) -> Table:
    header = list(_retrieval_columns(comparison.first))
    rates = [list(map(_retrieval_columns(result).get, header)) for result in comparison.methods.values()]
    rows = [[label, *row] for label, row in zip(comparison.methods, with_best(rates), strict=True)]
    return Table(heading(comparison.first, "Retrieval from the whole gallery, %,"), ["method", *header], rows)


def _cross_view_sets(comparison: Compared) -> dict[str, list[str]]:
    """The probe views of each set that is scored across views."""
    return {name: probes.views.probe for name, probes in comparison.first.probes.items() if probes.views}


def _view_table(comparison: Compared, name: str) -> Table:
    """The table of cross-view papers: each probe view's mean over the gallery views other than its own."""
    views = _cross_view_sets(comparison)[name]
    rates = []
    for result in comparison.methods.values():
        probes = result.probes[name]
        rates.append([*_by_probe_view(probes.views, views), probes.cmc[0] if probes.cmc else None])
    rows = [[label, *row] for label, row in zip(comparison.methods, with_best(rates), strict=True)]
    title = heading(comparison.first, f"Rank-1 CCR of {name} by probe view, %, identical views excluded,")
    return Table(title, ["method", *views, "mean"], rows)


def _by_probe_view(table: ViewTable | None, views: list[str]) -> list[float | None]:
    if table is None:
        return [None] * len(views)
    means = {}
    for view, row in zip(table.probe, table.rank1, strict=True):
        figures = [rate for rate in row if rate is not None]
        means[view] = fmean(figures) if figures else None
    return [means.get(view) for view in views]


def _rates(result: Summary, key: str) -> list[float | None]:
    return [
        *(probes.rates[key] for probes in result.probes.values()),
        result.mean[key],
        result.weighted_mean[key],
    ]


def _published(comparison: Compared, key: str) -> Iterator[tuple[Published, list[Cell]]]:
    """Each entry that has a figure at this rank, with its rates in the order of `_rates`."""
    for entry in comparison.published:
        by_set = {"rank1": entry.rank1, "rank5": entry.rank5}.get(key)
        no_figures: list[float | None] = [None] * len(comparison.first.probes)
        rates = [
            *(by_set or no_figures),
            entry.mean.get(key),
            entry.weighted_mean.get(key),
        ]
        if any(rate is not None for rate in rates):
            yield entry, [None if rate is None else float(rate) for rate in rates]


def _sources(comparison: Compared) -> list[str]:
    return list(dict.fromkeys(entry.source for entry in comparison.published))


def comparison_notes(comparison: Compared, with_tests: bool = True) -> list[str]:
    """Only the table of rank-1 has intervals and tests."""
    notes = ["The interval is of the mean, with subjects as the unit."] if with_tests else []
    tests = len(comparison.methods) - 1
    if tests and with_tests:
        correction = f", with Holm's correction for {tests} comparisons" if tests > 1 else ""
        notes.append(f"p is of a paired test of mean rank-1 against {comparison.reference}{correction}.")
    if tests:
        notes.append("The best measured rate of each column is marked.")
    if comparison.first.rules:
        notes.append(rules_note(comparison.first.rules))
    notes += [f"published, {mark}: {source}" for mark, source in enumerate(_sources(comparison), 1)]
    notes += [f"skipped {label}: {cause}" for label, cause in comparison.skipped.items()]

    labels_by_note: dict[str, list[str]] = {}
    for label, result in comparison.methods.items():
        for note in result.notes:
            labels_by_note.setdefault(note, []).append(label)
    for note, labels in labels_by_note.items():
        of_all = len(labels) == len(comparison.methods)
        notes.append(f"note: {note}" if of_all else f"note on {', '.join(labels)}: {note}")
    return notes


def comparison_csv(comparison: Compared) -> str:
    """One unrounded row for each method and rank."""
    first = comparison.first
    origin = "; ".join(["measured", *caveats(first)])
    extras = _csv_extras(comparison)
    rows: list[list[Cell]] = []
    for key in shown_ranks(first):
        rank = rank_number(key)
        for place, (label, result) in enumerate(comparison.methods.items()):
            own = [column[place] if rank == 1 or name == TIME else None for name, column in extras.items()]
            rows.append([label, origin, rank, *_rates(result, key), *own])
        for entry, rates in _published(comparison, key):
            rows.append([entry.method, f"published: {entry.source}", rank, *rates, *[None] * len(extras)])
    return csv_text(["method", "origin", "rank", *first.probes, "mean", "weighted_mean", *extras], rows)


def _csv_extras(comparison: Compared) -> dict[str, Sequence[Cell]]:
    """The columns after the rates. All but the time stand in the rows of rank-1 alone."""
    results = comparison.methods.values()
    columns: dict[str, Sequence[Cell]] = {
        "interval_low": [result.interval[0] if result.interval else None for result in results],
        "interval_high": [result.interval[1] if result.interval else None for result in results],
        "p_value": list(comparison.p_values.values()),
    }
    if comparison.is_timed:
        columns[TIME] = [result.record.train_seconds for result in results]
    columns["p_corrected"] = list(comparison.corrected_p_values.values())
    for name in _retrieval_columns(comparison.first):
        columns[name] = [_retrieval_columns(result).get(name) for result in results]
    for name, views in _cross_view_sets(comparison).items():
        by_method = [_by_probe_view(result.probes[name].views, views) for result in results]
        for place, view in enumerate(views):
            columns[f"{name} from {view}"] = [rates[place] for rates in by_method]
    return columns
