"""How often the period found in each view of CASIA-B agrees with the side view's.

    python scripts/cycle_agreement.py casia-b [LAST_SUBJECT]

The 11 views of a walk were filmed together, so they check one another. The folder holds OpenGait pickles.
"""

import argparse
from pathlib import Path

import numpy as np
from tabulate import tabulate

from gaitsub.readers.opengait import read_pickle
from gaitsub.runtime.threads import threads
from gaitsub.runtime.workers import process_map
from gaitsub.silhouettes.walk import process_walk

VIEWS = [f"{angle:03d}" for angle in range(0, 181, 18)]
SIDE = "090"
TOLERANCE = 2  # frames
ROWS = ("As filmed", "Every second frame", "Frames doubled", f"Doubled, within {TOLERANCE} filmed frames")
ONE_CYCLE = 30  # frames; 19 in 20 periods are shorter


def periods(path: Path) -> list[float] | None:
    """As filmed, with every second frame dropped, and with frames doubled. None if too short."""
    frames = read_pickle(path)
    if len(frames) < ONE_CYCLE:
        return None
    versions = frames, frames[::2], frames.repeat(2, 0)
    return [process_walk([each], np.arange(len(each)), (64, 44), 2).period for each in versions]


def agreement(view: str, found: dict[Path, list[float]]) -> list[float]:
    """One view's column, in per cent, from the periods of each walk's folder."""
    walks = [walk for walk in found if walk.name == view and walk.with_name(SIDE) in found]
    gaps = np.abs([np.subtract(found[walk], found[walk.with_name(SIDE)]) for walk in walks])
    shares = np.mean(gaps <= TOLERANCE, axis=0)
    doubled_gaps = gaps[:, -1]
    return [*(100 * shares), 100 * np.mean(doubled_gaps <= 2 * TOLERANCE)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("casia_b", type=Path)
    parser.add_argument("last_subject", type=int, nargs="?", default=124)
    arguments = parser.parse_args()
    pickles = sorted(arguments.casia_b.glob("*/*/*/*.pkl"))
    paths = [path for path in pickles if int(path.parts[-4]) <= arguments.last_subject]
    with threads():
        measured = zip(paths, process_map(periods, paths), strict=True)
        found = {path.parent: each for path, each in measured if each}

    columns = [agreement(view, found) for view in VIEWS]
    rows = [[name, *row] for name, row in zip(ROWS, np.transpose(columns), strict=True)]
    print(tabulate(rows, [f"Within {TOLERANCE} frames, %", *VIEWS], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
