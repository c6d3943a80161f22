"""The table of `compare`, in the papers' shape: methods down, probe sets across."""

from collections.abc import Iterator

from gaitsub.evaluation.compared import Compared
from gaitsub.evaluation.published import Published
from gaitsub.evaluation.summary import Summary
from gaitsub.report.result import caveats, curve_header, curve_row, heading, rank_name, shown_ranks, span
from gaitsub.report.tables import Cell, Table, csv_text

SMALLEST_P = 0.001  # the test's resamplings cannot show less


def comparison_tables(comparison: Compared) -> list[Table]:
    keys = shown_ranks(comparison.first)
    tables = rank_tables(comparison)
    curve_rows: list[list[Cell]] = [
        [label, *curve_row(point, keys)]
        for label, result in comparison.methods.items()
        for point in result.curve or []
    ]
    if curve_rows:
        title = heading(comparison.first, "Mean CCR against the number of features")
        tables.append(Table(title, ["method", *curve_header(keys)], curve_rows))
    return tables


def rank_tables(comparison: Compared) -> list[Table]:
    return [_rank_table(comparison, key) for key in shown_ranks(comparison.first)]


def _rank_table(comparison: Compared, key: str) -> Table:
    first = comparison.first
    extras = {label: _extra_columns(comparison, label, key) for label in comparison.methods}
    extra_names = list(extras[comparison.best])
    rows: list[list[Cell]] = [
        [label, *_rates(result, key), *extras[label].values()] for label, result in comparison.methods.items()
    ]
    for entry, rates in _published(comparison, key):
        mark = 1 + _sources(comparison).index(entry.source)
        rows.append([f"{entry.method} (published, {mark})", *rates, *[""] * len(extra_names)])
    title = heading(first, f"{rank_name(key).capitalize()} CCR, %,")
    return Table(title, ["method", *first.probes, "mean", "weighted", *extra_names], rows)


def _extra_columns(comparison: Compared, label: str, key: str) -> dict[str, Cell]:
    result = comparison.methods[label]
    columns: dict[str, Cell] = {}
    if result.splits:
        columns["deviation"] = result.splits.deviation[key]
    if key == "rank1":
        p_value = comparison.p_values[label]
        seconds = result.record.train_seconds
        columns["95% interval"] = span(result.interval)
        columns["p"] = "best" if p_value is None else f"{max(p_value, SMALLEST_P):.3f}"
        columns["train s"] = None if seconds is None else f"{seconds:.2f}"
    return columns


def _rates(result: Summary, key: str) -> list[Cell]:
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


def comparison_notes(comparison: Compared) -> list[str]:
    notes = ["The interval is of the mean, with subjects as the unit; p is a paired test against the best."]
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
    rows: list[list[Cell]] = []
    for key in shown_ranks(first):
        rank = int(key.removeprefix("rank"))
        for label, result in comparison.methods.items():
            tests: list[Cell] = [None, None, None]
            if rank == 1 and result.interval:
                tests = [*result.interval, comparison.p_values[label]]
            rows.append([label, origin, rank, *_rates(result, key), *tests, result.record.train_seconds])
        for entry, rates in _published(comparison, key):
            rows.append([entry.method, f"published: {entry.source}", rank, *rates, None, None, None, None])
    tail = ["mean", "weighted_mean", "interval_low", "interval_high", "p_value", "train_seconds"]
    return csv_text(["method", "origin", "rank", *first.probes, *tail], rows)
