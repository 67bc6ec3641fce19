"""Proving that a running `while` loop can never end, so that nobody has to wait for its limit.

When a call is slow, the grader asks its worker to look. For a few rounds, the worker then takes a
snapshot of the solution's variables at the top of each `while` loop that is running. If one comes
twice, and nothing outside the program was consulted in between, it will come for ever. Where that
cannot be shown, the look just ends, and the call keeps the whole of its time.
"""

import hashlib
import pickle
import random
import signal
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import FrameType, FunctionType, ModuleType
from typing import Any, NoReturn

from autograder.common import system
from autograder.intake.upload import Source
from autograder.worker.parse import parse
from autograder.worker.plan import LOOK_SECONDS
from autograder.worker.raised import EndlessLoop
from autograder.worker.while_loops import WhileLoop, names_a_clock, while_loops

MAX_EVENTS = 20_000  # Lines and calls in one look.
MAX_SNAPSHOTS = 12  # Of one loop in one look.
# No look is taken this many calls deep, so that its own calls stay far below Python's usual limit.
MAX_DEPTH, USUAL_DEPTH = 200, 1000

# Compiled functions from these packages give results that depend only on their arguments...
_SELF_CONTAINED = {
    *("builtins", "math", "cmath", "numpy", "itertools", "collections"),
    *("_abc", "_bisect", "_codecs", "_collections", "_contextvars", "_functools", "_heapq"),
    "_operator",
}
# ...but for these, which can read something that no snapshot holds.
_READERS = {"next", "fromfile", "eval", "exec", "locals", "vars"}
# A tally of another type could run code of its own, and end the loop by raising.
_TALLY_TYPES = ("int", "float", "str", "list", "tuple", "float64", "int64", "ndarray")


@dataclass
class _Watched:
    frame: FrameType
    loop: WhileLoop
    snapshots: set[tuple[int, bytes]] = field(default_factory=set)
    is_hopeless: bool = False


class Lookout:
    def __init__(self, sources: Mapping[str, Source]) -> None:
        self._sources = sources
        self._own_threads = len(sys._current_frames())
        self._watched: list[_Watched] = []
        self._events = self._depth = 0
        self._pickling_seconds = 0.0
        self._found: EndlessLoop | None = None
        signal.signal(system.LOOK_SIGNAL, self._begin_look)

    def end_call(self) -> EndlessLoop | None:
        """What was raised in the call's loop, even if the solution caught it."""
        if self._watched:
            self._end_look()
        found, self._found = self._found, None
        return found

    @cached_property
    def _loops(self) -> dict[str, list[WhileLoop]]:
        """By file."""
        if not any("while" in source.text for source in self._sources.values()):
            return {}
        parsed = {file: parse(file, source).statements for file, source in self._sources.items()}
        if any(map(names_a_clock, parsed.values())):
            return {}
        return {file: while_loops(statements) for file, statements in parsed.items()}

    def _begin_look(self, number: int, frame: FrameType | None) -> None:
        frames: list[FrameType] = []
        while frame and len(frames) < MAX_DEPTH:
            frames.append(frame)
            frame = frame.f_back
        if frame or not self._may_look():
            return
        self._watched = [
            _Watched(frame, loop)
            for frame in frames
            for loop in self._loops.get(frame.f_code.co_filename, ())
            if frame.f_lineno in loop.lines
        ]
        if any(each.loop.is_empty for each in self._watched):
            self._give_up_on_the_call()
        if self._watched:
            self._events, self._depth, self._pickling_seconds = 0, len(frames), LOOK_SECONDS / 2
            for frame in frames:  # Tracing slows every frame, so each must count towards its end.
                frame.f_trace = self._on_line
            sys.settrace(self._on_line)
            sys.setprofile(self._on_call)

    def _may_look(self) -> bool:
        """Not if an alarm or a thread could end the loop, or if looking could disturb the code."""
        has_alarm = hasattr(signal, "SIGALRM") and callable(signal.getsignal(signal.SIGALRM))
        has_threads = len(sys._current_frames()) > self._own_threads
        is_traced = sys.gettrace() or sys.getprofile()
        return not (has_alarm or has_threads or is_traced or sys.getrecursionlimit() < USUAL_DEPTH)

    def _end_look(self) -> None:
        sys.setprofile(None)
        sys.settrace(None)
        self._watched = []

    def _give_up_on_the_call(self) -> NoReturn:
        self._end_look()
        self._found = EndlessLoop()
        raise self._found

    def _on_call(self, frame: FrameType, event: str, function: Any) -> None:
        self._depth += (event == "call") - (event == "return")
        module = str(frame.f_globals.get("__name__"))
        if module in (__name__, "autograder.worker.surroundings"):  # The look itself, and print.
            return
        is_engine = event == "call" and module.startswith("autograder.")
        is_reading = event == "c_call" and _reads(function)
        has_input = event == "c_return" and function is input  # At its end, it only ever raises.
        if is_engine or is_reading or has_input or self._depth > MAX_DEPTH:
            self._end_look()

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        self._events += 1
        for each in [each for each in self._watched if each.frame is frame]:
            lines = each.loop.lines
            if event == "return" or frame.f_lineno not in lines or each.is_hopeless:
                self._watched.remove(each)
            elif event == "line" and frame.f_lineno == lines[0] and self._repeats(each):
                self._give_up_on_the_call()
        if not self._watched or self._events > MAX_EVENTS:
            self._end_look()
        return self._on_line if self._watched else None

    def _repeats(self, watched: _Watched) -> bool:
        frame, code, began = watched.frame, watched.frame.f_code, time.perf_counter()
        # Other code could read a global, or a variable that an inner function shares.
        tallies = watched.loop.tallies & set(code.co_varnames) - set(code.co_cellvars)
        variables = {
            name: value
            for name, value in frame.f_locals.items()
            if not (name in tallies and type(value).__name__ in _TALLY_TYPES)
        }
        numpy = sys.modules.get("numpy.random")
        chance = random.getstate(), numpy and numpy.get_state()
        snapshot = _Snapshot(self._sources, began + self._pickling_seconds)
        own_limit = sys.getrecursionlimit()
        try:
            sys.setrecursionlimit(USUAL_DEPTH)  # With a higher one, pickle can crash Python.
            snapshot.dump((_named(variables), _named(frame.f_globals), chance))
        except Exception:  # It holds a file, a generator or the like, or is too large.
            watched.is_hopeless = True
            return False
        finally:
            sys.setrecursionlimit(own_limit)
        self._pickling_seconds -= time.perf_counter() - began
        # A test that spans lines comes back to the top line within a round, but at another place.
        seen = frame.f_lasti, snapshot.digest.digest()
        is_repeat = seen in watched.snapshots
        watched.snapshots.add(seen)
        watched.is_hopeless = len(watched.snapshots) > MAX_SNAPSHOTS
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
            if self._is_own(sys.modules.get(type(value).__module__)) and _pickles_itself(value):
                raise TypeError("its pickle may leave some of its state out")
            return NotImplemented
        return dict, ({"id": id(value)},), None, None, iter(inside.items())

    def _is_own(self, module: ModuleType | None) -> bool:
        spec = getattr(module, "__spec__", None)
        return spec is None or spec.origin in self._sources


def _pickles_itself(value: object) -> bool:
    hooks = {"__reduce__", "__reduce_ex__", "__getstate__"}
    return any(hooks & vars(base).keys() for base in type(value).__mro__[:-1])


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
