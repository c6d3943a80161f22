"""How time and memory grow, on synthetic data: python scripts/scale.py tenfold [--rows export segment]

tenfold  Every command but `fetch`, from the shell and from Python, on 24 and on 240 walkers. The video
         has one pass of a walker, and then ten.
ou-mvlp  The default method on a tenth of OU-MVLP's size and on all of it.
gallery  `identify` of one walk against 100 and against 10,000 people.

The shell's figures are of the whole process. Python's are of the call, with gaitsub imported already.
"""

import argparse
import pkgutil
import shutil
import tempfile
from contextlib import chdir
from importlib import import_module
from itertools import pairwise
from pathlib import Path

from scale_steps import EXPERIMENTS, SBDA_FORMS, Experiment, Step
from tabulate import tabulate
from timing import GAITSUB, Timed, fastest, time_call
from tqdm import tqdm

import gaitsub
from gaitsub.runtime.threads import threads

OUTPUT_OPTIONS = ("-o", "--annotate")


def output_of(step: Step) -> str | None:
    words = pairwise(step.line.split())
    return next((word for option, word in words if option in OUTPUT_OPTIONS), None)


class Trial:
    """An experiment at one size, in the working folder."""

    def __init__(self, experiment: Experiment, people: int) -> None:
        self.people = people
        self.inputs = experiment.inputs
        self.writers = {output_of(step): step for step in experiment.steps.values()}

    def from_shell(self, step: Step) -> Timed:
        output = output_of(step)
        if output:
            _remove(Path(output))  # or `compare` would reuse it, and `enroll` add to it
        command, *words = step.line.split()
        arguments: list[object] = []
        for word in words:
            if word != output:
                self._provide(word.partition("/")[0])
            if "*" in word:
                arguments += sorted(Path().glob(word))
            else:
                arguments.append(word.format(people=self.people, forms=SBDA_FORMS))
        return fastest(step.repeats, GAITSUB, command, *arguments)

    def from_python(self, step: Step, cpu: bool) -> float:
        """To be called after `from_shell`, which provides the inputs."""
        assert step.call
        with tempfile.TemporaryDirectory(dir=".") as folder, threads():
            output = Path(folder, output_of(step) or "")
            return time_call(step.call, output, self.people, cpu=cpu)

    def _provide(self, name: str) -> None:
        """Make the file of this name, if the experiment has one and it is not there yet."""
        if Path(name).exists():
            return
        if name in self.inputs:
            with threads():
                self.inputs[name](Path(name), self.people)
        elif name in self.writers:
            self.from_shell(self.writers[name])


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def import_everything() -> None:
    """Or the first call to need a module would pay for it."""
    for module in pkgutil.walk_packages(gaitsub.__path__, "gaitsub."):
        if not module.name.startswith("gaitsub.runtime."):  # some of those are for other systems
            import_module(module.name)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("experiment", choices=EXPERIMENTS)
    parser.add_argument("people", nargs="*", type=int, help="other numbers of people to try")
    parser.add_argument("--rows", nargs="+", default=[""], metavar="TEXT", help="the rows that begin so")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a machine that is busy")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the files, for a later call to reuse")
    arguments = parser.parse_args()
    names = EXPERIMENTS[arguments.experiment].steps
    for text in arguments.rows:
        if not any(name.startswith(text) for name in names):
            parser.error(f"no row begins with '{text}'; the rows are: {'; '.join(names)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    experiment = EXPERIMENTS[arguments.experiment]
    steps = {name: step for name, step in experiment.steps.items() if name.startswith(tuple(arguments.rows))}
    import_everything()

    rows = {name: {"Synthetic": name} for name in steps}
    for people in arguments.people or experiment.sizes:
        trial = Trial(experiment, people)
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(arguments.keep or temporary, f"{arguments.experiment}-{people}")
            folder.mkdir(parents=True, exist_ok=True)
            with chdir(folder):
                for name, step in tqdm(steps.items(), f"{people:,} people", disable=None):
                    shell = trial.from_shell(step)
                    seconds = shell.cpu_seconds if arguments.cpu else shell.seconds
                    rows[name][f"{people:,} people"] = f"{seconds:.2f} s, {shell.megabytes:.0f} MB"
                    if step.call:
                        rows[name][f"{people:,}, Python"] = f"{trial.from_python(step, arguments.cpu):.2f} s"
    print(tabulate(rows.values(), "keys", "github"))


if __name__ == "__main__":
    main()
