"""Proving that a running `while` loop can never end, so that nobody has to wait for its limit.

When a call is slow, the grader asks its worker to look. For a few rounds, the worker then takes a
snapshot of the solution's variables at the top of each `while` loop that is running. If one comes
twice, and nothing outside the program was consulted in between, it will come for ever. Where that
cannot be shown, the look just ends, and the call keeps the whole of its time.
"""

import ast
import hashlib
import pickle
import random
import signal
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import FrameType, FunctionType, ModuleType
from typing import Any, NoReturn

from autograder.common import system
from autograder.intake.upload import Source
from autograder.worker.parse import parse
from autograder.worker.plan import LOOK_SECONDS
from autograder.worker.raised import EndlessLoop

MAX_EVENTS = 20_000  # Lines and calls in one look.
MAX_SNAPSHOTS = 12  # Of one loop in one look.

# Compiled functions from these packages give results that depend only on their arguments...
_SELF_CONTAINED = {
    *("builtins", "math", "cmath", "numpy", "itertools", "collections"),
    *("_abc", "_bisect", "_codecs", "_collections", "_contextvars", "_functools", "_heapq"),
    "_operator",
}
# ...but for these, which can read something that no snapshot holds.
_READERS = {"input", "next", "fromfile"}
_COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp


@dataclass
class _Loop:
    frame: FrameType
    lines: range
    tallies: set[str]  # Variables that it only adds to or prints, which cannot make it end.
    is_empty: bool  # As `while True: pass`, in which Python may report no lines at all.
    snapshots: set[tuple[int, bytes]] = field(default_factory=set)
    rounds: int = 0


class Lookout:
    def __init__(self, sources: Mapping[str, Source]) -> None:
        self._sources = sources
        self._own_threads = len(sys._current_frames())
        self._loops: list[_Loop] = []
        self._events = 0
        self._pickling_seconds = 0.0
        self._found: EndlessLoop | None = None
        signal.signal(system.LOOK_SIGNAL, self._begin_look)

    def end_call(self) -> EndlessLoop | None:
        """What was raised in the call's loop, even if the solution caught it."""
        if self._loops:
            self._end_look()
        found, self._found = self._found, None
        return found

    def _begin_look(self, number: int, frame: FrameType | None) -> None:
        has_alarm = hasattr(signal, "SIGALRM") and callable(signal.getsignal(signal.SIGALRM))
        has_threads = len(sys._current_frames()) > self._own_threads
        if has_alarm or has_threads or sys.gettrace() or sys.getprofile():
            return
        while frame:
            self._loops += self._loops_running_in(frame)
            frame = frame.f_back
        if any(loop.is_empty for loop in self._loops):
            self._give_up_on_the_call()
        if self._loops:
            self._events, self._pickling_seconds = 0, LOOK_SECONDS / 2
            for loop in self._loops:
                loop.frame.f_trace = self._on_line
            sys.settrace(lambda *event: None)  # Without one, frames are not traced.
            sys.setprofile(self._on_call)

    def _end_look(self) -> None:
        sys.setprofile(None)
        sys.settrace(None)
        self._loops = []

    def _give_up_on_the_call(self) -> NoReturn:
        self._end_look()
        self._found = EndlessLoop()
        raise self._found

    def _loops_running_in(self, frame: FrameType) -> list[_Loop]:
        code, line = frame.f_code, frame.f_lineno or 0
        if code.co_filename not in self._sources:
            return []
        statements = parse(code.co_filename, self._sources[code.co_filename]).statements
        running = (each for each in statements if line in _lines_of(each))
        private = set(code.co_varnames) - set(code.co_cellvars)  # No other code can read these.
        return [
            _Loop(frame, _lines_of(node), _tallies(node) & private, _is_empty(node))
            for statement in running
            for node in ast.walk(statement)
            if isinstance(node, ast.While) and line in _lines_of(node) and _has_a_clear_top(node)
        ]

    def _on_call(self, frame: FrameType, event: str, function: Any) -> None:
        self._events += 1
        module = frame.f_globals.get("__name__", "")
        if module in (__name__, "autograder.worker.surroundings"):  # The look itself, and print.
            return
        is_engine = event == "call" and module.startswith("autograder.")
        if is_engine or self._events > MAX_EVENTS or (event == "c_call" and _reads(function)):
            self._end_look()

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        self._events += 1
        for loop in [each for each in self._loops if each.frame is frame]:
            has_left = event == "return" or frame.f_lineno not in loop.lines
            if has_left or loop.rounds > MAX_SNAPSHOTS:
                self._loops.remove(loop)
            elif event == "line" and frame.f_lineno == loop.lines[0] and self._repeats(loop):
                self._give_up_on_the_call()
        if not self._loops or self._events > MAX_EVENTS:
            self._end_look()
        return self._on_line if self._loops else None

    def _repeats(self, loop: _Loop) -> bool:
        frame, began = loop.frame, time.perf_counter()
        variables = {
            name: each for name, each in frame.f_locals.items() if name not in loop.tallies
        }
        numpy = sys.modules.get("numpy.random")
        chance = random.getstate(), numpy and numpy.get_state()
        snapshot = _Snapshot(self._sources, began + self._pickling_seconds)
        try:
            snapshot.dump((_named(variables), _named(frame.f_globals), chance))
        except Exception:  # It holds a file, a generator or the like, or is too large.
            loop.rounds += MAX_SNAPSHOTS + 1
            return False
        self._pickling_seconds -= time.perf_counter() - began
        loop.rounds += 1
        # A test that spans lines comes back to the top line within a round, but at another place.
        seen = frame.f_lasti, snapshot.digest.digest()
        is_repeat = seen in loop.snapshots
        loop.snapshots.add(seen)
        return is_repeat


