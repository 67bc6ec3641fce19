"""The recording counterparts of Answers and CallContext: they compute what replay looks up."""

import importlib
import io
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

import msgspec

from autograder.authoring.spoil import spoiled
from autograder.common.errors import GraderFault
from autograder.feedback.wording import headline
from autograder.grading.answers import Answers, encode_input
from autograder.grading.calls import CallContext
from autograder.grading.guard import unguarded
from autograder.grading.handles import Handle
from autograder.grading.key import Allowance, Question
from autograder.grading.linked_inputs import portable_link
from autograder.grading.replayed_side import ReplayedSide
from autograder.grading.sides import CALLBACKS, Call, CallBack, Side
from autograder.grading.worker_side import WorkerSide
from autograder.sandbox.program import Program
from autograder.values import codec
from autograder.values.stand_ins import Fitted, Link
from autograder.worker import protocol

# How many times the reference's needs a student's code is allowed.
ROOM_FACTOR = 2
REQUESTS_FACTOR = 20
MOST_REQUESTS = 2_000_000
# On its way to a worker, a data file is in memory about four times over.
MOST_DATA_MB, DATA_SHARE_OF_MEMORY = 140, 0.4


class RecordingAnswers(Answers):
    def __init__(self, data_folder: Path, provided: dict[str, bytes], memory_mb: int) -> None:
        super().__init__([], [], {}, Allowance())
        self.data_folder, self.provided = data_folder, provided
        self.most_data_mb = max(MOST_DATA_MB, int(DATA_SHARE_OF_MEMORY * memory_mb))
        self.is_sealed = False  # While it is, nothing new is recorded.
        self.modules: set[str] = set()  # That a worker needs for the inputs.
        self._measured: set[int] = set()

    def file(self, name: str) -> bytes:
        if name not in self.files:
            if not (self.data_folder / name).is_file():
                if name in self.provided:
                    return self.provided[name]
                raise GraderFault(f"there is no file tests/grading/data/{name}")
            size = (self.data_folder / name).stat().st_size + sum(map(len, self.files.values()))
            if size > self.most_data_mb * 10**6:
                raise GraderFault(
                    f"with {name}, the checks' data files come to {size / 10**6:.0f} MB, and the "
                    f"limit is {self.most_data_mb} MB. Use a sample, or raise memory_mb to "
                    f"{math.ceil(size / 10**6 / DATA_SHARE_OF_MEMORY) + 1} and give Gradescope a "
                    "container with twice that."
                )
            self.files[name] = (self.data_folder / name).read_bytes()
        return self.files[name]

    def store(self, value: object) -> int:
        return self.position(encode_input(value, portable_link, trusted=True))

    def position(self, value: bytes) -> int:
        if value not in self.positions and not self.is_sealed:
            self.positions[value] = len(self.values)
            self.values.append(value)
        return super().position(value)

    def measure(self, value: bytes, is_input: bool) -> None:
        """Widen the allowance to fit this value, and note the modules that an input needs."""
        if (is_input or len(value) > 2**16) and hash((value, is_input)) not in self._measured:
            self._measured.add(hash((value, is_input)))
            room, modules = codec.needs(value)
            self.allowance.room = max(self.allowance.room, min(ROOM_FACTOR * room, codec.MOST_ROOM))
            self.modules |= modules if is_input else set()

    def record(
        self,
        question: Question,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        compute: Callable[..., object] | None,
    ) -> None:
        if not self.is_sealed:
            with unguarded():
                result = compute(*args, **kwargs) if compute else self._adapted(question.name, args)
                self.answers[question] = self.store(result)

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


def why_no_result(reply: protocol.Answer) -> str:
    if isinstance(reply, protocol.Raised):
        at = "".join(f" in {place.file}, line {place.line}" for place in reply.error.frames[-1:])
        return f"raised {headline(reply.error)}{at}"
    if isinstance(reply, protocol.Unsendable):
        return f"returned a value that {reply.reason}"
    return "is not defined, or has a syntax error"


class _Unlimited(WorkerSide):
    """Calls the reference, which is not held to the allowance that it is the measure of."""

    is_recording = True

    def __init__(self, context: CallContext, program: Program) -> None:
        super().__init__(context, program)
        self.room, self.max_requests = codec.MOST_ROOM, MOST_REQUESTS

    def keeps(self, label: str) -> bool:
        return True


