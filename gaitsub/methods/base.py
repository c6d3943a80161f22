"""What all methods share: declared parameters, `fit` and `transform`, and state as named arrays."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self, get_type_hints

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from gaitsub.algebra.stacks import LazyStack, Stack, floating, map_blocks
from gaitsub.errors import DataError, UsageError, choose
from gaitsub.runtime.threads import threads


@dataclass(frozen=True)
class Parameter:
    """The one declaration behind a command option, a TOML key and a stored setting."""

    kind: Any
    default: Any
    help: str
    low: float | None
    high: float | None
    search: tuple[Any, ...]

    def check(self, name: str, value: Any) -> Any:
        try:
            value = msgspec.convert(value.item() if isinstance(value, np.generic) else value, self.kind)
        except msgspec.ValidationError as error:
            raise UsageError(f"{name}: {error}") from None
        if isinstance(value, int | float):
            if not np.isfinite(value):
                raise UsageError(f"{name} must be a finite number")
            if self.low is not None and value < self.low:
                raise UsageError(f"{name} must be at least {self.low}, not {value}")
            if self.high is not None and value > self.high:
                raise UsageError(f"{name} must be at most {self.high}, not {value}")
        return value


def parameter(
    default: Any, help: str, low: float | None = None, high: float | None = None, search: tuple[Any, ...] = ()
) -> Any:
    """Declare a field of a method. `search` holds the values that `tune` tries."""
    return field(default=default, metadata={"help": help, "low": low, "high": high, "search": search})


class TrainingSet(NamedTuple):
    samples: Stack
    labels: np.ndarray  # each sample's subject, 0 to C - 1
    walks: np.ndarray  # each sample's walk, 0 to W - 1


@dataclass(eq=False)
class Method:
    """A learnt transform, in scikit-learn's manner.

    A subclass is a dataclass of `parameter` fields. Its `learn` stores arrays, or lists of arrays,
    in attributes that end in an underscore, and its `project` maps a block of samples.
    """

    def learn(self, data: TrainingSet) -> None:
        """Estimate the state. A fixed transform has none."""

    def project(self, block: np.ndarray) -> np.ndarray:
        """Map samples to features (n, d), best first, or to groups of them (n, groups, d)."""
        raise NotImplementedError

    def pass_on(self, data: TrainingSet) -> TrainingSet:
        """The training set of the next method in a chain."""
        return data._replace(samples=map_blocks(self.project, data.samples))

    def match_weights(self) -> np.ndarray | None:
        """Each feature's weight in the cosine matcher, shaped like one projected sample."""
        return None

    def fit(self, samples: ArrayLike | LazyStack, labels: ArrayLike, walks: ArrayLike | None = None) -> Self:
        """Learn from samples (n, ...) and their subjects. By default a run of equal labels is a walk."""
        for name, declared in self.parameters().items():
            declared.check(name, self.get_params()[name])
        stack, subjects = _as_stack(samples), np.unique(np.ravel(labels), return_inverse=True)[1]
        if len(subjects) != len(stack):
            raise DataError(f"there are {len(stack)} samples but {len(subjects)} labels")
        if not subjects.any():
            raise DataError("training needs at least two subjects, and there is one")
        if walks is None:
            walks = np.cumsum(np.diff(subjects, prepend=subjects[0]) != 0)
        with threads():
            self.learn(TrainingSet(stack, subjects, np.unique(np.ravel(walks), return_inverse=True)[1]))
        self.sample_shape_ = np.array(stack.shape[1:])
        return self

    def transform(self, samples: ArrayLike | LazyStack) -> np.ndarray:
        """Features (n, d). Groups of features lie side by side."""
        if not self.__sklearn_is_fitted__():
            raise UsageError("call fit before transform")
        stack, expected = _as_stack(samples), tuple(self.sample_shape_.tolist())
        if stack.shape[1:] != expected:
            raise DataError(f"the samples have shape {stack.shape[1:]}, but the model learnt {expected}")
        with threads():
            return map_blocks(self.project, stack).reshape(len(stack), -1)

    def fit_transform(
        self, samples: ArrayLike, labels: ArrayLike, walks: ArrayLike | None = None
    ) -> np.ndarray:
        return self.fit(samples, labels, walks).transform(samples)

    def parameters(self) -> dict[str, Parameter]:
        kinds = get_type_hints(type(self))
        return {
            each.name: Parameter(kinds[each.name], each.default, **each.metadata) for each in fields(self)
        }

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def set_params(self, **values: Any) -> Self:
        for name, value in values.items():
            setattr(self, name, choose(self.parameters(), name, "parameter").check(name, value))
        return self

    def state(self) -> dict[str, np.ndarray]:
        """What was learnt. Item i of a list `name_` is called `name/i`."""
        arrays: dict[str, np.ndarray] = {}
        for name, value in vars(self).items():
            if name.endswith("_") and isinstance(value, list):
                arrays |= {f"{name[:-1]}/{index}": item for index, item in enumerate(value)}
            elif name.endswith("_"):
                arrays[name[:-1]] = np.asarray(value)
        return arrays

    def restore(self, arrays: dict[str, np.ndarray]) -> Self:
        for key, value in arrays.items():
            name, _, index = key.partition("/")
            if not index:
                setattr(self, f"{name}_", value)
            elif index == "0":
                count = sum(other.startswith(f"{name}/") for other in arrays)
                setattr(self, f"{name}_", [arrays[f"{name}/{item}"] for item in range(count)])
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "sample_shape_")

    def __sklearn_clone__(self) -> Self:
        return replace(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=True), TransformerTags())


def _as_stack(samples: ArrayLike | LazyStack) -> Stack:
    if isinstance(samples, LazyStack):
        return samples
    array = np.asarray(samples)
    if array.ndim < 2 or not array.size:
        raise DataError(f"samples must have the shape (n, ...), not {array.shape}")
    array = array.view(np.uint8) if array.dtype == bool else array
    if array.dtype != np.uint8 and not np.isfinite(array := floating(array)).all():
        raise DataError("the samples hold NaN or infinity")
    return array
