"""Settings for a process that is gaitsub's own. The library never makes them in a user's program."""

import atexit
import errno
import gc
import io
import os
import sys
import warnings

# Work is spread by gaitsub's own threads, so BLAS need not start any.
ONE_BLAS_THREAD = {
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000  # Python's own number is 700


def prepare_process() -> None:
    """To be called before NumPy is imported."""
    os.environ.update(ONE_BLAS_THREAD)
    _prepare_streams()
    _silence_worker_pool()
    _collect_garbage_rarely()


def _prepare_streams() -> None:
    """A stream may have been closed by the caller, and a file's name may not fit its encoding."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            # This takes the stream's free descriptor, which an output file would get otherwise.
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
            if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # also into files and pipes


def _silence_worker_pool() -> None:
    """joblib warns when it renews a worker, and its helper process when it tidies up after a signal."""
    warnings.filterwarnings("ignore", module=r"joblib\.externals\.loky")
    filters = [os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker"]
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, filters))


def _collect_garbage_rarely() -> None:
    """The collector would scan every imported module, often at the start and again at the end."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def is_closed_pipe(error: OSError) -> bool:
    """Whether the reader of the output has left, as `head` does. Windows calls that an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
        return True
    return isinstance(error, BrokenPipeError)


def flush_or_drop_standard_output() -> None:
    """After a failed write, Python would try again as it exits, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, sys.stdout.fileno())
        os.close(nowhere)
