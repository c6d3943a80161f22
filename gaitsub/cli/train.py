"""`gaitsub train`."""

from pathlib import Path
from typing import Any

import click

from gaitsub.cli import options
from gaitsub.errors import UsageError, choose
from gaitsub.methods import METHODS


def _option(name: str, declared: Any) -> click.Option:
    from typing import Literal, get_args, get_origin

    flag, kind = name.replace("_", "-"), declared.kind
    text = declared.help + ("" if declared.default is None else f"  [default: {declared.default}]")
    if kind is bool:
        return click.Option([f"--{flag}/--no-{flag}"], default=None, help=text)
    plain = click.Choice(get_args(kind)) if get_origin(kind) is Literal else (get_args(kind) or [kind])[0]
    return click.Option([f"--{flag}"], type=plain, help=text)


def _method_command(name: str) -> click.Command:
    """A method's options come from the parameters that it declares."""
    from gaitsub.methods import make_method

    @click.command(name, help=METHODS[name].summary)
    @click.argument("samples", type=options.PATH)
    @options.output("model.h5", "The model file to write.")
    @options.protocol
    @click.option(
        "--split", type=options.COUNT, metavar="N", help="Which split of a random protocol.  [default: 1]"
    )
    @options.config
    @options.seed
    @options.working
    def train_method(
        samples: Path,
        output: Path,
        protocol: str | None,
        split: int | None,
        config: Path | None,
        seed: int | None,
        **values: Any,
    ) -> None:
        from gaitsub.steps.stored_samples import SamplesFile
        from gaitsub.steps.train import choose_protocol, train

        settings = options.configuration(config, protocol=protocol, seed=seed)
        method = settings.make(name, **{key: value for key, value in values.items() if value is not None})
        opened = SamplesFile(samples)
        chosen = choose_protocol(settings.protocol, opened.about)
        if split:
            if not chosen or split > len(chosen.repeats()):
                raise UsageError(f"the protocol has no split {split}")
            chosen = chosen.repeats()[split - 1]
        train(method, opened, output, chosen)

    declared = make_method(name).parameters()
    train_method.params[2:2] = [_option(key, each) for key, each in declared.items() if key != "seed"]
    return train_method


class Methods(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(METHODS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command:
        choose(METHODS, name, "method")
        return _method_command(name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Methods"):
            formatter.write_dl([(name, recipe.summary) for name, recipe in METHODS.items()])


@click.group("train", cls=Methods, subcommand_metavar="METHOD SAMPLES -o model.h5 [OPTIONS]")
def command() -> None:
    """Learn a subspace from the training samples.

    \b
    gaitsub train rumlda samples.h5 -o model.h5 --features 32
    gaitsub train rumlda --help
    """
