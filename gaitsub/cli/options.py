"""Options that several commands share, each defined once. One that is not given is None."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from typing import Any

import click

from gaitsub.methods import DEFAULT_METHOD

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

PATH = click.Path(path_type=Path, readable=False)
COUNT: click.ParamType = click.IntRange(1, 10**9)


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Command) -> Command:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def output(metavar: str, text: str) -> Decorator:
    return click.option("-o", "--output", type=PATH, required=True, metavar=metavar, help=text)


def flag(name: str, text: str) -> Decorator:
    """A switch that leaves the choice to the config when it is not given."""
    return click.option(name, is_flag=True, default=None, help=text)


def working(function: Command) -> Command:
    """For a command that computes: --jobs sets its threads and processes, and --quiet its log.

    Its temporary files lie beside its output, where the user has made room.
    """

    @click.option(
        "-j", "--jobs", type=click.IntRange(1, 4096), metavar="N", help="Cores to use.  [default: all]"
    )
    @click.option("-q", "--quiet", is_flag=True, help="Log warnings only.")
    @wraps(function)
    def command(jobs: int | None, quiet: bool, **arguments: Any) -> Any:
        import logging

        from gaitsub.runtime.threads import threads
        from gaitsub.store.atomic import temporary_files_beside

        log = logging.getLogger("gaitsub")
        log.handlers = [logging.StreamHandler()]
        log.propagate = False
        log.setLevel(logging.WARNING if quiet else logging.INFO)
        with threads(jobs), ExitStack() as stack:
            if arguments.get("output"):
                stack.enter_context(temporary_files_beside(arguments["output"]))
            return function(**arguments)

    return command


def joined(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> str | None:
    """An option that takes a list with commas may also be repeated, and then every list counts."""
    return ",".join(texts) if texts else None


def _ranks(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> tuple[int, ...] | None:
    text = joined(ctx, option, texts)
    if text is None:
        return None
    ranks = {COUNT.convert(each, option, ctx) for each in text.split(",")}
    return tuple(sorted(ranks))


def print_json(value: Any) -> None:
    import json

    click.echo(json.dumps(value, indent=1))


def print_object(value: Any, as_json: bool) -> None:
    """A result, as its JSON or as its tables."""
    if as_json:
        print_json(value.to_dict())
    else:
        click.echo(str(value))


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")
method = click.option(
    "--method",
    metavar="METHOD",
    help=f"A name from `gaitsub train --help`, or FILE.py:Class.  [default: {DEFAULT_METHOD}]",
)
method_again = click.option(
    "--method", metavar="FILE.py:Class", help="Where the model's method is, if it is not installed."
)
protocol = together(
    click.option(
        "--protocol",
        metavar="P",
        help="usf-v1.7, usf-v2.1, casia-a, casia-b-side, casia-b-cross-view, casia-b-random, casia-c, "
        "casia-e, ou-mvlp, ou-lp, grew, gait3d, ccpg, sustech1k, or a TOML file.  "
        "[default: the one that the source implies]",
    ),
    click.option(
        "--partition", type=PATH, metavar="FILE.json", help="OpenGait's lists of training and test subjects."
    ),
)
pattern = click.option(
    "--pattern", metavar="TEXT", help="Labels from paths, such as '{subject}/{condition}/{view}'."
)
background = click.option(
    "--background",
    type=PATH,
    metavar="FILE",
    help="A picture or a clip of the videos' scene with nobody in it.",
)
config = click.option("--config", type=PATH, metavar="FILE.toml", help="Settings; options override them.")
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**63 - 1),
    metavar="N",
    help="For methods that draw at random.  [default: 0]",
)
false_alarm = click.option(
    "--false-alarm",
    type=float,
    metavar="PER-CENT",
    help="The share of strangers' walks that may be given a name.  [default: the gallery's, at first 1]",
)
typesetting = together(
    click.option(
        "--reference", metavar="METHOD", help="Test the others against this one.  [default: the best]"
    ),
    click.option("--timings/--no-timings", default=None, help="Show the training times.  [default: timings]"),
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run the tasks on this Dask cluster.")
preprocessing = together(
    click.option(
        "--kind",
        type=click.Choice(["half-cycle", "average"]),
        help="The samples to make.  [default: half-cycle]",
    ),
    click.option(
        "--size", metavar="HxW", help="[default: 64x44; 128x88 for averages; a ready-made sample's own]"
    ),
    click.option(
        "--frames", type=click.IntRange(min=2), metavar="N", help="Frames in a half cycle.  [default: 20]"
    ),
    pattern,
)
evaluation = together(
    click.option(
        "--ranks",
        multiple=True,
        callback=_ranks,
        metavar="R,R...",
        help="Ranks to report.  [default: the protocol's]",
    ),
    flag("--curve", "Also give CCR against the number of features."),
    flag("--adapt", "Remove each set's own mean. Uses the unlabelled probes, and is labelled so."),
    flag("--on-training", "Classify the training set itself. Labelled so."),
)