class _Snapshot(pickle.Pickler):
    """A digest of all that can be reached, in the solution's modules, classes and functions too."""

    def __init__(self, sources: Mapping[str, Source], deadline: float) -> None:
        self.digest, self._sources, self._deadline = hashlib.sha1(), sources, deadline
        super().__init__(self, 4)

    def write(self, data: Any) -> None:
        if len(data) > 2**16 and time.perf_counter() > self._deadline:
            raise TimeoutError
        self.digest.update(data)

    def reducer_override(self, value: Any) -> Any:
        inside: dict[str, Any] = {}
        if isinstance(value, FunctionType):
            if value.__code__.co_filename in self._sources:
                cells = [cell.cell_contents for cell in value.__closure__ or ()]
                defaults = value.__defaults__, value.__kwdefaults__
                inside = {"own": (cells, defaults, vars(value), _named(value.__globals__))}
        elif isinstance(value, ModuleType):
            inside = _named(vars(value)) if self._is_own(value) else {}
        elif isinstance(value, type) and self._is_own(sys.modules.get(value.__module__)):
            inside = {"bases": value.__bases__, **_named(vars(value))}
        elif not isinstance(value, property | classmethod | staticmethod):
            return NotImplemented
        return dict, ({"id": id(value)},), None, None, iter(inside.items())

    def _is_own(self, module: ModuleType | None) -> bool:
        spec = getattr(module, "__spec__", None)
        return spec is None or spec.origin in self._sources


def _named(names: Mapping[str, Any]) -> dict[str, Any]:
    """Without Python's own entries, such as __builtins__."""
    return {name: value for name, value in names.items() if not name[:2] == name[-2:] == "__"}


def _reads(function: Any) -> bool:
    """Whether a compiled function may consult the clock, a file or anything else outside."""
    owner = getattr(function, "__self__", None)
    kind = owner if isinstance(owner, type) else type(owner)
    package = (function.__module__ or kind.__module__).partition(".")[0]
    is_self_contained = package in _SELF_CONTAINED and function.__name__ not in _READERS
    return not is_self_contained and function is not time.sleep


def _lines_of(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _has_a_clear_top(loop: ast.While) -> bool:
    """Each step of a comprehension on the loop's first line would pass for a round of the loop."""
    return not any(
        isinstance(node, _COMPREHENSIONS) and node.lineno == loop.lineno for node in ast.walk(loop)
    )


def _is_empty(loop: ast.While) -> bool:
    is_idle = all(ast.unparse(each) in ("pass", "continue", "...") for each in loop.body)
    return is_idle and isinstance(loop.test, ast.Constant) and bool(loop.test.value)


def _tallies(loop: ast.While) -> set[str]:
    harmless: list[ast.expr] = []
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(target, ast.Add() | ast.Sub()):
                harmless.append(target)
            case ast.Assign([ast.Name(name) as target], ast.BinOp(left, ast.Add() | ast.Sub())):
                harmless += [target, left] if getattr(left, "id", "") == name else []
            case ast.Expr(ast.Call(ast.Attribute(receiver, "append"))):
                harmless.append(receiver)
            case ast.Expr(ast.Call(ast.Name("print"), arguments)):
                harmless += arguments
    names = [node for node in ast.walk(loop) if isinstance(node, ast.Name)]
    return {node.id for node in names} - {node.id for node in names if node not in harmless}
