"""Measuring how much of each check a table of answers could pass."""

import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from numbers import Number
from typing import Any

import msgspec

from autograder.authoring import cache
from autograder.authoring.audit_results import Exposure
from autograder.common.errors import GraderFault
from autograder.grader import Grader
from autograder.grading.scorer import Scorer
from autograder.intake.upload import Upload
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget
from autograder.values import codec
from autograder.values.arrays import is_numpy, is_table
from autograder.values.stand_ins import Fitted, Link, NamedItems
from autograder.worker import protocol


def exposures_of(grader: Grader, reference: Upload, only: str, is_kit: bool) -> dict[str, Exposure]:
    """Runs the reference to note its calls, and on Gradescope's key again with spoiled answers."""
    listening = _ListeningGrader(grader.key, grader.suite, grader.launcher)
    listening.scores(reference, only)
    calls, listening.calls, listening.spoils = listening.calls, defaultdict(dict), True
    spoiled = {} if is_kit else listening.scores(reference, only)
    return {
        check.id: Exposure(calls[check.id], spoiled.get(check.id, 0)) for check in grader.key.checks
    }


class _ListeningGrader(Grader):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.calls: dict[str, dict[str, int]] = defaultdict(dict)
        self.spoils = False

    def scores(self, reference: Upload, only: str) -> dict[str, float]:
        report = self.grade(lambda: reference, any_reading=True, only=only)
        if report.fault:
            raise GraderFault(report.fault)
        return {result.id: result.score for result in report.results}

    def scorer(self, program: Program) -> Scorer:
        listener: Any = _Listener(self, program)
        return replace(super().scorer(program), program=listener, suite=listener)


@dataclass
class _Listener:
    """Wraps both the suite, to learn which check runs, and the program, to see its calls."""

    grader: _ListeningGrader
    program: Program
    check: str = ""
    history: list[str] = field(default_factory=list)  # Of a case whose calls build on each other.

    def __getattr__(self, name: str) -> Any:
        return getattr(self.program if hasattr(self.program, name) else self.grader.suite, name)

    def run(self, check: str, body: Callable[..., None]) -> None:
        self.check = check
        self.grader.suite.run(check, body)

    def begin_case(self, function: str, is_secret: bool, budget: Budget) -> None:
        self.history = []
        self.program.begin_case(function, is_secret, budget)

    def ask(self, request: protocol.Question, *more: Any) -> protocol.Answer:
        if isinstance(request, protocol.Call):
            asked = request.target, request.args, request.kwargs, request.stdin, request.files
            call = cache.digest(self.history, asked)
            builds_up = self.history or request.keeps
        else:
            call, builds_up = cache.digest(self.history, getattr(request, "value", None)), True
        self.history = [call] if builds_up else []
        reply = self.program.ask(request, *more)
        self.grader.calls[self.check][call] = zlib.crc32(getattr(reply, "value", b""))
        if self.grader.spoils and isinstance(reply, protocol.Returned):
            value = codec.decode(reply.value, room=request.room, resolve=lambda link: link)
            return msgspec.structs.replace(reply, value=codec.encode(_spoiled(value)))
        return reply


def _spoiled_step(step: Any) -> Any:
    if isinstance(step, tuple):
        return tuple(map(_spoiled_step, step))
    return _spoiled(step) if isinstance(step, Fitted) else step


def _spoiled(value: Any) -> Any:
    """The same form with other values."""
    if isinstance(value, Link):
        return Link(value.kind, _spoiled_model(*value.parts)) if value.kind == "model" else value
    if isinstance(value, NamedItems):
        return NamedItems(value._fields, list(map(_spoiled, value)))
    if isinstance(value, list | tuple | set):
        return type(value)(map(_spoiled, value))
    if isinstance(value, date | timedelta):
        return value + timedelta(days=1)
    if isinstance(value, dict):
        return {key: _spoiled(item) for key, item in value.items()}
    if isinstance(value, Fitted):
        # A model's settings are part of its form, but the models inside it are not.
        holders = {name: each for name, each in value.state.items() if isinstance(each, list)}
        inner = {name: [_spoiled_step(step) for step in each] for name, each in holders.items()}
        return replace(value, state=value.state | inner | _spoiled(value.learned()))
    if is_table(value):
        return value.map(_spoiled)
    if isinstance(value, bool) or (is_numpy(value) and value.dtype.kind == "b"):
        return value ^ True
    if isinstance(value, Number) or (is_numpy(value) and value.dtype.kind in "iuf"):
        return value * 3 + 1
    if isinstance(value, str | bytes):
        return value[::-1] * 2
    return value


def _spoiled_model(original: Link, model: Fitted) -> tuple[Link, Fitted]:
    return original, _spoiled(model)
