"""The tables and notes of one evaluation."""

from collections.abc import Iterator

from gaitsub.evaluation.summary import CurvePoint, Interval, Retrieval, StatedRules, Summary
from gaitsub.report.tables import Cell, Table, cell, csv_text

SYNTHETIC = "SYNTHETIC walkers"
RETRIEVAL_NAMES = {"map": "mAP", "minp": "mINP", "pooled_rank1": "pooled rank-1"}


def caveats(result: Summary) -> list[str]:
    """What a reader must know before trusting the figures. Every output carries these."""
    applies = {
        SYNTHETIC: result.synthetic,
        "ADAPTED to the unlabelled probe sets": result.adapted,
        "rates on the TRAINING set": result.on_training,
        "SAME-WALK test samples": result.same_walk,
    }
    return [text for text in applies if applies[text]]


def heading(result: Summary, topic: str) -> str:
    text = f"{topic} on {result.protocol}"
    if result.splits:
        text += f", mean of {result.splits.count} splits"
    elif result.split:
        text += f", split {result.split} alone"
    return with_caveats(text, caveats(result))


def with_caveats(title: str, warnings: list[str]) -> str:
    return title + "".join(f" [{warning}]" for warning in warnings)


def rank_name(key: str) -> str:
    return key.replace("rank", "rank-")


def rank_number(key: str) -> int:
    return int(key.removeprefix("rank"))


def span(interval: Interval | None) -> str | None:
    return None if interval is None else "{:.1f} to {:.1f}".format(*interval)


def shown_ranks(result: Summary) -> list[str]:
    """The keys of the ranks at which some probe set has a figure, or else of the first alone."""
    keys = list(result.mean)
    with_figures = [
        key for key in keys if any(each.rates[key] is not None for each in result.probes.values())
    ]
    return with_figures or keys[:1]


def result_tables(result: Summary) -> Iterator[Table]:
    yield rates_table(result)
    if result.retrieval:
        yield retrieval_table(result, result.retrieval)
    for name, probes in result.probes.items():
        if probes.views:
            title = f"{name}: rank-1 by probe view (down) and gallery view (across)"
            pairs = zip(probes.views.probe, probes.views.rank1, strict=True)
            yield Table(title, ["", *probes.views.gallery], [[view, *rates] for view, rates in pairs])
    if result.curve:
        keys = shown_ranks(result)
        rows = [curve_row(point, keys) for point in result.curve]
        yield Table("Mean CCR against the number of features", curve_header(keys), rows)


def rates_table(result: Summary) -> Table:
    keys = shown_ranks(result)
    names = [rank_name(key) for key in keys]
    # Where each walk is one sample, as with most outside features, those columns would only repeat.
    repeats = all(each.samples.total == each.total and not each.failed for each in result.probes.values())
    sample_keys = [] if repeats else keys
    sample_names = [f"sample {rank_name(key)}" for key in sample_keys]
    header = ["probe", *names, "hits", *sample_names, "failed", "unmated"]
    rows: list[list[Cell]] = []
    for name, probes in result.probes.items():
        hits = probes.hits[keys[0]]
        rows.append(
            [
                name,
                *(probes.rates[key] for key in keys),
                None if hits is None else f"{hits:.7g}/{probes.trials:.7g}",
                *(probes.samples.rates[key] for key in sample_keys),
                f"{probes.failed:g}",
                f"{probes.unmated:g}",
            ]
        )
    means = [result.mean[key] for key in keys]
    sample_means = [result.sample_mean[key] for key in sample_keys]
    rows.append(["mean", *means, "", *sample_means, "", ""])
    weighted: list[Cell] = ["weighted mean", *(result.weighted_mean[key] for key in keys)]
    rows.append(weighted + [""] * (len(header) - len(weighted)))
    return Table(heading(result, result.method) + ": CCR, %", header, rows)


def retrieval_table(result: Summary, means: Retrieval) -> Table:
    """Where the rates are by view, it also has rank-1 against the whole gallery."""
    rows: list[list[Cell]] = [[name, each.map, each.minp] for name, each in result.probes.items()]
    rows.append(["mean", means.map, means.minp])
    header = ["probe", "mAP", "mINP"]
    pooled = [each.pooled_rank1 for each in result.probes.values()]
    if any(rate is not None for rate in pooled):
        header.append("pooled rank-1")
        rows = [[*row, rate] for row, rate in zip(rows, [*pooled, ""], strict=True)]
    return Table("Retrieval from the whole gallery, %", header, rows)


