"""What checks see in place of objects that are more than data."""

import importlib
import inspect
from dataclasses import dataclass
from functools import cache
from typing import Any


@dataclass(frozen=True, eq=False)
class Unsupported:
    """A value of a type that cannot be passed. It equals nothing."""

    kind: str

    def __repr__(self) -> str:
        return f"<{self.kind} object>"


@dataclass(frozen=True, eq=False)
class Fitted:
    """A scikit-learn estimator as data. Its parameters and attributes read as on the original."""

    kind: str
    module: str
    state: dict[str, Any]
    defaults: tuple[str, ...] = ()  # The parameters that nobody set, which feedback leaves out.

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["state"][name]
        except KeyError:
            raise AttributeError(f"the model has no attribute {name}") from None

    def __repr__(self) -> str:
        return f"<{self.kind} model>"

    def learned(self) -> dict[str, Any]:
        """The public attributes that fitting set."""
        return {
            name: value
            for name, value in self.state.items()
            if name.endswith("_") and not name.startswith("_")
        }


def as_stand_in(value: object) -> Fitted | Unsupported:
    for cls in type(value).__mro__:
        if cls.__module__.startswith("sklearn.") and hasattr(cls, "get_params"):
            # Private module names change between versions; public ones do not.
            module, state = cls.__module__.partition("._")[0], vars(value)
            defaults = _parameters(cls).items()
            unset = [name for name, default in defaults if _is_same(state.get(name), default)]
            return Fitted(cls.__name__, module, state, tuple(unset))
    return Unsupported(type(value).__name__)


def rebuild(fitted: Fitted) -> object:
    """The real estimator. Parameters that nobody set get this version's defaults."""
    cls = getattr(importlib.import_module(fitted.module), fitted.kind)
    state = {name: value for name, value in fitted.state.items() if name not in fitted.defaults}
    estimator = cls(**{name: state[name] for name in _parameters(cls).keys() & state.keys()})
    vars(estimator).update(state)
    return estimator


@cache
def _parameters(cls: type) -> dict[str, Any]:
    return {name: each.default for name, each in inspect.signature(cls).parameters.items()}


def _is_same(value: object, default: object) -> bool:
    return type(value) is type(default) and value == default
