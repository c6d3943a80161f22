"""Write synthetic walkers in the shape of USF v2.1, and take them through the real pipeline."""

import logging
from functools import partial
from pathlib import Path

from PIL import Image

from gaitsub.data.result import Result
from gaitsub.errors import DataError
from gaitsub.evaluation.protocol import load_protocol
from gaitsub.pipeline.config import Config
from gaitsub.pipeline.experiment import check_run_folder, run
from gaitsub.readers.source import SYNTHETIC_MARKER
from gaitsub.runtime.progress import progress
from gaitsub.runtime.signals import uninterrupted
from gaitsub.runtime.workers import process_map
from gaitsub.store.atomic import SIGNATURE, check_folder, scratch
from gaitsub.synthetic.usf import Conditions, usf_walk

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
    """Returns the paths of its frames below `folder`."""
    name, subject = task
    conditions = SETS[name]
    walk = f"{name}/{subject:05d}{conditions.surface}{conditions.shoe}{conditions.camera}"
    (folder / walk).mkdir(parents=True)
    written = []
    for number, frame in enumerate(usf_walk(seed, subject, conditions), 1):
        written.append(f"{walk}/{number:03d}.png")
        Image.fromarray(frame).save(folder / written[-1], compress_level=1)
    return written


def write_walkers(folder: Path, subjects: int, seed: int) -> None:
    """Each probe set has the same share of the subjects as in USF v2.1."""
    sizes = load_protocol("usf-v2.1").sizes
    tasks = []
    for name in SETS:
        published = sizes.get(name.removeprefix("Probe"), sizes["gallery"])
        count = max(1, round(published / sizes["gallery"] * subjects))
        tasks += [(name, subject) for subject in range(1, count + 1)]
    done = progress(process_map(partial(_write_walk, folder.absolute(), seed), tasks), len(tasks), "walks")
    write_marker(folder, seed, [name for written in done for name in written])
    log.info("drew %d synthetic walks of %d subjects", len(tasks), subjects)


def write_marker(folder: Path, seed: int, files: list[str]) -> None:
    lines = [f"Synthetic walkers, seed {seed}, {SIGNATURE}. The files:", *files]
    (folder / SYNTHETIC_MARKER).write_text("\n".join(lines) + "\n", "utf-8")


def replace_folder(folder: Path, new: Path) -> None:
    """`new` is in a scratch folder, where the old one is left."""
    with uninterrupted():
        if folder.exists():
            folder.rename(new.with_name("old"))
        folder.parent.mkdir(parents=True, exist_ok=True)
        new.rename(folder)


def check_synthetic_folder(folder: Path) -> None:
    """An earlier demo's files may be replaced, but nothing that the user put among them."""
    check_folder(folder)
    marker = folder / SYNTHETIC_MARKER
    ours = {SYNTHETIC_MARKER, *marker.read_text("utf-8").splitlines()} if marker.is_file() else set()
    for path in folder.rglob("*"):
        if not path.is_dir() and path.relative_to(folder).as_posix() not in ours and path.name != ".DS_Store":
            raise DataError(
                f"{path}: exists and was not written by gaitsub; move it or choose another folder"
            )


def demo(folder: Path, subjects: int, config: Config) -> Result:
    check_run_folder(folder)
    frames = folder / "frames"
    check_synthetic_folder(frames)
    config.make()  # a wrong method should not wait for the drawing
    with scratch(frames) as staging:
        write_walkers(staging / "frames", subjects, config.seed or 0)
        result = run(staging / "frames", output=folder, config=config)
        replace_folder(frames, staging / "frames")
    return result
