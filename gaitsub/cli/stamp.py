"""`gaitsub stamp`, a hidden command that the Makefile calls."""

from pathlib import Path

import click


@click.command("stamp", hidden=True)
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--source", type=click.Path(path_type=Path), help="The walks that the step reads.")
@click.option("--method", help="The method that the step trains.")
@click.argument("options", nargs=-1)
def command(path: Path, source: Path | None, method: str | None, options: tuple[str, ...]) -> None:
    """Rewrite the file PATH if a step's OPTIONS have changed, or any file that they lead to."""
    from gaitsub.pipeline.stamps import update_stamp

    update_stamp(path, options, source, method)
