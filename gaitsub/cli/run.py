"""`gaitsub run`."""

from pathlib import Path
from typing import Any

import click

from gaitsub.cli import options


@click.command("run")
@click.argument("source", type=options.PATH)
@options.output("DIR", "Where samples.h5, model.h5, features.h5 and results.json go.")
@options.method
@options.protocol
@options.preprocessing
@options.evaluation
@options.config
@options.seed
@options.as_json
@options.working
def command(source: Path, output: Path, as_json: bool, **given: Any) -> None:
    """Preprocess, train, project and evaluate in one.

    SOURCE is anything that `preprocess` reads, or a samples file.

    \b
    gaitsub run casia-a -o out
    gaitsub run usf -o out --method rumlda --json
    """
    from gaitsub.pipeline.experiment import run

    options.print_object(run(source, output=output, **given), as_json)
