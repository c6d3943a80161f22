"""From what a user calls a method to an unfitted chain.

Chains are imported inside the functions, because they load NumPy and `gaitsub --help` must not.
"""

from typing import TYPE_CHECKING, Any

from gaitsub.errors import UsageError
from gaitsub.methods.table import METHODS

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from gaitsub.methods.base import Method
    from gaitsub.methods.chain import Chain

ENTRY_POINT_GROUP = "gaitsub.methods"


def method_names() -> list[str]:
    """The built-in methods, then those that installed packages provide."""
    return [*METHODS, *sorted(_entry_points())]


def make_method(name: "str | Method | type[Method]", **parameters: Any) -> "Chain":
    """An unfitted method with these parameters.

    `name` is a built-in name, an entry point's name, `mine.py:MyMethod`, `package.module:MyMethod`,
    a subclass of `Method`, or an instance, whose parameters are copied.
    """
    from gaitsub.methods.chain import Chain

    if isinstance(name, Chain):
        chain = name.unfitted()
    elif isinstance(name, str) and ":" not in name and not name.endswith(".py"):
        chain = _installed(name, "; or name a class of your own, as in mine.py:MyMethod")
    else:
        from gaitsub.methods.loading import load_class
        from gaitsub.methods.outside import OutsideChain

        chain = OutsideChain(load_class(name) if isinstance(name, str) else name)
    chain.set_params(**parameters)
    chain.check_given(parameters)
    return chain


def installed_method(name: str, /, **parameters: Any) -> "Chain":
    """The method that an artifact names. It is built in or an entry point, and never a file to run."""
    chain = _installed(name, "; or name its class again, as in --method mine.py:MyMethod")
    return chain.set_params(**parameters)


def _installed(name: str, remedy: str) -> "Chain":
    from gaitsub.methods.chain import built_in_chain

    if name in METHODS:
        return built_in_chain(name)

    from gaitsub.methods.loading import load_entry_point
    from gaitsub.methods.outside import OutsideChain

    entry_points = _entry_points()
    if name not in entry_points:
        choices = ", ".join([*METHODS, *sorted(entry_points)])
        raise UsageError(f"unknown method '{name}'; choose from: {choices}{remedy}")
    return OutsideChain(load_entry_point(entry_points[name]), installed_as=name)


def _entry_points() -> dict[str, "EntryPoint"]:
    """A package cannot take the name of a built-in method."""
    from importlib.metadata import entry_points

    return {each.name: each for each in entry_points(group=ENTRY_POINT_GROUP) if each.name not in METHODS}
