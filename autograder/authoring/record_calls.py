"""The recording counterparts of Answers and CallContext: they compute what replay only looks up."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.common.errors import GraderFault
from autograder.feedback.wording import headline
from autograder.grading.answers import Answers
from autograder.grading.calls import Call, CallContext, current_context
from autograder.values import codec
from autograder.values.stand_ins import Fitted, Unsupported
from autograder.values.tables import is_table
from autograder.worker import protocol


class RecordingAnswers(Answers):
    def __init__(self) -> None:
        super().__init__([], [])
        self.is_sealed = False

    def store(self, value: bytes) -> int:
        if value not in self.positions:
            self.positions[value] = len(self.values)
            self.values.append(value)
        return self.positions[value]

    def ask(
        self,
        name: str,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        compute: Callable[..., object] | None = None,
    ) -> Any:
        if self.is_sealed:
            return super().ask(name, args, kwargs)
        question = self.question(name, args, kwargs, self.store)
        if question not in self.answers:
            if compute:
                result = compute(*args, **kwargs)
            elif name.startswith("reference."):
                result = self._reference(name, args, kwargs)
            else:
                result = self._adapted(name, args)
            self.answers[question] = self.store(self.encode(result))
        return self.value(self.answers[question])

    def _reference(self, name: str, args: Sequence[object], kwargs: Mapping[str, object]) -> object:
        context = current_context()
        function = name.removeprefix("reference.")
        named = {word: self.encode(value) for word, value in kwargs.items()}
        request = protocol.Call(0, function, list(map(self.encode, args)), named, False)
        context.program.begin_case(function, False, context.budget)
        reply = context.program.ask(request, context.budget)
        if not isinstance(reply, protocol.Returned):
            raise GraderFault(f"{name} {no_result(reply)}")
        return codec.decode(reply.value)

    def _adapted(self, adapter: str, args: Sequence[object]) -> dict[int, object]:
        """The positional arguments that a reading changes, by position."""
        module, _, function = adapter.partition(":")
        before = [self.encode(value) for value in args]
        try:
            adapt = getattr(importlib.import_module(module), function)
            after = list(adapt(*(codec.decode(value, live=True) for value in before)))
        except Exception as error:
            raise GraderFault(f"the adapter {adapter}: {type(error).__name__}: {error}") from error
        if len(after) != len(before):
            raise GraderFault(f"the adapter {adapter} must return one value for each argument")
        return {i: value for i, value in enumerate(after) if self.encode(value) != before[i]}


def no_result(reply: protocol.Answer) -> str:
    if isinstance(reply, protocol.Raised):
        at = "".join(f" in {place.file}, line {place.line}" for place in reply.error.frames[-1:])
        return f"raised {headline(reply.error)}{at}"
    if isinstance(reply, protocol.Unsendable):
        return f"returned a value that {reply.reason}"
    return "is not defined, or has a syntax error"


@dataclass
class RecordingContext(CallContext):
    """The reference plays the student."""

    called: set[str] = field(default_factory=set)
    skews_results: bool = False

    def call_student(
        self, function: str, args: tuple[Any, ...], kwargs: dict[str, Any], watch: bool = False
    ) -> Call:
        self.called.add(function)
        for reading in self.program.settings.functions[function].readings.values():
            if reading.adapter:
                self.answers.ask(reading.adapter, args, {})
        call = super().call_student(function, args, kwargs, watch)
        if isinstance(call.result, Unsupported):
            self.answers.encode(call.result)  # Raises the error that names the type.
        if self.skews_results:
            call.result = _skewed(call.result)
        return call


def _skewed(value: Any) -> Any:
    """The same form with other numbers."""
    if isinstance(value, list | tuple):
        return type(value)(map(_skewed, value))
    if isinstance(value, dict):
        return {key: _skewed(item) for key, item in value.items()}
    if isinstance(value, Fitted):
        return Fitted(value.kind, value.module, value.state | _skewed(value.learned()))
    if is_table(value):
        return value.iloc[::-1]
    if isinstance(value, int | float | np.ndarray) and np.asarray(value).dtype.kind in "iuf":
        return value * 3 + 1
    return value + "?" if isinstance(value, str) else value
