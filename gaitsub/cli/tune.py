"""`gaitsub tune`."""

from pathlib import Path
from typing import Any

import click

from gaitsub.cli import options
from gaitsub.errors import UsageError


@click.command("tune")
@click.argument("method")
@click.argument("samples", type=options.PATH)
@options.output("best.toml", "The config to write, for `run --config`.")
@click.option(
    "--search",
    multiple=True,
    metavar="NAME=A,B,C",
    help="Values to try, in place of the method's own lists. May be repeated.",
)
@click.option(
    "--folds",
    type=click.IntRange(2, 1000),
    default=3,
    show_default=True,
    metavar="N",
    help="Folds of the cross-validation.",
)
@options.protocol
@options.config
@options.seed
@options.scheduler
@options.working
def command(method: str, samples: Path, output: Path, search: tuple[str, ...], **given: Any) -> None:
    """Choose parameters by cross-validation on the training walks.

    \b
    gaitsub tune rumlda samples.h5 -o best.toml
    gaitsub tune sbda samples.h5 -o best.toml --search cardinality=5,10,15 --search mu=0.1,0.5
    """
    from gaitsub.pipeline.tune import tune
    from gaitsub.store.outputs import check_text_output

    space: dict[str, list[str]] = {}
    for text in search:
        name, _, values = text.partition("=")
        if not values:
            raise UsageError(f"--search {text} gives no values; write it as {name}=A,B,C")
        space.setdefault(name.replace("-", "_"), []).extend(values.split(","))
    check_text_output(output, "config", [samples])
    tuning = tune(method, samples, space, **given)
    tuning.save(output)
    click.echo(str(tuning))
