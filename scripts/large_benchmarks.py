"""Time and memory of scoring at the large benchmarks' sizes: python scripts/large_benchmarks.py [NAME ...]

The embeddings are synthetic: each subject is a random point, and each walk is that point with noise.
--shape gives their groups and size, and --keep a folder for the files, which take 4 GB for GREW at 16x256.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
from timing import GAITSUB, timed

Labels = list[tuple[str, str, str]]  # each walk's subject, condition and view

DISTRACTORS = 233_000
IDENTITY_SIZE = 32  # embeddings are much larger than what they know of a person
NOISE = 0.8


def casia_b() -> Labels:
    conditions = [*(f"nm-0{take}" for take in range(1, 7)), "bg-01", "bg-02", "cl-01", "cl-02"]
    subjects = [f"{subject:03d}" for subject in range(75, 125)]
    return list(product(subjects, conditions, [f"{view:03d}" for view in range(0, 181, 18)]))


def ou_mvlp() -> Labels:
    subjects = [f"{subject:05d}" for subject in (*range(2, 10307, 2), 10307)]
    views = [f"{view:03d}" for view in (*range(0, 91, 15), *range(180, 271, 15))]
    return list(product(subjects, ["00", "01"], views))


def gait3d() -> Labels:
    """1,000 probes and 5,369 gallery walks."""
    return [(f"{walk % 1000:04d}", f"camid{walk // 1000}_videoid1", "seq0") for walk in range(6369)]


def grew() -> Labels:
    labels = [
        (f"{subject:05d}", take, f"{take}{subject:06d}")
        for subject in range(1, 6001)
        for take in ("01", "02")
    ]
    return labels + [("distractor", "distractor", f"d{walk:07d}") for walk in range(DISTRACTORS)]


BENCHMARKS: dict[str, Callable[[], Labels]] = {
    "casia-b-cross-view": casia_b,
    "gait3d": gait3d,
    "ou-mvlp": ou_mvlp,
    "grew": grew,
}


def embeddings(labels: Labels, shape: tuple[int, ...]) -> np.ndarray:
    random = np.random.default_rng(0)
    names = [view if subject == "distractor" else subject for subject, _, view in labels]
    _, people = np.unique(names, return_inverse=True)
    points = random.standard_normal((len(labels), IDENTITY_SIZE), np.float32)
    walks = points[people] + NOISE * random.standard_normal(points.shape, np.float32)
    spread = random.standard_normal((IDENTITY_SIZE, np.prod(shape)), np.float32)
    return (walks @ spread).reshape(-1, *shape)


def write(name: str, shape: tuple[int, ...], folder: Path) -> list[object]:
    """The arguments with which `evaluate` scores the files."""
    labels = BENCHMARKS[name]()
    path = folder / f"{name}-{'x'.join(map(str, shape))}.npz"
    if not path.exists():
        subject, condition, view = np.array(labels).T
        np.savez(path, features=embeddings(labels, shape), subject=subject, condition=condition, view=view)
    if name != "gait3d":
        return [path, "--protocol", name]
    probes = labels[:1000]
    partition = {"TEST_SET": [subject for subject, _, _ in probes], "PROBE_SET": list(map("-".join, probes))}
    (folder / "Gait3D.json").write_text(json.dumps(partition))
    return [path, "--protocol", name, "--partition", folder / "Gait3D.json"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)}; by default all")
    parser.add_argument("--shape", default="16x256")
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    given = parser.parse_args()
    shape = tuple(map(int, given.shape.split("x")))
    for name in given.names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as temporary:
            arguments = write(name, shape, given.keep or Path(temporary))
            done = timed(GAITSUB, "evaluate", *arguments, "--json", "--jobs", given.jobs)
        rate = json.loads(done.printed)["mean"]["rank1"]
        print(f"{name} {given.shape}: {done.seconds:.1f} s, {done.megabytes:.0f} MB, rank-1 {rate:.1f}")


if __name__ == "__main__":
    main()
