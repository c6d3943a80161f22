"""What a method has learnt, as the named arrays of a model file.

An attribute `name_` is saved as `name`, and item i of a list as `name/i`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gaitsub.errors import UsageError

REAL_KINDS = "biuf"  # NumPy's codes for booleans, integers and floats


def is_learnt(attribute: str) -> bool:
    return attribute.endswith("_") and not attribute.endswith("__")


def learnt_arrays(method: object) -> dict[str, np.ndarray]:
    """The state of a method. A value that is not made of real numbers is an error."""
    arrays: dict[str, np.ndarray] = {}
    for attribute, value in vars(method).items():
        if not is_learnt(attribute) or value is None:
            continue
        name = attribute.removesuffix("_")
        owner = f"{type(method).__name__}.{attribute}"
        if _is_list_of_arrays(value):
            arrays |= {f"{name}/{index}": _as_array(item, owner) for index, item in enumerate(value)}
        else:
            arrays[name] = _as_array(value, owner)
    return arrays


def learnt_attributes(arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """The reverse of `learnt_arrays`."""
    attributes: dict[str, Any] = {}
    for key, array in arrays.items():
        name, _, index = key.partition("/")
        if not index:
            attributes[f"{name}_"] = _as_value(array)
        elif index == "0":
            count = sum(other.startswith(f"{name}/") for other in arrays)
            attributes[f"{name}_"] = [_as_value(arrays[f"{name}/{item}"]) for item in range(count)]
    return attributes


def _is_list_of_arrays(value: Any) -> bool:
    """A tuple of plain numbers, such as a shape, is one array."""
    if isinstance(value, tuple):
        return any(isinstance(item, np.ndarray) for item in value)
    return isinstance(value, list) and len(value) > 0


def _as_array(value: Any, owner: str) -> np.ndarray:
    try:
        array = np.asarray(value)
    except (ValueError, TypeError):
        array = None
    if array is None or array.dtype.kind not in REAL_KINDS:
        found = f"an array of {value.dtype}" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"
        raise UsageError(
            f"{owner} holds {found}, which a model file cannot; keep only real numbers, "
            "arrays of them and lists of arrays in the attributes that end in an underscore"
        )
    return array


def _as_value(array: np.ndarray) -> Any:
    """A lone number comes back as a number, and as Python's own where that loses nothing."""
    array = np.asarray(array)
    if array.ndim:
        return array
    return array.item() if array.dtype in (bool, np.int64, np.float64) else array[()]
