"""`gaitsub enroll`."""

from pathlib import Path
from typing import Any

import click

from gaitsub.cli import options
from gaitsub.errors import DataError, UsageError


@click.command("enroll")
@click.argument("model", type=options.PATH, required=False)
@click.argument("source", type=options.PATH, required=False)
@click.option(
    "-o", "--output", type=options.PATH, metavar="gallery.h5", help="The gallery to make or add to."
)
@click.option("--subject", metavar="NAME", help="Enrol every walk in SOURCE as this person.")
@options.pattern
@click.option("--protocol", metavar="P", help="Enrol only this protocol's gallery walks.")
@click.option("--walker", type=options.COUNT, metavar="N", help="Whom to enrol of the people in one video.")
@options.background
@click.option(
    "--cohort",
    type=options.PATH,
    metavar="SOURCE",
    help="Other people, filmed alike, to compare scores with.",
)
@options.false_alarm
@click.option(
    "--remove", "leaving", multiple=True, metavar="NAME", help="Remove this person. May be repeated."
)
@click.option("--list", "listing", is_flag=True, help="Print who is enrolled.")
@options.method_again
@options.as_json
@options.working
def command(
    model: Path | None,
    source: Path | None,
    output: Path | None,
    cohort: Path | None,
    false_alarm: float | None,
    leaving: tuple[str, ...],
    listing: bool,
    method: str | None,
    as_json: bool,
    **choice: Any,
) -> None:
    """Add people to a gallery, list them or remove them.

    SOURCE is a folder of person/walk, each a video or a folder of masks; anything else that
    `preprocess` reads; or a samples file.
    Without MODEL, the built-in one is used. A gallery holds its model, so it can stand in for MODEL.

    \b
    gaitsub enroll people -o gallery.h5
    gaitsub enroll model.h5 people -o gallery.h5
    gaitsub enroll gallery.h5 new-walk --subject ann
    gaitsub enroll gallery.h5 both.mp4 --subject bob --walker 2
    gaitsub enroll gallery.h5 --list
    gaitsub enroll gallery.h5 --remove ann
    """
    from gaitsub.pipeline.enroll import edit_gallery, enroll
    from gaitsub.pipeline.gallery import Gallery
    from gaitsub.store.artifact import open_artifact

    if model and output and not source and not leaving and not _holds_model(model):
        source = model
        model = None
    path = model or output
    editing = bool(leaving or cohort) or false_alarm is not None
    if not path or not (source or editing or listing) or (source and leaving):
        raise UsageError("give [MODEL] SOURCE -o gallery.h5, or a gallery with --list or --remove")
    if source:
        gallery = enroll(
            source,
            model,
            output=_gallery_to_fill(model, output) if model else output,
            cohort=cohort,
            false_alarm=false_alarm,
            method=method,
            **choice,
        )
    elif given := [name for name, value in choice.items() if value is not None]:
        raise UsageError(f"--{given[0]} chooses among the walks of a SOURCE, and none was given")
    elif editing:
        gallery = edit_gallery(path, output or path, leaving, false_alarm, cohort, method)
    elif model and output:
        raise UsageError("--list writes nothing, so -o cannot apply")
    else:
        with open_artifact(path, "gallery") as artifact:
            gallery = Gallery.read(artifact, method)

    if as_json:
        options.print_json({"people": gallery.people})
    elif listing:
        for name, walks in gallery.people.items():
            click.echo(f"{name}\t{walks}")


def _holds_model(path: Path) -> bool:
    from gaitsub.store.artifact import kind_of

    return path.is_file() and kind_of(path) in ("model", "gallery")


def _gallery_to_fill(model: Path, output: Path | None) -> Path:
    from gaitsub.pipeline.built_in import artifact_path
    from gaitsub.store.artifact import kind_of

    kind = kind_of(artifact_path(model))
    if output is None and kind == "model":
        raise UsageError("name the gallery with -o")
    if output and kind == "gallery" and not output.exists():
        raise DataError(f"{output}: no such gallery; to add to {model}, leave out -o or copy it first")
    return output or model
