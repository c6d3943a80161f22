"""How often the period found in each view of CASIA-B agrees with the side view's.

    python scripts/cycle_agreement.py casia-b [LAST_SUBJECT]

The 11 views of a walk were filmed together, so they check one another. The folder holds OpenGait pickles.
"""

import sys
from pathlib import Path

import numpy as np
from tabulate import tabulate

from gaitsub.readers.opengait import read_pickle
from gaitsub.runtime.threads import threads
from gaitsub.runtime.workers import process_map
from gaitsub.silhouettes.walk import process_walk

VIEWS = [f"{angle:03d}" for angle in range(0, 181, 18)]
ONE_CYCLE = 30  # frames; 19 in 20 periods are shorter


def periods(path: Path) -> list[float] | None:
    """As filmed, with every second frame dropped, and with frames doubled. None if too short."""
    frames = read_pickle(path)
    if len(frames) < ONE_CYCLE:
        return None
    versions = frames, frames[::2], frames.repeat(2, 0)
    return [process_walk([each], np.arange(len(each)), (64, 44), 2).period for each in versions]


def main(root: Path, last_subject: int) -> None:
    paths = [path for path in sorted(root.glob("*/*/*/*.pkl")) if int(path.parts[-4]) <= last_subject]
    with threads():
        found = {
            path.parent: each for path, each in zip(paths, process_map(periods, paths), strict=True) if each
        }
    columns = []
    for view in VIEWS:
        walks = [walk for walk in found if walk.name == view and walk.with_name("090") in found]
        gaps = np.abs([np.subtract(found[walk], found[walk.with_name("090")]) for walk in walks])
        columns.append([*(100 * np.mean(gaps <= 2, 0)), 100 * np.mean(gaps[:, 2] <= 4)])
    names = ["As filmed", "Every second frame", "Frames doubled", "Doubled, within 2 filmed frames"]
    rows = [[name, *row] for name, row in zip(names, np.transpose(columns), strict=True)]
    print(tabulate(rows, ["Within 2 frames, %", *VIEWS], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 124)
