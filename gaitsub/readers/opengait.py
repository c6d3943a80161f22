"""OpenGait's pickled frames, read without calling anything that the pickle names.

Each name that a NumPy array needs is answered by a stand-in that only records its arguments.
"""

import io
import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np

from gaitsub import limits
from gaitsub.errors import DataError, RefusalError
from gaitsub.readers.source import LEAST_SIDE

ARRAY_PARTS = re.compile(r"numpy(\._?core\.(multiarray|numeric))?\.(_reconstruct|_frombuffer|ndarray|dtype)")


class _Recorded:
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _NotAnArrayError(Exception):
    pass


class _ArrayUnpickler(pickle._Unpickler):  # the C unpickler allocates whatever memo size a file asks for
    def find_class(self, module: str, name: str) -> Any:
        if ARRAY_PARTS.fullmatch(f"{module}.{name}"):
            return type(name, (_Recorded,), {})
        if (module, name) == ("_codecs", "encode"):  # how protocol 2 spells bytes
            return lambda text, _: str.encode(text, "latin1")
        raise _NotAnArrayError


def read_pickle(path: Path) -> np.ndarray:
    """Frames (n, height, width)."""
    limits.enforce(path, path.stat().st_size, limits.ARRAY_BYTES, "bytes")
    try:
        array = _build(_ArrayUnpickler(io.BytesIO(path.read_bytes()), encoding="latin1").load())
    except _NotAnArrayError:
        raise RefusalError(f"{path}: the pickle holds something other than an array of numbers") from None
    except Exception:  # a damaged pickle can raise almost any type
        raise DataError("truncated or undecodable pickle") from None
    if not array.size:
        raise DataError("no frames in the pickle")
    if array.ndim != 3:
        raise RefusalError(
            f"{path}: expected silhouettes (frames, height, width), not an array {array.shape}"
        )
    if min(array.shape[1:]) < LEAST_SIDE:
        raise RefusalError(
            f"{path}: an array {array.shape} holds poses or other coordinates; give pickles of silhouettes"
        )
    limits.enforce(path, len(array), limits.WALK_FRAMES, "frames in a walk")
    limits.enforce(path, array[0].size, limits.IMAGE_PIXELS, "pixels")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise RefusalError(f"{path}: the array holds NaN or infinity")
    return array.view(np.uint8) if array.dtype == bool else array


def _build(recorded: Any) -> np.ndarray:
    """The array that NumPy would have made of the recorded call."""
    axes = None
    if type(recorded).__name__ == "_frombuffer":
        data, dtype, shape, order = recorded.arguments[:4]
        if order == "K":  # a transposed array is stored as it lay in memory, with the order of its axes
            order = "C"
            axes = recorded.arguments[4]
    elif type(recorded).__name__ == "_reconstruct":
        _, shape, dtype, fortran, data = recorded.state
        order = "F" if fortran else "C"
    else:
        raise _NotAnArrayError
    item_type = dtype.arguments[0]
    if not re.fullmatch("[biuf][1248]", item_type):
        raise _NotAnArrayError
    data = data.encode("latin1") if isinstance(data, str) else data
    byte_order = dtype.state[1]
    array = np.frombuffer(data, byte_order + item_type).reshape(shape, order=order)
    return array if axes is None else array.transpose(axes)
