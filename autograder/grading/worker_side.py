"""The student's side of a case, whose calls really run in a worker."""

from itertools import count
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

_CASE_NUMBERS = count(1)


class WorkerSide(Side):
    owner = "student"
    is_reference = is_recording = False

    def __init__(self, context: "CallContext", program: Program) -> None:
        super().__init__(context)
        self.program, self.case = program, 0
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
        # It could be passed when the key was recorded, so it comes from a result of the student's.
        raise Mismatch("the result", "is not of a kind that the next call can be given", value)

    def send_call(self, call: Call) -> protocol.Answer:
        context = self.context
        if not self.case:
            self.program.begin_case(context.part, context.is_secret, context.budget)
            self.case = next(_CASE_NUMBERS)
        request = protocol.Call(0, self.room, self.case, call.target, call.args, call.kwargs)
        request.keeps, request.callbacks_keep = self.keeps(call.label), self.keeps(CALLBACKS)
        request.watch, request.stdin = call.watch, call.stdin
        request.is_reference = self.is_reference
        request.files = {
            name: codec.encode(context.content_of(file)) for name, file in call.files.items()
        }
        return self.ask(request)

    def resume(self, call: Call, value: object, error: tuple[str, str] | None) -> Any:
        try:
            request = protocol.Resume(0, self.room, self.encode(value), error)
        except Mismatch:  # The solution gave the function something that it made no data of.
            request = protocol.Resume(0, self.room, b"", ("TypeError", "unsuitable arguments"))
        return self.result_of(call, self.ask(request))

    def abandon(self) -> None:
        self.program.close()

    def ask(self, request: protocol.Question) -> protocol.Answer:
        self.requests += 1
        if self.requests > self.max_requests:
            self.abandon()
            problem = f"took over {self.max_requests:,} calls. Look for a loop that never ends"
            raise Mismatch("this case", problem, NOTHING)
        return self.program.ask(request, self.context.budget)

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
