"""`gaitsub preprocess`."""

from pathlib import Path
from typing import Any

import click

from gaitsub.cli import options


@click.command("preprocess")
@click.argument("source", type=options.PATH)
@options.output("samples.h5", "The samples file to write.")
@options.preprocessing
@options.protocol
@options.background
@options.config
@options.scheduler
@options.working
def command(source: Path, **given: Any) -> None:
    """Turn silhouettes or videos into half cycles or averages.

    SOURCE is a folder or archive of frames, videos or OpenGait pickles, a CSV manifest, or USF .mat tensors.

    \b
    gaitsub preprocess casia-a -o samples.h5
    gaitsub preprocess masks -o samples.h5 --pattern '{subject}/{walk}' --kind average
    """
    from gaitsub.pipeline.preprocess import preprocess

    preprocess(source, **given)
