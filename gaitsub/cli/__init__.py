"""The `gaitsub` command. Each subcommand parses, calls a step and prints; heavy imports wait until then."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from gaitsub import __version__
from gaitsub.errors import DataError, UsageError
from gaitsub.runtime.signals import die_on_stop_signals
from gaitsub.store.atomic import discard_unfinished

COMMANDS = (
    *("demo", "fetch", "run", "preprocess", "train", "project", "evaluate"),
    *("compare", "tune", "enroll", "identify", "info", "show", "report"),
)


class WrongCall(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"gaitsub.cli.{name}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise WrongCall(str(error)) from None
        except DataError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("out of memory; try a smaller --size or fewer --jobs") from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(f"{error.filename or 'output'}: {error.strerror or error}") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="gaitsub")
def cli() -> None:
    """Gait recognition by subspace learning.

    \b
    gaitsub demo                    synthetic walkers, start to finish
    gaitsub fetch usf-v1.7 -o usf   the public USF tensors
    gaitsub run usf -o out          real figures
    """


def main() -> None:
    # Work is spread by gaitsub's own threads, so BLAS need not start any.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", OMP_NUM_THREADS="1")
    die_on_stop_signals(discard_unfinished)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # The collector would scan every imported module, often at the start and again at the end.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    cli(prog_name="gaitsub")
