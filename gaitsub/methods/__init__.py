"""The recognition methods: arrays in, arrays out. Importing this package does not load NumPy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gaitsub.methods.table import DEFAULT_METHOD, METHODS

if TYPE_CHECKING:
    from gaitsub.methods.base import Method
    from gaitsub.methods.parameters import parameter
    from gaitsub.methods.registry import installed_method, make_method, method_names
    from gaitsub.methods.training_set import TrainingSet

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "Method",
    "TrainingSet",
    "installed_method",
    "make_method",
    "method_names",
    "parameter",
]

_MODULE_OF = {
    "Method": "base",
    "TrainingSet": "training_set",
    "installed_method": "registry",
    "make_method": "registry",
    "method_names": "registry",
    "parameter": "parameters",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
