"""Settings, as options give them and as a TOML file spells them."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from gaitsub import limits
from gaitsub.errors import DataError, UsageError
from gaitsub.evaluation.protocol import SHIPPED, Positive
from gaitsub.methods import DEFAULT_METHOD, make_method
from gaitsub.methods.chain import Chain
from gaitsub.settings import read_toml

S = TypeVar("S", bound=msgspec.Struct)


class Preprocessing(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """None leaves the choice to the source."""

    kind: Literal["half-cycle", "average"] | None = None
    size: str | None = None
    frames: Annotated[int, msgspec.Meta(ge=2)] | None = None
    pattern: str | None = None

    def __post_init__(self) -> None:
        if self.size is not None and not re.fullmatch(r"\d+[xX]\d+", self.size):
            raise UsageError(f"the size must be HEIGHTxWIDTH, such as 64x44, not '{self.size}'")
        height, width = self.pixels() or (64, 44)
        if min(height, width) < 8 or height * width * (self.frames or 20) > limits.SAMPLE_VALUES:
            raise UsageError(
                f"samples must be at least 8x8, and within the limit of {limits.SAMPLE_VALUES:,} values"
            )

    def pixels(self) -> tuple[int, int] | None:
        if self.size is None:
            return None
        height, width = self.size.lower().split("x")
        return int(height), int(width)


class Evaluation(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    ranks: Annotated[tuple[Positive, ...], msgspec.Meta(min_length=1)] = (1, 5)
    features: Positive | None = None
    matcher: str | None = None
    distance: str | None = None
    curve: bool = False
    adapt: bool = False
    on_training: bool = False


class Config(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    method: str | None = None
    methods: tuple[str, ...] | None = None
    protocol: str | None = None
    seed: int | None = None
    preprocess: Preprocessing = Preprocessing()
    train: dict[str, dict[str, Any]] = {}  # by method, or by a label whose table names its `method`
    sweep: dict[str, dict[str, list[Any]]] = {}  # for `compare`: values to try, one parameter at a time
    evaluate: Evaluation = Evaluation()

    def make(self, label: str, **overrides: Any) -> Chain:
        values = self.train.get(label, {}) | overrides
        method = make_method(str(values.pop("method", label)), **values)
        if self.seed is not None and "seed" in method.parameters() and "seed" not in values:
            method.set_params(seed=self.seed)
        return method

    def make_default(self) -> Chain:
        return self.make(self.method or DEFAULT_METHOD)

    def variants(self, label: str) -> dict[str, Chain]:
        """The method, or one copy for each value of its sweep."""
        sweep = self.sweep.get(label, {})
        tried = {f"{label} {key}={value}": {key: value} for key in sweep for value in sweep[key]} or {
            label: {}
        }
        return {name: self.make(label, **values) for name, values in tried.items()}


def load_config(path: Path | None) -> Config:
    if path is None:
        return Config()
    config = read_toml(path, Config)
    try:
        for label in {*config.train, *config.sweep, *(config.methods or ()), config.method} - {None}:
            config.variants(str(label))
    except UsageError as error:
        raise DataError(f"{path}: {error}") from None
    if config.protocol and config.protocol not in SHIPPED and config.protocol.lower().endswith(".toml"):
        return override(config, protocol=str(path.parent / config.protocol))
    return config


def override(settings: S, **given: Any) -> S:
    """Options that were given win over the file."""
    values = {name: value for name, value in given.items() if value is not None and value is not False}
    return type(settings)(**msgspec.structs.asdict(settings) | values)
