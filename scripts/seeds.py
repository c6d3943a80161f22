"""The default method's rank-1 on each benchmark, as means over seeds. docs/results.md quotes them.

python scripts/seeds.py usf data/usf-v1.7 --seeds 5
python scripts/seeds.py cross-view data/casia-b --seeds 3
python scripts/seeds.py each-view data/casia-b --seeds 1

A samples file may stand in for the folder.
"""

import argparse
from pathlib import Path

import numpy as np
from tabulate import tabulate

import gaitsub
from gaitsub.methods import DEFAULT_METHOD
from gaitsub.pipeline.config import Config
from gaitsub.pipeline.preprocess import samples_of
from gaitsub.store.atomic import temporary_folder

# The rules of casia-b-side, for any view.
ONE_VIEW = """
gallery = { condition = ["nm-01", "nm-02", "nm-03", "nm-04"] }
development = { subject = "001..074" }
probes = { nm = { condition = ["nm-05", "nm-06"] }, bg = { condition = "bg-*" }, cl = { condition = "cl-*" } }
"""
PROTOCOLS = {
    "usf": "usf-v1.7",
    "cross-view": "casia-b-cross-view",
    "side": "casia-b-side",
    "casia-a": "casia-a",
}

Rates = dict[str, dict[str, float]]  # by the subjects whose probes count, then by probe set


def rates(samples: gaitsub.Samples, protocol: str | Path, seed: int) -> Rates:
    model = gaitsub.train(DEFAULT_METHOD, samples, protocol=protocol, seed=seed)
    result = gaitsub.evaluate(gaitsub.project(model, samples), protocol=protocol).to_dict()
    found = {"all": {name: each["rank1"] for name, each in result["probes"].items()}}
    return found | {name: subset["probes"] for name, subset in result.get("subsets", {}).items()}


def runs(benchmark: str, samples: gaitsub.Samples, seed: int) -> dict[str, Rates]:
    """One seed's rates, under a name for each part of the benchmark."""
    if benchmark == "side":
        samples = samples.select(view=90)
    if benchmark != "each-view":
        return {"": rates(samples, PROTOCOLS[benchmark], seed)}
    with temporary_folder() as folder:
        protocol = folder / "one-view.toml"
        protocol.write_text(ONE_VIEW, "utf-8")
        views = np.unique(samples.walks.labels["view"]).tolist()
        return {view: rates(samples.select(view=view), protocol, seed) for view in views}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=[*PROTOCOLS, "each-view"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    samples = samples_of(arguments.data, Config())
    by_seed = [runs(arguments.benchmark, samples, seed) for seed in range(arguments.seeds)]

    parts = list(by_seed[0])
    first = by_seed[0][parts[0]]
    rows = []
    for subjects in first:
        # (seeds, parts, probe sets)
        table = np.array([[list(each[part][subjects].values()) for part in parts] for each in by_seed])
        means = table.mean(axis=(1, 2))
        rows.append([subjects, *table.mean(axis=(0, 1)), means.mean(), means.min(), means.max()])
        if len(parts) > 1 and subjects == "all":
            rows += [[f"  view {part}", *row] for part, row in zip(parts, table.mean(axis=0), strict=True)]
    print(tabulate(rows, ["Subjects", *first["all"], "Mean", "Least", "Most"], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
