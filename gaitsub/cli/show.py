"""`gaitsub show`."""

from pathlib import Path

import click

from gaitsub.cli import options


@click.command("show")
@click.argument("path", metavar="FILE", type=options.PATH)
@options.output("picture.png", "The picture to write: .png, .svg or .pdf.")
@click.option(
    "--walk",
    "walks",
    multiple=True,
    metavar="TEXT",
    help="Draw the walks whose path holds this text, used or lost. May be repeated.",
)
@options.background
@options.working
def command(path: Path, output: Path, walks: tuple[str, ...], background: Path | None) -> None:
    """Draw what the tool saw or learnt.

    \b
    gaitsub show samples.h5 -o walks.png --walk fyc/00_1
    gaitsub show door.mp4 -o frames.png
    gaitsub show model.h5 -o projections.pdf
    """
    from gaitsub.pipeline.show import show

    show(path, output, walks, background=background)
