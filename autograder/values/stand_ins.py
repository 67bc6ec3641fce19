"""What checks see in place of objects that are more than data."""

import importlib
import inspect
import pickle
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

SPLITS, _SPLIT_PARTS = "splits_", ("feature", "threshold", "value")


class Link(NamedTuple):
    """Stands for something that is not data: an object in a worker, a function or a file."""

    kind: str
    parts: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Unsupported:
    """An object where data was expected. It equals nothing, and passes no other test either."""

    kind: str

    def __repr__(self) -> str:
        return f"<{self.kind} object>"

    def __bool__(self) -> bool:
        raise TypeError(f"the result is an object of type {self.kind[:60]}, not a plain value")

    def __ne__(self, other: object) -> bool:
        return bool(self)


@dataclass(frozen=True, eq=False, repr=False)
class Compiled(Unsupported):
    """A part of the instructor's estimator, such as a tree, that only a pickle can carry."""

    pickle: bytes


class Pickled(bytes):
    """The instructor's pickle of an estimator. Each worker makes it anew, for its own version."""

    model: "Fitted"

    def __new__(cls, data: bytes, model: "Fitted") -> "Pickled":
        pickled = super().__new__(cls, data)
        pickled.model = model
        return pickled

    def __reduce__(self) -> tuple[Any, ...]:
        return Pickled, (bytes(self), self.model)


class NamedItems(tuple[Any, ...]):
    """A named tuple of any class."""

    _fields: tuple[str, ...]

    def __new__(cls, fields: Iterable[str], items: Iterable[Any]) -> "NamedItems":
        named = super().__new__(cls, items)
        named._fields = tuple(fields)
        return named

    def __reduce__(self) -> tuple[Any, ...]:
        return NamedItems, (self._fields, tuple(self))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"the tuple has no field {name}")
        return self[self._fields.index(name)]

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=False))


class Record(dict[str, Any]):
    """A dict whose entries can be read as attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@dataclass(frozen=True, eq=False)
class Fitted:
    """A scikit-learn estimator. Its parameters and attributes are here as data.

    One that a solution returned also has its original in the worker, where its methods run.
    """

    kind: str
    module: str
    state: dict[str, Any]
    defaults: tuple[str, ...] = ()  # The parameters that nobody set, which feedback leaves out.
    original: Any = None

    def __getattr__(self, name: str) -> Any:
        state, original = vars(self).get("state", {}), vars(self).get("original")
        is_here = name in state and not isinstance(state[name], Unsupported)
        if original is not None and not name.startswith("_") and not is_here:
            return getattr(original, name)
        if name not in state:
            raise AttributeError(f"the model has no attribute {name}")
        return state[name]

    def __repr__(self) -> str:
        return f"<{self.kind} model>"

    def learned(self) -> dict[str, Any]:
        """The public attributes that fitting set."""
        return {
            name: value
            for name, value in self.state.items()
            if name.endswith("_") and name[0] != "_" and not isinstance(value, Unsupported)
        }


def as_fitted_data(value: object) -> Fitted | None:
    for cls in type(value).__mro__:
        if cls.__module__.startswith("sklearn.") and hasattr(cls, "get_params"):
            # Private module names change between versions; public ones do not.
            module, state = cls.__module__.partition("._")[0], vars(value)
            defaults = _parameters(cls).items()
            unset = [name for name, default in defaults if _is_same(state.get(name), default)]
            # A decision tree is a compiled object, so its splits are added as plain arrays.
            if hasattr(tree := state.get("tree_"), "threshold"):
                state = state | {SPLITS: [getattr(tree, name) for name in _SPLIT_PARTS]}
            return Fitted(cls.__name__, module, state, tuple(unset))
    return None


def unpickled_estimator(data: bytes) -> Fitted | None:
    """Never give this a student's bytes outside a worker: unpickling runs code."""
    if data[:1] != pickle.PROTO or b"sklearn." not in data[:200]:
        return None
    return as_fitted_data(pickle.loads(data))


def rebuild(fitted: Fitted) -> object:
    """The real estimator. Parameters that nobody set get this version's defaults."""
    cls = getattr(importlib.import_module(fitted.module), fitted.kind)
    left_out = (*fitted.defaults, SPLITS)
    state = {name: value for name, value in fitted.state.items() if name not in left_out}
    estimator = cls(**{name: state[name] for name in _parameters(cls).keys() & state.keys()})
    vars(estimator).update(state)
    return estimator


@cache
def _parameters(cls: type) -> dict[str, Any]:
    return {name: each.default for name, each in inspect.signature(cls).parameters.items()}


def _is_same(value: object, default: object) -> bool:
    return type(value) is type(default) and value == default
