"""`gaitsub project`."""

from pathlib import Path

import click

from gaitsub.cli import options


@click.command("project")
@click.argument("model", type=options.PATH)
@click.argument("samples", type=options.PATH)
@options.output("features.h5", "The features file to write.")
@options.working
def command(model: Path, samples: Path, output: Path) -> None:
    """Project samples onto a model's subspace.

    \b
    gaitsub project model.h5 samples.h5 -o features.h5
    """
    from gaitsub.steps.project import project
    from gaitsub.steps.stored_samples import SamplesFile

    project(model, SamplesFile(samples), output)
