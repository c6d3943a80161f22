"""What scale.py times. A step reads the inputs of its experiment, or what an earlier step wrote."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import scale_inputs

import gaitsub
from gaitsub.papers.pages import report_figure
from gaitsub.pipeline.config import Config
from gaitsub.pipeline.demo import demo
from gaitsub.pipeline.info import info
from gaitsub.pipeline.report import report

SBDA_FORMS = Path(__file__).absolute().parents[1] / "configs/sbda-forms.toml"
FORMS = "adaptive,fixed,paper,dater"  # those that the page of SBDA's Table I needs
PROBES = "demo/frames/ProbeA/*"


class Step(NamedTuple):
    """One row of the table.

    Attributes:
        line: The words after `gaitsub`. {people} is the size, {forms} is SBDA_FORMS, and * is a wildcard.
        call: The same work from Python. It takes a path for any output, and the number of people.
        repeats: The shell's figure is the best of so many runs.
    """

    line: str
    call: Callable[[Path, int], object] | None = None
    repeats: int = 1


class Experiment(NamedTuple):
    """Steps by the names of their rows, what writes each input, and the usual numbers of people."""

    steps: Mapping[str, Step]
    inputs: Mapping[str, Callable[[Path, int], None]]
    sizes: tuple[int, ...]


EVERY_COMMAND = {
    "demo --method pca": Step(
        "demo -o demo --subjects {people} --method pca",
        lambda out, people: demo(out, people, Config(method="pca")),
    ),
    "preprocess": Step(
        "preprocess demo/frames -o samples.h5",
        lambda out, _: gaitsub.preprocess("demo/frames", output=out),
    ),
    "train band-kda": Step(
        "train band-kda samples.h5 -o model.h5",
        lambda out, _: gaitsub.train("band-kda", "samples.h5").save(out),
    ),
    "project": Step(
        "project model.h5 samples.h5 -o features.h5",
        lambda out, _: gaitsub.project("model.h5", "samples.h5", output=out),
    ),
    "evaluate": Step("evaluate features.h5", lambda *_: str(gaitsub.evaluate("features.h5"))),
    "run --method rumlda": Step(
        "run samples.h5 -o run --method rumlda",
        lambda out, _: str(gaitsub.run("samples.h5", "rumlda", output=out)),
    ),
    "compare four methods, as LaTeX": Step(
        f"compare samples.h5 -o compared --config {{forms}} --methods {FORMS} --format latex",
        lambda out, _: gaitsub.compare("samples.h5", FORMS, config=SBDA_FORMS, output=out).to_latex(),
    ),
    "tune lda": Step(
        "tune lda samples.h5 -o best.toml",
        lambda out, _: gaitsub.tune("lda", "samples.h5").save(out),
    ),
    "export samples": Step(
        "export samples.h5 -o samples.npz",
        lambda out, _: gaitsub.export("samples.h5", out),
    ),
    "export features": Step(
        "export features.h5 -o mine.npz",
        lambda out, _: gaitsub.export("features.h5", out),
    ),
    "evaluate outside features": Step(
        "evaluate mine.npz --protocol usf-v2.1",
        lambda *_: str(gaitsub.evaluate("mine.npz", protocol="usf-v2.1")),
    ),
    "compare outside features, as CSV": Step(
        "compare samples.h5 -o outside --methods mine.npz --format csv",
        lambda out, _: gaitsub.compare("samples.h5", ["mine.npz"], output=out).to_csv(),
    ),
    "enroll, trained model": Step(
        "enroll model.h5 samples.h5 -o gallery.h5",
        lambda out, _: gaitsub.enroll("samples.h5", "model.h5", output=out),
    ),
    "enroll, built-in model": Step(
        "enroll samples.h5 -o team.h5 --protocol usf-v2.1",
        lambda out, _: gaitsub.enroll("samples.h5", output=out, protocol="usf-v2.1"),
    ),
    "identify probe set A": Step(
        f"identify gallery.h5 {PROBES}",
        lambda *_: str(gaitsub.load("gallery.h5").identify(sorted(Path().glob(PROBES)))),
    ),
    "identify a video": Step(
        "identify team.h5 door.mp4",
        lambda *_: str(gaitsub.load("team.h5").identify(["door.mp4"])),
    ),
    "identify --annotate": Step(
        "identify team.h5 door.mp4 --annotate seen.mp4",
        lambda out, _: str(gaitsub.load("team.h5").identify(["door.mp4"], annotate=out)),
    ),
    "segment": Step("segment door.mp4 -o masks", lambda out, _: gaitsub.segment("door.mp4", out)),
    "info": Step("info samples.h5", lambda *_: info(Path("samples.h5")).text(everything=False)),
    "show samples": Step("show samples.h5 -o walks.png", lambda out, _: gaitsub.show("samples.h5", out)),
    "show a video": Step("show door.mp4 -o frames.png", lambda out, _: gaitsub.show("door.mp4", out)),
    "report": Step("report compared -o report.html", lambda out, _: report("compared", out)),
    "report --figure sbda-table1": Step(
        "report compared -o figure.html --figure sbda-table1",
        lambda out, _: report_figure("compared", out, "sbda-table1"),
    ),
}

OU_MVLP = {
    "preprocess": Step("preprocess averages -o samples.h5 --protocol ou-mvlp"),
    "train band-kda": Step("train band-kda samples.h5 -o model.h5"),
    "project": Step("project model.h5 samples.h5 -o features.h5"),
    "evaluate": Step("evaluate features.h5"),
}

GALLERY = {
    "preprocess": Step("preprocess averages -o samples.h5"),
    "train band-kda on 100": Step("train band-kda samples.h5 -o model.h5 --protocol hundred.toml"),
    "enroll": Step("enroll model.h5 samples.h5 -o gallery.h5"),
    "identify one walk": Step("identify gallery.h5 walk", repeats=7),
}
GALLERY_INPUTS: dict[str, Callable[[Path, int], None]] = {
    "averages": partial(scale_inputs.averages, views=[90]),
    "hundred.toml": scale_inputs.first_hundred,
    "walk": scale_inputs.one_walk,
}

EXPERIMENTS = {
    "tenfold": Experiment(EVERY_COMMAND, {"door.mp4": scale_inputs.door_video}, (24, 240)),
    "ou-mvlp": Experiment(OU_MVLP, {"averages": scale_inputs.averages}, (1031, 10_307)),
    "gallery": Experiment(GALLERY, GALLERY_INPUTS, (100, 10_000)),
}
