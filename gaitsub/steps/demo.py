"""Write synthetic walkers in the shape of USF v2.1, and take them through the real pipeline."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

from gaitsub.errors import DataError
from gaitsub.evaluation.protocol import load_protocol
from gaitsub.pipeline.config import Config
from gaitsub.readers.source import SYNTHETIC_MARKER
from gaitsub.runtime.workers import process_map, progress
from gaitsub.steps.experiment import FEATURES, MODEL, RESULTS, SAMPLES, check_folder
from gaitsub.steps.run import run
from gaitsub.store.atomic import SIGNATURE, scratch, uninterrupted
from gaitsub.synthetic.walker import Conditions, synthetic_walk

log = logging.getLogger(__name__)

SETS = {
    "Gallery": Conditions(),
    "ProbeA": Conditions(camera="L"),
    "ProbeB": Conditions(shoe="B"),
    "ProbeC": Conditions(shoe="B", camera="L"),
    "ProbeD": Conditions(surface="C"),
    "ProbeE": Conditions(surface="C", shoe="B"),
    "ProbeF": Conditions(surface="C", camera="L"),
    "ProbeG": Conditions(surface="C", shoe="B", camera="L"),
    "ProbeH": Conditions(briefcase=True),
    "ProbeI": Conditions(shoe="B", briefcase=True),
    "ProbeJ": Conditions(camera="L", briefcase=True),
    "ProbeK": Conditions(visit=2),
    "ProbeL": Conditions(surface="C", visit=2),
}


def _write_walk(folder: Path, seed: int, task: tuple[str, int]) -> list[str]:
    name, subject = task
    walk = Path(name, f"{subject:05d}{SETS[name].surface}{SETS[name].shoe}{SETS[name].camera}")
    (folder / walk).mkdir(parents=True)
    written = []
    for number, frame in enumerate(synthetic_walk(seed, subject, SETS[name]), 1):
        written.append((walk / f"{number:03d}.png").as_posix())
        frame.save(folder / written[-1], compress_level=1)
    return written


def write_walkers(folder: Path, subjects: int, seed: int) -> None:
    """Each probe set has the same share of the subjects as in USF v2.1."""
    sizes = load_protocol("usf-v2.1").sizes
    shares = {
        name: sizes.get(name.removeprefix("Probe"), sizes["gallery"]) / sizes["gallery"] for name in SETS
    }
    tasks = [(name, n + 1) for name, share in shares.items() for n in range(max(1, round(share * subjects)))]
    done = progress(process_map(partial(_write_walk, folder, seed), tasks), len(tasks), "walks")
    files = [name for written in done for name in written]
    lines = [f"Synthetic walkers, seed {seed}, {SIGNATURE}. The files:", *files]
    (folder / SYNTHETIC_MARKER).write_text("\n".join(lines) + "\n")
    log.info("drew %d synthetic walks of %d subjects", len(tasks), subjects)


def _check_frames(folder: Path) -> None:
    """An earlier demo's frames may be replaced, but nothing that the user put among them."""
    marker = folder / SYNTHETIC_MARKER
    ours = {SYNTHETIC_MARKER, *marker.read_text().splitlines()} if marker.is_file() else set()
    for path in folder.rglob("*") if folder.is_dir() else [folder] * folder.exists():
        if not path.is_dir() and path.relative_to(folder).as_posix() not in ours and path.name != ".DS_Store":
            raise DataError(
                f"{path}: exists and was not written by gaitsub; move it or choose another folder"
            )


def demo(folder: Path, subjects: int, config: Config) -> dict[str, Any]:
    check_folder(folder, [SAMPLES, MODEL, FEATURES, RESULTS], [])
    _check_frames(folder / "frames")
    config.make_default()
    with scratch(folder / "frames") as staging:
        write_walkers(staging / "frames", subjects, config.seed or 0)
        result = run(staging / "frames", folder, config)
        with uninterrupted():
            if (folder / "frames").exists():
                (folder / "frames").rename(staging / "old")
            (staging / "frames").rename(folder / "frames")
    return result
