"""What the calls of a running check are connected to."""

import math
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.common.errors import GraderFault
from autograder.grading.answers import Answers
from autograder.grading.key import Case
from autograder.grading.linked_inputs import DataFile
from autograder.grading.replayed_side import ReplayedSide
from autograder.grading.sides import Side
from autograder.grading.worker_side import WorkerSide
from autograder.report.model import Figure
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget


@dataclass
class CallContext:
    """What the `student` and `reference` of a running check are connected to."""

    program: Program
    answers: Answers
    budget: Budget
    adapters: dict[str, str]  # For each function, the adapter of the reading being tried.
    is_secret: bool = False
    call_seconds: float = math.inf  # A shorter limit than the assignment's own.
    next_cases: Sequence[Case] = ()  # Those whose calls may be sent along with this case's.

    def __post_init__(self) -> None:
        self.in_case = False
        self._reset("", "")

    def begin_case(self, part: str, case_name: str) -> None:
        self._reset(part, case_name)
        self.in_case = True

    def end_case(self) -> None:
        self.student.end()
        self.reference.end()
        self.in_case = False
        self._reset("", "")

    def _reset(self, part: str, case_name: str) -> None:
        self.part, self.case_name = part, case_name
        self.files: dict[str, DataFile] = {}
        self.picture: Callable[[], Figure | None] | None = None
        self.fatal: BaseException | None = None  # It ends the case, even if the check catches it.
        self.student, self.reference = self.new_sides()

    def new_sides(self) -> tuple[Side, Side]:
        return WorkerSide(self, self.program), ReplayedSide(self)

    def side(self, owner: str) -> Side:
        if owner == "reference":
            return self.reference
        if not self.in_case:
            raise GraderFault(
                "use the student's code in the check itself, in setUp, or in a fixture of function "
                "scope"
            )
        return self.student

    def adapted(self, function: str, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """The student's arguments, as the reading that is being tried expects them."""
        if not (adapter := self.adapters.get(function)):
            return args
        changes = self.answers.ask(adapter, args, {})
        return tuple(changes.get(index, value) for index, value in enumerate(args))

    def note_use(self, name: str) -> None:
        """The check used one of the student's names. Only recording needs to know."""

    def content_of(self, file: DataFile) -> bytes:
        return self.answers.file(file.name) if file.content is None else file.content

    def locate(self, file: DataFile) -> Path:
        """A copy that the check itself can read."""
        path = self.program.launcher.private_folder() / Path(file.name).name
        path.write_bytes(self.content_of(file))
        return path


class OutsideCheck(GraderFault, AttributeError):
    """An AttributeError too, for tools that only probe what a module has imported."""


CONTEXT: ContextVar[CallContext | None] = ContextVar("context", default=None)


def current_context() -> CallContext:
    if context := CONTEXT.get():
        return context
    raise OutsideCheck("this can be used only inside a check, its setUp or a fixture")
