"""Time gaitsub's commands beside their baselines, in one run. docs/speed.md gives the method."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np
from long_videos import FRAME_RATE, film_walk, repeat
from overlap import our_masks, overlap
from peers import mog2_masks
from scipy.io import savemat
from tabulate import tabulate
from timing import GAITSUB, Timed, fastest, timed

import gaitsub

PEERS = sys.executable, Path(__file__).absolute().with_name("peers.py")
PASSES = 6  # in the 1080p video
USUAL_PATHS = {
    "usf": "data/usf-v1.7",
    "casia-a": "data/casia-a",
    "casia-b": "data/casia-b",
    "earlier": "earlier",
}
Row = tuple[str, str, Timed, float]  # the work, the baseline, our run, and the baseline's seconds


def peer(*arguments: object, repeats: int = 1, fit_alone: bool = False) -> float:
    """A baseline's seconds at its best number of BLAS threads."""
    runs = [timed(*PEERS, *arguments, threads=n) for n in {1, os.cpu_count()} for _ in range(repeats)]
    return min(float(run.printed.split()[-1]) if fit_alone else run.seconds for run in runs)


def enlarge(usf: Path, size: str, averages: int = 0) -> None:
    """The USF gallery at another size, as samples.h5 for gaitsub and samples.npz for the baselines."""
    timed(GAITSUB, "preprocess", usf / "Gal.mat", "-o", "samples.h5", "--size", size, "--frames", 20)
    stored = gaitsub.load("samples.h5")
    samples = stored.array()
    labels = stored.subjects.astype(int)
    if averages:
        samples = samples[:averages].mean(3, dtype=np.float32)
        labels = labels[:averages]
        savemat("averages.mat", {"samples": np.moveaxis(samples, 0, -1), "labels": labels})
        timed(GAITSUB, "preprocess", "averages.mat", "-o", "samples.h5")
    np.savez("samples.npz", samples=samples, labels=labels)


def train(*arguments: object) -> Timed:
    return fastest(5, GAITSUB, "train", *arguments, "samples.h5", "-o", "model.h5")


def tensors(paths: argparse.Namespace) -> Iterator[Row]:
    plain = {"plain NumPy": 3}  # passes over the samples in each sweep
    for size, baselines in {"64x44": plain | {"NumPy with a shared pass": 2}, "128x88": plain}.items():
        enlarge(paths.usf, size)
        ours = train("rumlda", "--features", 64, "--iterations", 10, "--eta", 100)
        for baseline, passes in baselines.items():
            theirs = peer("rumlda", "samples.npz", passes, fit_alone=True)
            yield f"train rumlda, 731 x {size}x20", f"{baseline}, fit alone", ours, theirs
        yield (
            f"train mpca, 731 x {size}x20",
            "PyKale, fit alone",
            train("mpca"),
            peer("mpca", "samples.npz", fit_alone=True),
        )


def averages(paths: argparse.Namespace) -> Iterator[Row]:
    enlarge(paths.usf, "128x88", averages=700)
    theirs = peer("pca_lda", "samples.npz", repeats=3)
    for method in ("lda", "sbda"):
        yield f"train {method}, 700 x 128x88", "scikit-learn PCA and LDA", train(method), theirs


def startup(paths: argparse.Namespace) -> Iterator[Row]:
    timed(GAITSUB, "preprocess", paths.usf, "-o", "samples.h5")
    theirs = fastest(20, sys.executable, "-c", "import numpy, h5py").seconds
    yield "--help", "import numpy, h5py", fastest(20, GAITSUB, "--help"), theirs
    yield "info", "import numpy, h5py", fastest(20, GAITSUB, "info", "samples.h5"), theirs


def frames(paths: argparse.Namespace) -> Iterator[Row]:
    ours = fastest(5, GAITSUB, "preprocess", paths.casia_a, "-o", "samples.h5", "--jobs", 2)
    yield (
        "preprocess CASIA-A, 2 jobs",
        "only decoding, 2 processes",
        ours,
        fastest(5, *PEERS, "decode", paths.casia_a).seconds,
    )


