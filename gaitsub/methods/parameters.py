"""A method's parameters, declared once for its options, help, TOML keys, stored settings and `tune`."""

import inspect
import math
import sys
from dataclasses import MISSING, Field, dataclass, field
from types import SimpleNamespace
from typing import Any, ClassVar, get_origin, get_type_hints

import msgspec
import numpy as np

from gaitsub.errors import UsageError

# The whole numbers that NumPy and an artifact can hold.
WHOLE_NUMBERS = range(-(2**63), 2**64)
# The `high` of a weight or a ridge that has no natural limit. Past it, the data is lost in rounding.
HUGE = 1e15
# Class attributes that describe a method, and are not parameters even when they are annotated.
DESCRIPTIONS = ("takes", "matcher", "ranked", "lazy")


@dataclass(frozen=True)
class Parameter:
    """One parameter of a method: its type, default, help, limits, and the values that `tune` tries."""

    kind: Any
    default: Any
    help: str = ""
    low: float | None = None
    high: float | None = None
    search: tuple[Any, ...] = ()

    def check(self, name: str, value: Any) -> Any:
        """The value as the declared type, or a `UsageError`."""
        if isinstance(value, np.generic):
            value = value.item()
        value = self._convert(name, value, strict=True)
        if isinstance(value, int | float):
            self._check_limits(name, value)
        return value

    def parse(self, name: str, text: str) -> Any:
        """The same from a command line, where commas separate the items of a list."""
        items = text.split(",") if isinstance(self.default, tuple | list) else text
        return self.check(name, self._convert(name, items, strict=False))

    def _convert(self, name: str, value: Any, strict: bool) -> Any:
        try:
            return msgspec.convert(value, self.kind, strict=strict)
        except (msgspec.ValidationError, TypeError) as error:
            raise UsageError(f"{name}: {error}") from None

    def _check_limits(self, name: str, value: float) -> None:
        if isinstance(value, int) and value not in WHOLE_NUMBERS:
            raise UsageError(f"{name} must fit in 64 bits, and {value} does not")
        if not math.isfinite(value):
            raise UsageError(f"{name} must be a finite number")
        if self.low is not None and value < self.low:
            raise UsageError(f"{name} must be at least {self.low:g}, not {value}")
        if self.high is not None and value > self.high:
            raise UsageError(f"{name} must be at most {self.high:g}, not {value}")


def parameter(
    default: Any,
    help: str = "",
    low: float | None = None,
    high: float | None = None,
    search: tuple[Any, ...] = (),
) -> Any:
    """Declare a parameter of a method, with its help, its limits and the values that `tune` tries."""
    return field(default=default, metadata={"help": help, "low": low, "high": high, "search": tuple(search)})


def ridge_parameter(default: float, search: tuple[float, ...]) -> Any:
    """The ridge that most discriminants put on their within-class scatter."""
    return parameter(default, "Added to S_W, as a share of its mean eigenvalue.", 0, HUGE, search)


def own_parameters(cls: type) -> dict[str, Parameter]:
    """The parameters that the body of a class declares. One that has no default gets `MISSING`.

    They are its `parameter`s, its annotated attributes, and the arguments of its own `__init__`.
    """
    body = vars(cls)
    hints = dict(inspect.get_annotations(cls))
    values = {name: body.get(name, MISSING) for name in hints}
    values |= {name: value for name, value in body.items() if isinstance(value, Field)}
    if "__init__" in body:
        _self, *arguments = inspect.signature(body["__init__"]).parameters.values()
        for argument in arguments:
            if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
                continue
            if values.get(argument.name, MISSING) is MISSING:
                values[argument.name] = MISSING if argument.default is argument.empty else argument.default
            if argument.annotation is not argument.empty:
                hints.setdefault(argument.name, argument.annotation)

    declared = {}
    for name, value in values.items():
        if name.startswith("_") or name.endswith("_") or name in DESCRIPTIONS:
            continue
        if isinstance(value, Field) and not value.init:
            continue
        default = _default(value)
        kind = _kind(cls, hints.get(name), default)
        if ClassVar not in (kind, get_origin(kind)):
            details = value.metadata if isinstance(value, Field) else {}
            known = {key: details[key] for key in ("help", "low", "high", "search") if key in details}
            declared[name] = Parameter(kind, default, **known)
    return declared


def _default(value: Any) -> Any:
    if not isinstance(value, Field):
        return value
    return value.default if value.default_factory is MISSING else value.default_factory()


def _kind(cls: type, hint: Any, default: Any) -> Any:
    """The annotation, which may be written as text, or else the type of the default."""
    if hint is None:
        return int | float | str | None if default is None else type(default)
    if isinstance(hint, str):
        if "ClassVar" in hint:
            return ClassVar
        holder = SimpleNamespace(__annotations__={"kind": hint})
        module = sys.modules.get(cls.__module__)
        try:
            hint = get_type_hints(holder, getattr(module, "__dict__", {}))["kind"]
        except NameError:  # imported for type checkers alone
            return _kind(cls, None, default)
    return hint | None if default is None else hint


def is_storable(value: Any) -> bool:
    """Whether a config and a model file can hold this value."""
    if isinstance(value, tuple | list):
        return all(map(is_storable, value))
    return value is None or isinstance(value, bool | int | float | str)
