"""The reference's side of a case, whose answers are looked up in the key."""

import hashlib
from typing import TYPE_CHECKING, Any

from autograder.grading.exceptions import no_result
from autograder.grading.handles import Handle, Remote
from autograder.grading.key import Question
from autograder.grading.sides import Call, Side
from autograder.worker import protocol

if TYPE_CHECKING:
    from autograder.grading.calls import CallContext


class ReplayedSide(Side):
    """Each question carries a digest of the earlier ones, since they may change its answer."""

    owner = "reference"

    def __init__(self, context: "CallContext") -> None:
        super().__init__(context)
        self._digest = 0
        self._last: Question | None = None  # Not digested until needed, as most cases end with it.
        self.knows_case = False

    def begin(
        self, call: Call, target: object, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        name, encoded = f"reference.{call.label}", call.args
        is_named = isinstance(target, Remote) and not isinstance(target, Handle)
        if not is_named or call.stdin is not None:
            args = (target, call.stdin, *args)
            encoded = [call.target, self.encode(call.stdin), *encoded]
            self.is_stateless = False
        for file in sorted(call.files.values(), key=str):
            self.remember(file.name.encode() + (file.content or b""))
            self.is_stateless = False
        # The key does not hold a check's functions, so two cases that pass different ones would
        # ask the same question. The case's name tells them apart.
        if self.functions and not self.knows_case:
            self.remember(self.context.case_name.encode())
            self.knows_case, self.is_stateless = True, False
        return self.answer(
            call, self.answers.question(name, encoded, call.kwargs, self.history), args, kwargs
        )

    def resume(self, call: Call, value: object, error: tuple[str, str] | None) -> Any:
        return self.answer(call, Question("reference resumes", (), (), self.history), (), {})

    def keeps(self, label: str) -> bool:
        return True

    @property
    def history(self) -> int:
        if last := self._last:
            self._last = None
            self.remember(repr((last.name, last.args, last.kwargs)).encode())
        return self._digest

    def remember(self, data: bytes) -> None:
        digest = hashlib.blake2b(b"%d " % self.history + data, digest_size=7).digest()
        self._digest = int.from_bytes(digest, "big")

    def answer(
        self, call: Call, question: Question, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        self._last = question = self.answers.recorded(question, args, kwargs, self.is_stateless)
        result = self.answers.value(self.answers.answers[question], self.resolver(call.label))
        if isinstance(result, protocol.Raised):
            raise no_result(result, may_stop_iteration=True)
        return result
