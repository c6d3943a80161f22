"""`gaitsub demo`."""

from pathlib import Path
from typing import Any

import click

from gaitsub.cli import options
from gaitsub.errors import UsageError

USUAL = 24
FULL = 122


@click.command("demo")
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    default="demo",
    show_default=True,
    metavar="DIR",
    help="Where the frames and artifacts go.",
)
@click.option(
    "--subjects",
    type=click.IntRange(2, 10_000),
    metavar="N",
    help=f"People to draw.  [default: {USUAL}]",
)
@click.option("--full", is_flag=True, help=f"Draw {FULL} people, with the published set sizes.")
@click.option("--video", is_flag=True, help="Film four people, enrol them, and name two in a new clip.")
@options.method
@options.seed
@options.as_json
@options.working
def command(output: Path, subjects: int | None, full: bool, video: bool, as_json: bool, **given: Any) -> None:
    """Run everything on synthetic walkers, probes A-L."""
    if video and (full or subjects or given["method"]):
        raise UsageError("--video has its own people and model; it takes no --full, --subjects or --method")
    if full and subjects:
        raise UsageError("--full and --subjects both set the number of people; give only one")

    if video:
        from gaitsub.pipeline.video_demo import video_demo

        options.print_object(video_demo(output, given["seed"] or 0), as_json)
    else:
        from gaitsub.pipeline.config import configure
        from gaitsub.pipeline.demo import demo

        people = FULL if full else subjects or USUAL
        options.print_object(demo(output, people, configure(**given)), as_json)