def matching(paths: argparse.Namespace) -> Iterator[Row]:
    timed(GAITSUB, "preprocess", paths.casia_b, "-o", "samples.h5")
    timed(GAITSUB, "train", "sbda", "samples.h5", "-o", "model.h5")
    steps = (
        fastest(3, GAITSUB, "project", "model.h5", "samples.h5", "-o", "features.h5"),
        fastest(3, GAITSUB, "evaluate", "features.h5"),
    )
    ours = Timed(sum(step.seconds for step in steps), max(step.megabytes for step in steps), "")
    yield (
        "project and evaluate, cross-view",
        "cdist and a loop",
        ours,
        peer("cross_view", "model.h5", "samples.h5"),
    )


def enrol_walker(paths: argparse.Namespace, gallery: str) -> Path:
    """Enrol CASIA-A's first subject from one walk, and give the folder of another."""
    subject = min(paths.casia_a.rglob("00_1")).parent
    timed(GAITSUB, "enroll", subject / "00_3", "--subject", subject.name, "-o", gallery)
    return subject / "00_1"


def video(paths: argparse.Namespace) -> Iterator[Row]:
    """A walker is in view for three quarters of the time."""
    truths = film_walk(enrol_walker(paths, "gallery.h5"), Path("pass.mp4"), (1080, 1920), before=20, after=5)
    repeat(Path("pass.mp4"), Path("door.mp4"), PASSES)
    ours = fastest(2, GAITSUB, "identify", "gallery.h5", "door.mp4")
    theirs = timed(*PEERS, "mog2", "door.mp4")
    our_overlap, their_overlap = (
        overlap(masks(Path("pass.mp4")), truths) for masks in (our_masks, mog2_masks)
    )
    yield (
        f"identify, {PASSES * len(truths) / FRAME_RATE:.0f} s of 1080p, overlap {our_overlap:.2f}",
        f"decoding, MOG2 and morphology, overlap {their_overlap:.2f}",
        ours,
        theirs.seconds,
    )


def video_memory(paths: argparse.Namespace) -> Iterator[Row]:
    """Someone passes every 20 s. The frames are of the size to which 1080p is reduced."""
    walk = enrol_walker(paths, "one.h5")
    empty = 20 * FRAME_RATE - len(list(walk.glob("*.png")))
    film_walk(walk, Path("pass.mp4"), (270, 480), before=empty // 2, after=empty - empty // 2)
    for minutes in (1, 60):
        repeat(Path("pass.mp4"), Path("long.mp4"), 3 * minutes)
        ours = timed(GAITSUB, "identify", "one.h5", "long.mp4")
        yield f"identify, {minutes} min of 480x270", "playing the video", ours, 60 * minutes


def whole_run(paths: argparse.Namespace) -> Iterator[Row]:
    """Against another checkout, such as the last release's. It takes minutes, so each runs once."""
    earlier = f"import sys; sys.path.insert(0, {str(paths.earlier)!r}); from gaitsub.cli import main; main()"
    theirs = timed(sys.executable, "-c", earlier, "run", paths.casia_b, "-o", "earlier")
    ours = timed(GAITSUB, "run", paths.casia_b, "-o", "out")
    yield "run, CASIA-B cross-view", f"the earlier checkout, {theirs.megabytes:.0f} MB", ours, theirs.seconds


# Each with the path that it needs.
BENCHMARKS = {
    whole_run: "earlier",
    startup: "usf",
    tensors: "usf",
    averages: "usf",
    frames: "casia_a",
    matching: "casia_b",
    video: "casia_a",
    video_memory: "casia_a",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in USUAL_PATHS.items():
        parser.add_argument(f"--{name}", type=lambda text: Path(text).absolute(), default=default)
    parser.add_argument("--only", nargs="+", choices=[each.__name__ for each in BENCHMARKS])
    paths = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for benchmark, data in BENCHMARKS.items():
            if paths.only and benchmark.__name__ not in paths.only:
                continue
            if not getattr(paths, data).exists():
                print(f"skipped {benchmark.__name__}: there is no {getattr(paths, data)}", file=sys.stderr)
                continue
            for work, baseline, ours, theirs in benchmark(paths):
                rows.append(
                    [work, baseline, ours.seconds, round(ours.megabytes), theirs, theirs / ours.seconds]
                )
    header = ["Work", "Baseline", "gaitsub, s", "gaitsub, MB", "Baseline, s", "Times faster"]
    print(tabulate(rows, header, "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
