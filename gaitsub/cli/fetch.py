"""`gaitsub fetch`."""

from pathlib import Path

import click

from gaitsub.cli import options


@click.command("fetch")
@click.argument("name", type=click.Choice(["usf-v1.7"]))
@options.output("DIR", "Where the files go.")
@click.option("--mirror", metavar="URL", help="Another address of the folder that holds the files.")
def command(name: str, output: Path, mirror: str | None) -> None:
    """Download the public USF tensors.

    \b
    gaitsub fetch usf-v1.7 -o usf
    """
    from gaitsub.pipeline.fetch import USF_CITATION, fetch_usf

    downloaded = fetch_usf(output, mirror)
    click.echo(f"{output}: verified; downloaded {downloaded} files", err=True)
    click.echo(USF_CITATION)
