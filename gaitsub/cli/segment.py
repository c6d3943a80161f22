"""`gaitsub segment`."""

from pathlib import Path

import click

from gaitsub.cli import options


@click.command("segment")
@click.argument("video", type=options.PATH)
@options.output("DIR", "Where the masks go: a folder of numbered PNGs for each pass of each walker.")
@options.background
@options.working
def command(video: Path, output: Path, background: Path | None) -> None:
    """Write the silhouettes of the walkers in a video.

    \b
    gaitsub segment door.mp4 -o door-masks
    gaitsub identify gallery.h5 door-masks/*
    """
    from gaitsub.pipeline.segment import segment

    for folder in segment(video, output, background=background):
        click.echo(folder)
