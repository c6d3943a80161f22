"""Time whole processes and calls, for the benchmarks beside this file."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

GAITSUB = str(Path(sys.executable).with_name("gaitsub"))
# A child's peak memory starts from its parent's, so a small process in between does the measuring.
MEASURE = """import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(time.perf_counter() - started, megabytes, usage.ru_utime + usage.ru_stime)
sys.exit(status != 0)"""


class Timed(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    printed: str
    cpu_seconds: float = 0


def timed(*command: object, threads: int | None = None) -> Timed:
    environment = os.environ | ({"OPENBLAS_NUM_THREADS": str(threads)} if threads else {})
    arguments = [sys.executable, "-S", "-c", MEASURE, *map(str, command)]
    done = subprocess.run(arguments, capture_output=True, text=True, env=environment, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    printed, _, measured = done.stdout.rstrip().rpartition("\n")
    seconds, megabytes, cpu_seconds = map(float, measured.split())
    return Timed(seconds, megabytes, printed, cpu_seconds)


def fastest(repeats: int, *command: object, threads: int | None = None) -> Timed:
    return min(timed(*command, threads=threads) for _ in range(repeats))


def _cpu_seconds() -> float:
    """Of this process, and of the workers that it has waited for."""
    used = os.times()
    return time.process_time() + used.children_user + used.children_system


def time_call(function: Callable[..., object], *arguments: object, cpu: bool = False) -> float:
    clock = _cpu_seconds if cpu else time.perf_counter
    started = clock()
    function(*arguments)
    return clock() - started
