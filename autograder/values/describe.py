"""Values in a few words or lines, for feedback."""

import reprlib
from typing import Any

import numpy as np

from autograder.common.text import clip, counted
from autograder.values.stand_ins import Fitted, Unsupported
from autograder.values.tables import is_table


def kind_of(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, Fitted):
        return f"a {clip(value.kind, 60)} model"
    if isinstance(value, Unsupported):
        return f"an object of type {clip(value.kind, 60)}"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if is_table(value):
        return f"a {type(value).__name__} of shape {value.shape}"
    if isinstance(value, list | tuple | dict | set):
        return f"a {type(value).__name__} of {counted(len(value), 'item')}"
    names = {bool: "a bool", str: "a string", bytes: "bytes"}
    return names.get(type(value), "a number")


def shown(value: Any) -> str:
    if is_table(value):
        corner = value.iloc[:6, :6] if value.ndim == 2 else value.iloc[:6]
        labels = f", columns {_BRIEF.repr(list(value.columns))}" if value.ndim == 2 else ""
        rows = f", index {_BRIEF.repr(list(corner.index))}"
        return clip(f"{kind_of(value)}{labels}{rows}\n{_numbers(corner.to_numpy())}", 800)
    if isinstance(value, np.ndarray) and value.ndim:
        return clip(f"{kind_of(value)}\n{_numbers(value)}", 800)
    return clip(_BRIEF.repr(value), 800)


def _numbers(array: Any) -> str:
    if array.ndim > 3:
        return "[...]"
    return np.array2string(
        array,
        max_line_width=76,
        precision=4,
        suppress_small=True,
        threshold=24,
        edgeitems=2 if array.ndim == 3 else 3,
        formatter={"object": _BRIEF.repr},
    )


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 2
        self.maxlist = self.maxtuple = 8
        self.maxstring = self.maxother = 120

    def repr_instance(self, value: Any, level: int) -> str:
        if isinstance(value, np.generic | np.ndarray) and not value.ndim:
            return self.repr1(value.item(), level - 1)
        if isinstance(value, np.ndarray) or is_table(value):
            return f"<{kind_of(value)}>"
        return super().repr_instance(value, level)


_BRIEF = _Brief()
