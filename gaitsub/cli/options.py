"""Options that several commands share, each defined once."""

from collections.abc import Callable
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaitsub.methods import DEFAULT_METHOD

if TYPE_CHECKING:
    from gaitsub.pipeline.config import Config

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PATH = click.Path(path_type=Path, readable=False)
COUNT: click.ParamType = click.IntRange(min=1)


def together(*decorators: Decorator) -> Decorator:
    return lambda function: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), function)


def output(metavar: str, text: str) -> Decorator:
    return click.option("-o", "--output", type=PATH, required=True, metavar=metavar, help=text)


def working(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a command that computes: --jobs sets its threads and processes, and --quiet its log."""

    @click.option("-j", "--jobs", type=COUNT, metavar="N", help="Cores to use.  [default: all]")
    @click.option("-q", "--quiet", is_flag=True, help="Log warnings only.")
    @wraps(function)
    def command(jobs: int | None, quiet: bool, **arguments: Any) -> Any:
        import logging

        from gaitsub.runtime.threads import threads

        log = logging.getLogger("gaitsub")
        log.handlers, log.propagate = [logging.StreamHandler()], False
        log.setLevel(logging.WARNING if quiet else logging.INFO)
        with threads(jobs):
            return function(**arguments)

    return command


def _ranks(ctx: click.Context, option: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    return (
        None
        if text is None
        else tuple(sorted({COUNT.convert(each, option, ctx) for each in text.split(",")}))
    )


def print_json(value: Any) -> None:
    import json

    click.echo(json.dumps(value, indent=1))


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")
method = click.option(
    "--method", metavar="METHOD", help=f"One of those in `gaitsub train --help`.  [default: {DEFAULT_METHOD}]"
)
protocol = click.option(
    "--protocol",
    metavar="P",
    help="usf-v1.7, usf-v2.1, casia-a, casia-b-side, casia-b-cross-view, casia-b-random, casia-c, "
    "or a TOML file.  [default: the one that the source implies]",
)
pattern = click.option(
    "--pattern", metavar="TEXT", help="Labels from paths, such as '{subject}/{condition}/{view}'."
)
config = click.option("--config", type=PATH, metavar="FILE.toml", help="Settings; options override them.")
seed = click.option(
    "--seed", type=click.IntRange(min=0), metavar="N", help="For methods that draw at random.  [default: 0]"
)
false_alarm = click.option(
    "--false-alarm",
    type=click.FloatRange(0, 100, min_open=True, max_open=True),
    metavar="PER-CENT",
    help="The share of strangers' walks that may be given a name.  [default: the gallery's, at first 1]",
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
    click.option("--ranks", callback=_ranks, metavar="R,R...", help="Ranks to report.  [default: 1,5]"),
    click.option("--curve", is_flag=True, help="Also give CCR against the number of features."),
    click.option(
        "--adapt",
        is_flag=True,
        help="Remove each set's own mean. Uses the unlabelled probes, and is labelled so.",
    ),
    click.option("--on-training", is_flag=True, help="Classify the training set itself. Labelled so."),
)


def configuration(config: Path | None = None, **given: Any) -> "Config":
    """The file's settings, overridden by the options that were given."""
    from gaitsub.pipeline.config import load_config, override

    loaded = load_config(config)
    for name in ("preprocess", "evaluate"):
        section = getattr(loaded, name)
        given[name] = override(section, **{key: given.pop(key, None) for key in section.__struct_fields__})
    return override(loaded, **given)


def print_result(result: dict[str, Any], as_json: bool, cmc: bool = False) -> None:
    from gaitsub.report.tables import cmc_table, render, result_notes, result_tables

    if as_json:
        return print_json(result)
    click.echo(render([*result_tables(result), *([cmc_table(result)] if cmc else [])], result_notes(result)))
