"""Noting what a solution's calls do: which lines run, with what sorts of value, at what cost."""

import dis
import sys
from collections import defaultdict
from collections.abc import Container, Iterator, Sized
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from numbers import Number
from types import FrameType
from typing import Any

from autograder.worker.messages import Place

RESULT = "<result>"  # The key in Seen.kinds for what a function returned.


@dataclass
class Seen:
    """What was seen of one function's calls."""

    has_run: bool = False
    kinds: dict[str, str] = field(default_factory=dict)  # Of each variable, as a call ended.
    # For each input that was empty in some call: the line at which that call ended.
    empty: dict[str, int] = field(default_factory=dict)
    ended_at: int = 0  # The last line run by a call that gave None.
    attributes: list[str] = field(default_factory=list)  # Of `self`.
    vectors: list[str] = field(default_factory=list)  # Of its inputs, such as `model.mean_`.
    fitted: list[str] = field(default_factory=list)  # The inputs that came as fitted models.


class Watcher:
    def __init__(self, files: Container[str]) -> None:
        self.files = files
        self.lines: defaultdict[str, set[int]] = defaultdict(set)
        self.functions: defaultdict[tuple[str, str], Seen] = defaultdict(Seen)  # By file and name.
        self.work = 0  # The functions called, in any file, and the solution's lines run.
        # Where the latest return was, its function's name, and whether it gave None.
        self.last_return: tuple[Place, str, bool] | None = None
        self._empty_inputs: dict[FrameType, list[str]] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        previous = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(previous)
            self._empty_inputs.clear()

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        self.work += 1
        code = frame.f_code
        if code.co_filename not in self.files:
            return None
        self.lines[code.co_filename].add(code.co_firstlineno)
        inputs: dict[str, Any] = {
            name: frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount]
        }
        self._empty_inputs[frame] = [
            name
            for name, value in inputs.items()
            if kind_of_value(value) in ("list", "text", "collection", "vector") and not len(value)
        ]
        seen = self.functions[code.co_filename, code.co_name]
        if not seen.has_run:
            seen.has_run = True
            seen.attributes = list(_attributes(inputs.get("self")))
            seen.fitted = [
                name
                for name, value in inputs.items()
                if type(value).__module__.startswith("sklearn") and hasattr(value, "n_features_in_")
            ]
            seen.vectors = [
                f"{name}.{attribute}"
                for name, value in inputs.items()
                for attribute, held in _attributes(value).items()
                if kind_of_value(held) == "vector"
            ]
        return self._on_own_event

    def _on_own_event(self, frame: FrameType, event: str, result: object) -> Any:
        code, line = frame.f_code, frame.f_lineno or 0
        if event == "line":
            self.work += 1
            self.lines[code.co_filename].add(line)
        elif event == "return":
            seen = self.functions[code.co_filename, code.co_name]
            for name, value in [*frame.f_locals.items(), (RESULT, result)]:
                if value is not None:
                    seen.kinds[name] = kind_of_value(value)
            for name in self._empty_inputs.pop(frame, ()):
                seen.empty.setdefault(name, line)
            # Python also reports a return when an exception or a `yield` leaves the function.
            has_returned = dis.opname[code.co_code[frame.f_lasti]].startswith("RETURN")
            gave_none = has_returned and result is None
            seen.ended_at = line if gave_none else seen.ended_at
            self.last_return = Place(code.co_filename, line), code.co_name, gave_none
        return self._on_own_event


def _attributes(value: object) -> dict[str, object]:
    found = islice(getattr(value, "__dict__", {}).items(), 30)
    return {name: each for name, each in found if name.isidentifier()}


def kind_of_value(value: Any) -> str:
    if type(value).__module__.startswith(("numpy", "pandas")) and hasattr(value, "shape"):
        return ("number", "vector", "matrix")[min(len(value.shape), 2)]
    kinds = ((bool, "bool"), (Number, "number"), (str, "text"), (list | tuple, "list"))
    for classes, kind in kinds:
        if isinstance(value, classes):
            return kind
    is_built_in = type(value).__module__ in ("builtins", "collections")
    return "collection" if is_built_in and isinstance(value, Sized) else "other"
