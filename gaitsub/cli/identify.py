"""`gaitsub identify`."""

from pathlib import Path

import click

from gaitsub.cli import options


@click.command("identify")
@click.argument("gallery", type=options.PATH)
@click.argument("walks", metavar="WALK...", type=options.PATH, nargs=-1, required=True)
@click.option(
    "--top", type=options.COUNT, default=5, show_default=True, metavar="N", help="Candidates to list."
)
@options.false_alarm
@click.option("--closed-set", is_flag=True, help="Every walker is enrolled: always give the best name.")
@options.background
@click.option(
    "--annotate", type=options.PATH, metavar="seen.mp4", help="Write the video with outlines and names."
)
@options.method_again
@options.as_json
@options.working
def command(
    gallery: Path,
    walks: tuple[Path, ...],
    top: int,
    false_alarm: float | None,
    closed_set: bool,
    background: Path | None,
    annotate: Path | None,
    method: str | None,
    as_json: bool,
) -> None:
    """Name the walker of each WALK, or say "unknown".

    A WALK is a video or a folder of frames. Each person in a video gets an answer.
    A match is a ranking, not proof of identity.

    \b
    gaitsub identify gallery.h5 monday/walk-1 monday/walk-2 --top 3
    gaitsub identify gallery.h5 door.mp4 --annotate seen.mp4
    """
    from gaitsub.pipeline.gallery import Gallery
    from gaitsub.store.artifact import open_artifact

    # The file is held open, so another command may replace it meanwhile.
    with open_artifact(gallery, "gallery") as artifact:
        answers = Gallery.read(artifact, method).identify(
            walks,
            top=top,
            false_alarm=false_alarm,
            closed_set=closed_set,
            background=background,
            annotate=annotate,
        )
    if not answers.calibrated and not closed_set:
        click.echo(
            f"{gallery}: too few people or walks to calibrate a threshold, so no one is named; "
            "--closed-set gives the best name",
            err=True,
        )
    for answer in answers:
        if answer.error:
            click.echo(f"{answer.path}: not identified: {answer.error}", err=True)
    options.print_object(answers, as_json)
