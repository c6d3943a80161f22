"""Ready-made samples in MATLAB files, as the USF tensors are distributed: a file for each set."""

import re
from itertools import pairwise
from math import prod
from pathlib import Path

import numpy as np

from gaitsub import limits
from gaitsub.errors import DataError, RefusalError
from gaitsub.readers.layouts import USF_SET, labelled_protocol, usf_protocol, usf_set
from gaitsub.readers.source import Source, Walk
from gaitsub.silhouettes.mask import on_light_ground
from gaitsub.silhouettes.templates import grey_levels, white_level
from gaitsub.store.matlab import ITEM_BYTES, hdf5_arrays, is_hdf5
from gaitsub.walks.packing import WHITE

UNMATED = "0"
LOWEST_LEVEL = -0.01  # below 0 by rounding alone


def names_usf_set(name: str) -> bool:
    return bool(re.fullmatch(rf"(?:{USF_SET})\.mat", name, re.IGNORECASE))


def read_matlab(files: dict[str, Path]) -> Source:
    """`files` maps each path as shown to its place. A file that is not named after a set is a gallery."""
    walks: list[Walk] = []
    loaded = {shown: _samples_and_labels(path) for shown, path in files.items()}
    binary = all(samples.dtype == bool for samples, _ in loaded.values())
    first_samples, _ = next(iter(loaded.values()))
    shape = first_samples.shape[1:]
    for shown, (samples, labels) in loaded.items():
        path = files[shown]
        if samples.shape[1:] != shape:
            raise DataError(f"{path}: its samples are {samples.shape[1:]}, but those beside it are {shape}")
        samples = grey_levels(samples) if samples.dtype == bool and not binary else samples
        name = usf_set(path.stem) if names_usf_set(path.name) else "gallery"
        starts = np.flatnonzero(np.diff(labels, prepend=np.nan))  # a run of equal labels is a walk
        from_zero = bool(np.all(np.diff(labels) >= 0))  # as Python numbers people
        for start, stop in pairwise([*starts, len(labels)]):
            subject = str(int(labels[start]))
            # Among the other labels, 0 is not one person, so such walks can be impostors but never a class.
            is_nobody = subject == UNMATED and name == "gallery" and not from_zero
            labelled = {"subject": subject, "set": "" if is_nobody else name}
            walks.append(Walk.found(f"{shown}[{start}:{stop}]", labelled, samples[start:stop]))
    named = all(names_usf_set(path.name) for path in files.values())
    return Source("MATLAB", "tensors", walks, usf_protocol(walks) if named else labelled_protocol(walks))


def _arrays(path: Path) -> dict[str, np.ndarray]:
    from scipy.io import loadmat, whosmat

    try:
        if is_hdf5(path):
            return hdf5_arrays(path)
        sizes = {
            name: prod(shape) * ITEM_BYTES[kind] for name, shape, kind in whosmat(path) if kind in ITEM_BYTES
        }
        limits.enforce(path, sum(sizes.values()), limits.ARRAY_BYTES, "bytes of arrays")
        return {
            name: array for name, array in loadmat(path, variable_names=list(sizes)).items() if name in sizes
        }
    except (RefusalError, MemoryError):
        raise
    except Exception:  # SciPy's reader raises many types on damaged files
        raise DataError(f"{path}: not a MATLAB file, or truncated") from None


def _samples_and_labels(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Samples (n, height, width[, time]) and labels (n,), known by their shapes and not their names."""
    arrays = {name: array for name, array in _arrays(path).items() if isinstance(array, np.ndarray)}
    pairs = [
        (name, other)
        for name, samples in arrays.items()
        for other, labels in arrays.items()
        if samples.ndim in (3, 4)
        and samples.size
        and labels.size == samples.shape[-1] == max(labels.shape, default=0)
    ]
    if len(pairs) != 1:
        found = ", ".join(f"{name} {array.shape}" for name, array in arrays.items()) or "no arrays"
        raise DataError(
            f"{path}: expected one array (height, width, [time,] sample) and one vector of labels; "
            f"found {found}"
        )
    samples_name, labels_name = pairs[0]
    for name in (samples_name, labels_name):
        if arrays[name].dtype.kind == "c" or not np.isfinite([arrays[name].min(), arrays[name].max()]).all():
            raise DataError(f"{path}: {name} holds NaN, infinite or complex values")
    samples = arrays[samples_name]
    labels = arrays[labels_name].ravel().astype(float)
    if np.any(labels % 1):
        raise DataError(f"{path}: the labels in {labels_name} are not whole numbers")
    limits.enforce(path, prod(samples.shape[:-1]), limits.SAMPLE_VALUES, "values in a sample")
    return _walker_as_one(path, np.moveaxis(samples, -1, 0)), labels


def _walker_as_one(path: Path, samples: np.ndarray) -> np.ndarray:
    """Booleans where the file has two levels, else 255 grey levels."""
    low = float(samples.min())
    high = float(samples.max())
    if low < LOWEST_LEVEL or high > WHITE:
        raise DataError(f"{path}: silhouettes must run from 0 to 1 or to 255, not from {low:g} to {high:g}")
    frames = samples[..., 0] if samples.ndim == 4 else samples
    light = on_light_ground(frames, (low + high) / 2).mean() > 0.5
    if all(np.all((sample == low) | (sample == high)) for sample in samples):
        return samples == (low if light else high)
    grey = np.array([grey_levels(sample / white_level(high)) for sample in samples])
    return WHITE - grey if light else grey
