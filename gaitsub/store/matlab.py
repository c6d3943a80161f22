"""The numeric arrays of a MATLAB v7.3 file, which is HDF5 with the axes reversed."""

from pathlib import Path

import h5py
import numpy as np

from gaitsub import limits

# MATLAB's classes of numbers. Text and objects are stored as integers too, but under other classes.
ITEM_BYTES = {
    "logical": 1,
    "int8": 1,
    "uint8": 1,
    "int16": 2,
    "uint16": 2,
    "int32": 4,
    "uint32": 4,
    "single": 4,
    "int64": 8,
    "uint64": 8,
    "double": 8,
}


def is_hdf5(path: Path) -> bool:
    return bool(h5py.is_hdf5(path))


def hdf5_arrays(path: Path) -> dict[str, np.ndarray]:
    with h5py.File(path, locking=False) as file:
        # Links could reach into other files, and MATLAB writes none.
        own = [name for name in file if isinstance(file.get(name, getlink=True), h5py.HardLink)]
        arrays = {name: file[name] for name in own if _holds_numbers(file[name])}
        size = sum(item.nbytes for item in arrays.values())
        limits.enforce(path, size, limits.ARRAY_BYTES, "bytes of arrays")
        return {name: np.asarray(item[()]).T for name, item in arrays.items()}


def _holds_numbers(item: h5py.HLObject) -> bool:
    if not isinstance(item, h5py.Dataset) or item.external or item.is_virtual:
        return False
    matlab_class = item.attrs.get("MATLAB_class", "double")
    if isinstance(matlab_class, bytes):
        matlab_class = matlab_class.decode("latin1")
    is_empty = "MATLAB_empty" in item.attrs  # then it holds its own shape
    return item.dtype.kind in "biuf" and matlab_class in ITEM_BYTES and not is_empty
