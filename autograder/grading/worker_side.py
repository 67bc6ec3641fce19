"""The student's side of a case, whose calls really run in a worker."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from autograder.common.errors import GraderFault
from autograder.grading.exceptions import no_result
from autograder.grading.forms import NOTHING, Mismatch
from autograder.grading.sides import CALLBACKS, Call, Side
from autograder.sandbox.program import Program
from autograder.values import codec
from autograder.worker import protocol

if TYPE_CHECKING:
    from autograder.grading.calls import CallContext

MAX_BYTES_AHEAD = 2**20  # The most that is sent to a worker before its cases have begun.


class WorkerSide(Side):
    owner = "student"
    is_reference = is_recording = False

    def __init__(self, context: "CallContext", program: Program) -> None:
        super().__init__(context)
        self.program = program
        self.room, self.max_requests = self.answers.allowance.room, self.answers.allowance.requests

    def begin(
        self, call: Call, target: object, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        return self.result_of(call, self.send_call(call))

    def encode(self, value: object) -> bytes:
        try:
            return super().encode(value)
        except GraderFault:
            if self.is_recording:
                raise
        # This argument could be encoded when the key was recorded. So what is wrong with it now
        # must have come from an earlier result of the student's.
        raise Mismatch("the result", "is not of a kind that the next call can be given", value)

    def send_call(self, call: Call) -> protocol.Answer:
        context = self.context
        request = self._request(call.label, call.target, call.args, call.kwargs)
        request.watch, request.stdin = call.watch, call.stdin
        for name, file in call.files.items():
            request.files[name] = codec.encode(context.content_of(file))
        if self.requests:
            return self.ask(request)
        self.program.begin_case(context.part, context.is_secret, context.budget)
        return self.ask(request, self._calls_of_next_cases())

    def _request(
        self, label: str, target: bytes, args: list[bytes], kwargs: dict[str, bytes]
    ) -> protocol.Call:
        request = protocol.Call(0, self.room, 0, target, args, kwargs)
        request.keeps, request.callbacks_keep = self.keeps(label), self.keeps(CALLBACKS)
        request.is_reference = self.is_reference
        return request

    def _calls_of_next_cases(self) -> Iterator[protocol.Call]:
        context, values, size = self.context, self.answers.values, 0
        for case in context.next_cases:
            if not (call := case.only_call):
                return
            target, *args = (values[position] for position in call.args)
            kwargs = {word: values[position] for word, position in call.kwargs}
            if call.name in context.adapters:
                adapted = context.adapted(call.name, tuple(map(self.answers.value, call.args[1:])))
                args = list(map(self.answers.encode, adapted))
            size += sum(map(len, (*args, *kwargs.values())))
            if size > MAX_BYTES_AHEAD:
                return
            yield self._request(call.name, target, args, kwargs)

    def resume(self, call: Call, value: object, error: tuple[str, str] | None) -> Any:
        try:
            request = protocol.Resume(0, self.room, self.encode(value), error)
        except Mismatch:  # The function's result cannot be sent, given what it was called with.
            request = protocol.Resume(0, self.room, b"", ("TypeError", "unsuitable arguments"))
        return self.result_of(call, self.ask(request))

    def abandon(self) -> None:
        self.program.close()

    def ask(
        self, request: protocol.Question, then: Iterable[protocol.Call] = ()
    ) -> protocol.Answer:
        self.requests += 1
        if self.requests > self.max_requests:
            self.abandon()
            problem = f"took over {self.max_requests:,} calls. Look for a loop that never ends"
            raise Mismatch("this case", problem, NOTHING)
        return self.program.ask(request, self.context.budget, self.context.call_seconds, then)

    def result_of(self, call: Call, reply: protocol.Answer) -> Any:
        call.printed = reply.printed
        if not isinstance(reply, protocol.Returned):
            call.has_raised = True
            raise no_result(reply, may_stop_iteration=call.label in ("next", ".__next__()"))
        call.changed, call.result_bytes = tuple(reply.changed), len(reply.value)
        try:
            return codec.decode(reply.value, room=self.room, resolve=self.resolver(call.label))
        except codec.BadValue as reason:
            self.abandon()
            raise no_result(protocol.Unsendable(reply.serial, "", str(reason))) from None