def curve_header(keys: list[str]) -> list[str]:
    return ["features", *map(rank_name, keys), *(f"sample {rank_name(key)}" for key in keys)]


def curve_row(point: CurvePoint, keys: list[str]) -> list[Cell]:
    return [point.features, *(point.mean[key] for key in keys), *(point.sample_mean[key] for key in keys)]


def cmc_table(result: Summary) -> Table:
    names = [name for name, probes in result.probes.items() if probes.cmc]
    curves = [*(result.probes[name].cmc for name in names), result.cmc]
    rows: list[list[Cell]] = [[rank, *rates] for rank, rates in enumerate(zip(*curves, strict=True), 1)]
    return Table("Cumulative match characteristic", ["rank", *names, "mean"], rows)


def result_notes(result: Summary) -> list[str]:
    notes = []
    if result.interval:
        notes.append(f"95% interval of mean rank-1: {span(result.interval)}")
    if result.splits:
        deviations = [f"{rank_name(key)} {cell(result.splits.deviation[key])}" for key in shown_ranks(result)]
        notes.append(f"deviation between splits: {', '.join(deviations)}")
    for name, subset in result.subsets.items():
        notes.append(
            f"{name.replace('_', '-')} subjects ({subset.subjects:g}): "
            f"mean rank-1 {subset.rank1:.1f}, interval {span(subset.interval)}"
        )
    open_set = result.open_set
    if open_set.verification_rate:
        rates = _at_false_alarms(open_set.verification_rate)
        notes.append(f"verification: EER {cell(open_set.eer)}%; rate {rates}")
    if open_set.detection_rate:
        rates = _at_false_alarms(open_set.detection_rate)
        notes.append(
            f"open set ({open_set.unmated} unmated trials): detection and identification rate {rates}"
        )
    if result.rules:
        notes.append(rules_note(result.rules))
    return notes + [f"note: {note}" for note in result.notes]


def rules_note(rules: StatedRules) -> str:
    """How the probes were judged, in words."""
    by_view = {
        "pooled": "",
        "within": " within the probe's view",
        "across": " in each other view, with the mean over the pairs of views",
    }
    by_unmated = {"apart": "is left out of the rates", "miss": "is a miss"}
    statements = [
        f"gallery {rules.ranking} are ranked{by_view[rules.views]}",
        f"a probe whose subject has no gallery walk {by_unmated[rules.unmated]}",
    ]
    if rules.own_galleries:
        statements.append("each probe set has its own gallery")
    if rules.exclude_same:
        statements.append(f"the subject's walks with the probe's {rules.exclude_same} are left out")
    if rules.distractors:
        statements.append(f"the gallery has {rules.distractors:,} distractors")
    if rules.partition:
        statements.append(f"the subjects are those of {rules.partition}")
    return f"rules: {'; '.join(statements)}"


def _at_false_alarms(rates: dict[str, float]) -> str:
    return " and ".join(f"{rate:.1f}% at {level}%" for level, rate in rates.items()) + " false alarms"


def result_csv(result: Summary) -> str:
    """One unrounded row for each probe set and rank or retrieval figure, and for their means."""
    warnings = "; ".join(caveats(result))
    rows: list[list[Cell]] = []
    for key in shown_ranks(result):
        rank = rank_number(key)
        figures: list[list[Cell]] = [
            [name, probes.rates[key], probes.samples.rates[key], probes.hits[key], probes.trials]
            for name, probes in result.probes.items()
        ]
        figures.append(["mean", result.mean[key], result.sample_mean[key], None, None])
        figures.append(["weighted mean", result.weighted_mean[key], None, None, None])
        rows += [[result.method, result.protocol, rank, *each, warnings] for each in figures]
    for figure in RETRIEVAL_NAMES:
        rates = {name: getattr(probes, figure) for name, probes in result.probes.items()}
        rates["mean"] = getattr(result.retrieval, figure, None)
        rows += [
            [result.method, result.protocol, figure, name, rate, None, None, None, warnings]
            for name, rate in rates.items()
            if rate is not None
        ]
    header = ["method", "protocol", "rank", "probe_set", "rate", "sample_rate", "hits", "trials", "caveats"]
    return csv_text(header, rows)
