"""`gaitsub enroll`."""

from pathlib import Path
from typing import Any

import click

from gaitsub.cli import options
from gaitsub.errors import UsageError


@click.command("enroll")
@click.argument("model", type=options.PATH, required=False)
@click.argument("source", type=options.PATH, required=False)
@click.option(
    "-o", "--output", type=options.PATH, metavar="gallery.h5", help="The gallery to make or add to."
)
@click.option("--subject", metavar="NAME", help="Enrol every walk in SOURCE as this person.")
@options.pattern
@click.option("--protocol", metavar="P", help="Enrol only this protocol's gallery walks.")
@options.false_alarm
@click.option(
    "--remove", "leaving", multiple=True, metavar="NAME", help="Remove this person. May be repeated."
)
@click.option("--list", "listing", is_flag=True, help="Print who is enrolled.")
@options.as_json
@options.working
def command(
    model: Path | None,
    source: Path | None,
    output: Path | None,
    false_alarm: float | None,
    leaving: tuple[str, ...],
    listing: bool,
    as_json: bool,
    **choice: Any,
) -> None:
    """Add people to a gallery, list them or remove them.

    SOURCE is a folder of person/walk/ frames, anything that `preprocess` reads, or a samples file.
    A gallery holds its model, so it can stand in for MODEL.

    \b
    gaitsub enroll model.h5 people -o gallery.h5
    gaitsub enroll gallery.h5 new-walk --subject ann
    gaitsub enroll gallery.h5 --list
    gaitsub enroll gallery.h5 --remove ann
    """
    from gaitsub.steps.enroll import Choice, enroll, remove
    from gaitsub.steps.identify import people
    from gaitsub.steps.stored_artifact import kind_of

    gallery = output or model
    if not gallery or not (source or leaving or listing) or (source and leaving):
        raise UsageError("give MODEL SOURCE -o gallery.h5, or a gallery with --list or --remove")
    if model and source:
        if not output and kind_of(model) == "model":
            raise UsageError("name the gallery with -o")
        enroll(model, source, gallery, Choice(**choice), false_alarm)
    if leaving:
        remove(gallery, leaving, false_alarm)
    if as_json:
        options.print_json({"people": people(gallery)})
    elif listing:
        click.echo("".join(f"{name}\t{walks}\n" for name, walks in people(gallery).items()), nl=False)
