"""SBDA's tables of data and of rates."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaitsub.data.samples import Samples
from gaitsub.evaluation.protocol import load_protocol
from gaitsub.evaluation.rates import subject_tally
from gaitsub.evaluation.sets import split_walks
from gaitsub.evaluation.summary import rank_key
from gaitsub.papers.findings import (
    Exhibit,
    Finding,
    Tally,
    Verdict,
    beats,
    figure_of,
    is_no_worse,
    listed,
    named,
    tally,
)
from gaitsub.papers.folders import FigureFolder
from gaitsub.pipeline.finished import Finished
from gaitsub.report.comparison import comparison_notes, rank_table
from gaitsub.report.result import heading
from gaitsub.report.tables import Cell, Table, with_best

# Table II misprints F as view and shoe.
DIFFERENCES = {
    "A": "view",
    "B": "shoe",
    "C": "view, shoe",
    "D": "surface",
    "E": "surface, shoe",
    "F": "surface, view",
    "G": "surface, shoe, view",
    "H": "briefcase",
    "I": "shoe, briefcase",
    "J": "view, briefcase",
    "K": "time",
    "L": "time, surface",
}
OURS = ("sbda", "sbda-lda")
CLOSEST_RIVALS = ("mmfa", "gtda")


def probe_sets(samples: Samples) -> Exhibit:
    """Table II."""
    published = load_protocol("usf-v2.1").sizes
    walks = samples.walks
    split = split_walks(samples.require_protocol(), walks, ["probe"])
    enrolled = walks.subjects[split.gallery.walks]
    sizes = {
        name: int(np.isin(walks.subjects[spans.walks], enrolled).sum())
        for name, spans in split.probes.items()
    }
    finding = Finding(
        "Table II",
        "USF has twelve probe sets, A to L, of 33 to 122 walks.",
        f"Sets {listed(sizes)} have {listed(sizes.values())} walks of enrolled subjects.",
        Verdict.YES if sizes == {name: published[name] for name in DIFFERENCES} else Verdict.OTHER_DATA,
    )
    rows: list[list[Cell]] = [
        [name, what, published[name], sizes.get(name)] for name, what in DIFFERENCES.items()
    ]
    table = Table(
        "Probe sets", ["set", "differs from the gallery in", "walks in the paper", "walks here"], rows
    )
    return Exhibit([finding], [table], notes=["The paper misprints the difference of F as shoe and view."])


class _Claims:
    """Tests a table's claims about the mean rates at one rank."""

    def __init__(self, folder: FigureFolder, place: str, rank: int) -> None:
        self.folder = folder
        self.place = place
        self.rank = rank
        results = folder.results
        self.rates = {label: figure_of(result.mean, rank_key(rank)) for label, result in results.items()}
        rivals = [label for label in self.rates if label not in OURS]
        self.best_rival = max(rivals, key=self.rates.__getitem__)

    def test(self, claim: str, rule: Callable[..., Verdict], *labels: str) -> Finding:
        """`rule` sets the first of the methods against the others."""
        found = f"Mean rank-{self.rank} is {named({label: self.rates[label] for label in labels})}."
        tallies = [_tally_at(self.rank, self.folder.methods[label]) for label in labels]
        return Finding(self.place, claim, found, rule(*tallies))


def _tally_at(rank: int, method: Finished) -> Tally:
    """The results keep that of rank-1 alone."""
    if rank == 1:
        return tally(method.result)
    trials = method.plainly_scored.trials
    subjects = method.features.walks.subjects[trials.probes.walks]
    as_first = replace(trials, ranks=np.where(trials.ranks <= rank, 1, trials.ranks))
    return subject_tally(as_first, subjects, across=False)


def usf_rank1(folder: FigureFolder) -> Exhibit:
    """Table III."""
    return _usf_rates(folder, "Table III", 1)


def usf_rank5(folder: FigureFolder) -> Exhibit:
    """Table IV."""
    exhibit = _usf_rates(folder, "Table IV", 5)
    exhibit.notes.append("The paper's baseline row repeats its rank-1 figures, so it is left out.")
    return exhibit


def _usf_rates(folder: FigureFolder, place: str, rank: int) -> Exhibit:
    claims = _Claims(folder, place, rank)
    findings = [
        claims.test("SBDA is at least as good as DATER.", is_no_worse, "sbda", "dater"),
        claims.test("SBDA is at least as good as MMFA and GTDA.", is_no_worse, "sbda", *CLOSEST_RIVALS),
        claims.test("LDA after SBDA helps.", beats, "sbda-lda", "sbda"),
        claims.test("SBDA+LDA beats the best of the rivals.", beats, "sbda-lda", claims.best_rival),
    ]
    table = rank_table(folder.comparison, rank_key(rank))
    return Exhibit(findings, [table], notes=comparison_notes(folder.comparison, with_tests=rank == 1))


def casia_rates(folder: FigureFolder) -> Exhibit:
    """Table V."""
    claims = _Claims(folder, "Table V", 1)
    findings = [
        claims.test("SBDA beats the best of the rivals.", beats, "sbda", claims.best_rival),
        claims.test("SBDA+LDA beats the best of the rivals.", beats, "sbda-lda", claims.best_rival),
        claims.test("LDA after SBDA helps.", beats, "sbda-lda", "sbda"),
    ]
    note = "The paper gives neither its subjects nor its split, so only the order can be compared with it."
    return Exhibit(findings, [_casia_table(folder)], notes=[note, *folder.results["sbda"].notes])


def _casia_table(folder: FigureFolder) -> Table:
    """The paper's columns are there only if the data is whole and real."""
    results = folder.results
    keys = [rank_key(1), rank_key(5)]
    # The paper's SBDA+LDA is our sbda-lda.
    published = {entry.method.lower().replace("+", "-"): entry.mean for entry in folder.comparison.published}
    header = ["Method", "Rank-1", "Deviation", "Rank-5", "Deviation"]
    if published:
        header += ["The paper's rank-1", "The paper's rank-5"]

    means = with_best([[result.mean.get(key) for key in keys] for result in results.values()])
    rows = []
    for (label, result), own_means in zip(results.items(), means, strict=True):
        deviations = result.splits.deviation if result.splits else {}
        row: list[Cell] = [label]
        for key, mean in zip(keys, own_means, strict=True):
            row += [mean, deviations.get(key)]
        if published:
            row += [float(published[label][key]) if label in published else None for key in keys]
        rows.append(row)
    return Table(heading(results["sbda"], "CCR, %,"), header, rows)
