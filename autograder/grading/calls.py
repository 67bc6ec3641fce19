"""What the `student` and `reference` of a running check are connected to."""

import builtins
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any

from autograder.common.errors import GraderFault
from autograder.grading.answers import Answers
from autograder.grading.compare import NOTHING
from autograder.report.model import Figure
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget
from autograder.values import codec
from autograder.worker import protocol

# The exceptions that a check may expect with pytest.raises.
_EXPECTABLE = (
    *("ValueError", "TypeError", "KeyError", "IndexError", "AttributeError", "RuntimeError"),
    *("ZeroDivisionError", "OverflowError", "FileNotFoundError", "NotImplementedError"),
)


class NoResult(Exception):
    """The student's function gave no value. The reply says why."""

    def __init__(self, reply: protocol.Answer) -> None:
        self.reply = reply

    def __str__(self) -> str:
        return self.reply.error.message if isinstance(self.reply, protocol.Raised) else ""


@cache
def _no_result_like(builtin: str) -> type[NoResult]:
    return type(builtin, (NoResult, getattr(builtins, builtin)), {})


@dataclass
class Call:
    function: str
    args: list[bytes]
    kwargs: dict[str, bytes]
    printed: str = ""
    result: Any = NOTHING
    changed: tuple[tuple[int | str, str], ...] = ()


@dataclass
class CallContext:
    program: Program
    answers: Answers
    budget: Budget
    adapters: dict[str, str]  # For each function, the adapter of the reading being tried.
    is_secret: bool = False
    # Set anew for each case:
    in_case: bool = False
    last_call: Call | None = None
    picture: Callable[[], Figure | None] | None = None

    def call_student(
        self, function: str, args: tuple[Any, ...], kwargs: dict[str, Any], watch: bool = False
    ) -> Call:
        if not self.in_case:
            raise GraderFault("call the student's functions in the check itself, not in a fixture")
        if adapter := self.adapters.get(function):
            changes = self.answers.ask(adapter, args, {})
            args = tuple(changes.get(index, value) for index, value in enumerate(args))
        encode = self.answers.encode
        call = Call(function, list(map(encode, args)), {k: encode(v) for k, v in kwargs.items()})
        self.last_call = call
        self.program.begin_case(function, self.is_secret, self.budget)
        request = protocol.Call(0, function, call.args, call.kwargs, watch)
        reply = self.program.ask(request, self.budget)
        call.printed = reply.printed
        if isinstance(reply, protocol.Raised) and reply.error.builtin in _EXPECTABLE:
            raise _no_result_like(reply.error.builtin)(reply)
        if not isinstance(reply, protocol.Returned):
            raise NoResult(reply)
        try:
            call.result = codec.decode(reply.value)
        except codec.BadValue as reason:
            raise NoResult(protocol.Unsendable(reply.serial, "", str(reason))) from None
        call.changed = tuple(reply.changed)
        return call


CONTEXT: ContextVar[CallContext | None] = ContextVar("context", default=None)


def current_context() -> CallContext:
    if context := CONTEXT.get():
        return context
    raise GraderFault("this can be called only inside a check or a fixture")


@dataclass(frozen=True)
class Function:
    """One function of the student's or of the reference."""

    owner: str
    name: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        context = current_context()
        if self.owner == "student":
            return context.call_student(self.name, args, kwargs).result
        return context.answers.ask(f"reference.{self.name}", args, kwargs)

    def __repr__(self) -> str:
        return f"{self.owner}.{self.name}"


class Solution:
    """The value of the `student` and `reference` fixtures."""

    def __init__(self, owner: str) -> None:
        self._owner = owner

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in current_context().program.settings.functions:
            raise GraderFault(f"{self._owner}.{name} is not a function in assignment.toml")
        return Function(self._owner, name)

    def __repr__(self) -> str:
        return self._owner
