"""`gaitsub train`. Each method is a subcommand, whose options come from the parameters that it declares."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import click

from gaitsub.cli import options
from gaitsub.errors import UsageError
from gaitsub.methods import METHODS, make_method, method_names

if TYPE_CHECKING:
    from gaitsub.methods.parameters import Parameter


def _option(name: str, declared: "Parameter") -> click.Option:
    """Click parses switches, choices and plain numbers, and the parameter itself all else."""
    flag = "--" + name.replace("_", "-")
    text = declared.help if declared.default is None else f"{declared.help}  [default: {declared.default}]"
    kind = declared.kind
    if kind is bool:
        return click.Option([f"{flag}/--no-{flag[2:]}", name], default=None, help=text)
    if get_origin(kind) is Literal:
        return click.Option([flag, name], type=click.Choice(get_args(kind)), help=text)
    plain, *_ = get_args(kind) or [kind]  # int, of int | None
    is_list = isinstance(declared.default, tuple | list)
    takes_words = str in get_args(kind)
    if plain in (int, float) and not is_list and not takes_words:
        return click.Option([flag, name], type=plain, help=text)
    return click.Option([flag, name], callback=partial(_parse, declared), help=text)


def _parse(declared: "Parameter", ctx: click.Context, option: click.Parameter, text: str | None) -> Any:
    return None if text is None else declared.parse(str(option.name), text)


def _method_command(name: str) -> click.Command:
    method = make_method(name)

    @click.command(name, help=method.summary)
    @click.argument("samples", type=options.PATH)
    @options.output("model.h5", "The model file to write.")
    @options.protocol
    @click.option(
        "--split", type=options.COUNT, metavar="N", help="Which split of a random protocol.  [default: 1]"
    )
    @options.config
    @options.seed
    @options.working
    def train_method(samples: Path, output: Path, **values: Any) -> None:
        from gaitsub.pipeline.train import train
        from gaitsub.store.artifact import check_artifact_output

        check_artifact_output(output, "model", (samples,))
        given = {key: value for key, value in values.items() if value is not None}
        train(name, samples, **given).save(output)

    declared = {key: each for key, each in method.parameters().items() if key != "seed"}
    taken = {"method", "help", *(option.name for option in train_method.params)}
    if clashes := sorted(taken & set(declared), key=str):
        raise UsageError(f"{name}: `train` has an option called {clashes[0]} already; rename that parameter")
    samples, output, *shared = train_method.params
    train_method.params = [samples, output, *(_option(key, each) for key, each in declared.items()), *shared]
    return train_method


class Methods(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return method_names()

    def get_command(self, ctx: click.Context, name: str) -> click.Command:
        return _method_command(name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        summaries = {name: recipe.summary for name, recipe in METHODS.items()}
        rows = [(name, summaries.get(name, "From another installed package.")) for name in method_names()]
        with formatter.section("Methods"):
            formatter.write_dl(
                [*rows, ("FILE.py:Class", "Your own, from a file or from package.module:Class.")]
            )


@click.group("train", cls=Methods, subcommand_metavar="METHOD SAMPLES -o model.h5 [OPTIONS]")
def command() -> None:
    """Learn a subspace from the training samples.

    \b
    gaitsub train rumlda samples.h5 -o model.h5 --features 32
    gaitsub train rumlda --help
    """
