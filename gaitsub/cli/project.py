"""`gaitsub project`."""

from pathlib import Path

import click

from gaitsub.cli import options


@click.command("project")
@click.argument("model", type=options.PATH)
@click.argument("samples", type=options.PATH)
@options.output("features.h5", "The features file to write.")
@options.method_again
@options.working
def command(model: Path, samples: Path, output: Path, method: str | None) -> None:
    """Project samples onto a model's subspace.

    \b
    gaitsub project model.h5 samples.h5 -o features.h5
    gaitsub project built-in samples.h5 -o features.h5
    """
    from gaitsub.pipeline.project import project
    from gaitsub.store.artifact import check_artifact_output

    check_artifact_output(output, "features", (model, samples))
    project(model, samples, output=output, method=method)