class _ReferenceAsStudent(_Unlimited):
    """Notes what the reference needs, as the measure of what a student's code is allowed."""

    context: "RecordingContext"
    answers: RecordingAnswers

    def call(
        self, label: str, target: object, args: Any = (), kwargs: Any = None, *more: Any
    ) -> Call:
        for value in (*args, *(kwargs or {}).values()):
            if isinstance(value, Handle | io.IOBase) or (
                isinstance(value, Fitted) and value.original is not None
            ):
                self.context.passed_live_argument = True
            if isinstance(value, str | PurePath) and _is_a_local_file(value):
                raise GraderFault(
                    f"{value} will not be there for the student's code. Put the file in "
                    f'tests/grading/data, and pass data_file("{Path(value).name}").'
                )
        call = super().call(label, target, args, kwargs, *more)
        for value in (call.target, *call.args, *call.kwargs.values()):
            self.answers.measure(value, is_input=True)
        if self.context.spoils_results:
            call.result = spoiled(call.result)
        return call

    def result_of(self, call: Call, reply: protocol.Answer) -> Any:
        allowance, kinds = self.answers.allowance, set[str]()
        allowance.requests = max(allowance.requests, REQUESTS_FACTOR * self.requests)
        self.kinds_of_links = kinds
        result = super().result_of(call, reply)
        assert isinstance(reply, protocol.Returned)
        self.answers.measure(reply.value, is_input=False)
        label = CALLBACKS if isinstance(result, CallBack) else call.label
        if kinds & {"object", "iterator"} and label not in allowance.kept:
            allowance.kept.append(label)
        return result

    def resolver(self, label: str) -> codec.Resolver:
        resolve = super().resolver(label)

        def noting(link: Link) -> Any:
            self.kinds_of_links.add(link.kind)
            return resolve(link)

        return noting


class _RecordedReference(ReplayedSide):
    """Really makes each call, in a worker of its own, and then replays it."""

    context: "RecordingContext"
    answers: RecordingAnswers
    worker: WorkerSide | None = None
    resuming: protocol.Resume | None = None

    def resume(self, call: Call, value: object, error: tuple[str, str] | None) -> Any:
        self.resuming = protocol.Resume(0, codec.MOST_ROOM, self.encode(value), error)
        return super().resume(call, value, error)

    def abandon(self) -> None:
        self.context.references_own_program.close()

    def answer(self, call: Call, question: Question, args: Any, kwargs: Any) -> Any:
        request, self.resuming = self.resuming, None
        if not self.answers.is_sealed:
            worker = self.worker or _Unlimited(self.context, self.context.references_own_program)
            self.worker, worker.is_reference = worker, True
            reply = worker.ask(request) if request else worker.send_call(call)
            if isinstance(reply, protocol.Returned):
                value = reply.value
            elif isinstance(reply, protocol.Raised):
                value = codec.encode(Link("raised", (msgspec.msgpack.encode(reply),)))
            else:
                raise GraderFault(f"reference.{call.label} {why_no_result(reply)}")
            if question not in self.answers.answers:
                self.answers.answers[question] = self.answers.position(value)
        return super().answer(call, question, args, kwargs)


@dataclass
class RecordingContext(CallContext):
    """The reference plays the student too."""

    references_own_program: Program = field(init=False)
    used: dict[str, None] = field(default_factory=dict)  # The student's names, in order of use.
    passed_live_argument: bool = False
    spoils_results: bool = False

    def new_sides(self) -> tuple[Side, Side]:
        return _ReferenceAsStudent(self, self.program), _RecordedReference(self)

    def note_use(self, name: str) -> None:
        self.used.setdefault(name)

    def adapted(self, function: str, args: tuple[Any, ...]) -> tuple[Any, ...]:
        part = self.program.settings.functions.get(function)
        for reading in part.readings.values() if part else ():
            if reading.adapter:
                self.answers.ask(reading.adapter, args, {})
        return args


def _is_a_local_file(value: str | PurePath) -> bool:
    return os.path.isabs(value) and "\0" not in str(value) and os.path.isfile(value)
