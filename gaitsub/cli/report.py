"""`gaitsub report`."""

from pathlib import Path

import click

from gaitsub.cli import options


@click.command("report")
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.output("report.html", "The page to write.")
@click.option("--plots", type=options.PATH, metavar="DIR", help="Also save each plot in this folder.")
@click.option(
    "--plot-format",
    type=click.Choice(["png", "svg", "pdf"]),
    help="The format of --plots.  [default: pdf]",
)
@options.working
def command(folder: Path, output: Path, plots: Path | None, plot_format: str | None) -> None:
    """Write one HTML page on a folder of `run`, `compare`, make or the single steps.

    \b
    gaitsub report out -o report.html --plots figures --plot-format svg
    """
    from gaitsub.pipeline.report import report

    report(folder, output, plots=plots, plot_format=plot_format)
