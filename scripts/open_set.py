"""How often teams of 1, 3 and 15 people are named rightly, and how often strangers are named.

    python scripts/open_set.py casia-b.h5                  # samples from `preprocess`; the built-in model
    python scripts/open_set.py casia-b.h5 --model model.h5
    python scripts/open_set.py casia-b.h5 --spoilt         # everyone's masks are spoilt, in ten ways in turn
    python scripts/open_set.py casia-a.h5 --self-trained   # two thirds of the people train and are enrolled

On CASIA-B, each person is enrolled from two plain side views. On CASIA-A, from the first two walks in
the side view, or in every view when they train the model.
"""

import argparse
from pathlib import Path

import numpy as np
from spoilings import CHECKS, spoilt
from tabulate import tabulate
from teams import Population, Rates

import gaitsub
from gaitsub.data.model import Model
from gaitsub.data.samples import Samples
from gaitsub.pipeline.cohorts import with_cohort
from gaitsub.pipeline.inputs import as_model, as_samples

SIZES = (1, 3, 15)
TEAMS = 100
SPOILT_TEAMS = 15
PLAIN = ["nm-05", "nm-06"]


def casia_b(samples: Samples, subjects: str) -> tuple[Samples, dict[str, Samples]]:
    side = samples.select(subject=subjects, view=90)
    probes = {
        "nm": side.select(condition=PLAIN),
        "bg": side.select(condition=["bg-01", "bg-02"]),
        "cl": side.select(condition=["cl-01", "cl-02"]),
        "From 054": samples.select(subject=subjects, view=54, condition=PLAIN),
    }
    return side.select(condition=["nm-01", "nm-02"]), probes


def casia_a(samples: Samples) -> tuple[Samples, dict[str, Samples]]:
    _, gallery, probes = samples.split()
    return gallery.select(view=0), {f"From {name}": walks for name, walks in probes.items()}


def with_spoilt_masks(model: Model, samples: Samples, subjects: str) -> dict[str, dict[str, Rates]]:
    """The mean over the ways of spoiling them, and the way that names most strangers."""
    enrolled, probes = casia_b(samples, subjects)
    populations = [
        Population.of(model, gallery, {"nm": tried})
        for gallery, tried in zip(spoilt(enrolled, CHECKS), spoilt(probes["nm"], CHECKS), strict=True)
    ]
    rows = {}
    for size in SIZES:
        rates = [each.rates(each.teams(size, SPOILT_TEAMS))["nm"] for each in populations]
        worst = max(rates, key=lambda each: each.strangers_named)
        rows[str(size)] = {"Mean": Rates(*np.mean(rates, axis=0)), "Worst": worst}
    return rows


def self_trained(samples: Samples) -> dict[str, dict[str, Rates]]:
    """Each third of the people in turn are the strangers."""
    if samples.provenance.layout == "CASIA-B":
        gallery = samples.select(view=90, condition=["nm-01", "nm-02", "nm-03", "nm-04"])
        probes = {"nm": samples.select(view=90, condition=PLAIN)}
    else:
        _, gallery, probes = samples.split()
    people = np.unique(gallery.subjects)
    rows = {}
    for turn in range(3):
        team = np.setdiff1d(people, people[turn::3])
        enrolled = gallery.one_set(gallery.walks.spans(np.isin(gallery.walks.subjects, team)))
        population = Population.of(gaitsub.train("band-kda", enrolled), enrolled, probes)
        rows[f"{len(team)}, turn {turn + 1}"] = population.rates([team])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--model", default="built-in")
    parser.add_argument("--subjects", default="075..124", help="CASIA-B's people to try")
    parser.add_argument(
        "--cohort", metavar="SUBJECTS", help="CASIA-B's people whose side views are the cohort"
    )
    parser.add_argument("--self-trained", action="store_true")
    parser.add_argument("--spoilt", action="store_true")
    options = parser.parse_args()

    samples = as_samples(options.samples)
    if options.self_trained:
        rows = self_trained(samples)
    elif options.spoilt:
        rows = with_spoilt_masks(as_model(options.model), samples, options.subjects)
    else:
        model = as_model(options.model)
        if options.cohort:
            model = with_cohort(model, casia_b(samples, options.cohort)[0])
        is_b = samples.provenance.layout == "CASIA-B"
        population = Population.of(model, *(casia_b(samples, options.subjects) if is_b else casia_a(samples)))
        rows = {str(size): population.rates(population.teams(size, TEAMS)) for size in SIZES}

    print("Named rightly, % (strangers named, %), at a promised 1%\n")
    table = [
        {"People": label} | {name: f"{right:.0f} ({wrong:.1f})" for name, (right, wrong) in rates.items()}
        for label, rates in rows.items()
    ]
    print(tabulate(table, "keys", "github"))


if __name__ == "__main__":
    main()
