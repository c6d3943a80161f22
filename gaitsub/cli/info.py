"""`gaitsub info`."""

from pathlib import Path

import click

from gaitsub.cli import options


@click.command("info")
@click.argument("path", metavar="FILE.h5", type=options.PATH)
@click.option("--all", "everything", is_flag=True, help="List every exclusion and doubtful walk.")
@options.as_json
def command(path: Path, everything: bool, as_json: bool) -> None:
    """Describe an artifact, and list what was excluded or is doubtful."""
    from gaitsub.pipeline.info import info

    described = info(path)
    if as_json:
        options.print_json(described.to_dict())
    else:
        click.echo(described.text(everything))
