"""Measuring how much of each check a table of answers could pass."""

import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from autograder.authoring import cache
from autograder.authoring.audit_results import Exposure
from autograder.authoring.spoil import spoiled
from autograder.common.errors import GraderFault
from autograder.grader import Grader
from autograder.grading.scorer import Scorer
from autograder.intake.upload import Upload
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget
from autograder.values import codec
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
            return msgspec.structs.replace(reply, value=codec.encode(spoiled(value)))
        return reply
