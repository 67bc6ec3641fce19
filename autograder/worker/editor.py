"""A worker during diagnosis: it answers calls as before, but can edit and watch the solution."""

import ast
import builtins
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from autograder.worker import diagnosis_messages as messages
from autograder.worker.calls import Caller
from autograder.worker.code_facts import ending_of
from autograder.worker.diagnosis_messages import ErrorNotes
from autograder.worker.edit import STEP_HOOK, Edit
from autograder.worker.edit_choice import Suggestions
from autograder.worker.edited_part import EditedPart
from autograder.worker.error_notes import notes_on
from autograder.worker.messages import Place
from autograder.worker.protocol import Call
from autograder.worker.raised import describe
from autograder.worker.watcher import Watcher

INPUT_BYTES_PER_STEP = 4


class OutOfSteps(BaseException):
    """Not an Exception, so that the solution is unlikely to catch it."""


class Editor(Caller):
    part: EditedPart

    def __init__(self, caller: Caller) -> None:
        vars(self).update(vars(caller))  # It takes over from the worker's ordinary Caller.
        vars(builtins)[STEP_HOOK] = self._step
        self.parts: dict[str, EditedPart] = {}
        self.edits: list[tuple[list[ast.stmt], Edit]] = []  # Each with the statements it is in.
        self.watcher, self.watches = Watcher(()), False
        self.allowance = 0  # The steps that the grader allows each call.
        self.steps = self.step_limit = 0  # Of the running call.
        self.most_steps = 0
        self.error: ErrorNotes | None = None
        self.endless: Place | None = None

    def diagnose(self, request: messages.DiagnosisRequest) -> messages.DiagnosisReply:
        try:
            if isinstance(request, messages.Apply):
                return self._apply(request)
            if isinstance(request, messages.Suggest):
                self.watches = False  # The next watched call starts a new record.
                return Suggestions(self.part, self.watcher, self.edits).answer(request)
            return self._review(request)
        except (Exception, OutOfSteps, SystemExit):
            return messages.Applied(request.serial, "", is_valid=False)

    def _apply(self, request: messages.Apply) -> messages.Applied:
        self._begin_case(0)
        if request.part not in self.parts:
            for part in self.parts.values():
                part.restore()
            self.parts[request.part] = EditedPart(self.loader, request.part)
        self.part = self.parts[request.part]
        if request.watches and not self.watches:
            self.watcher = Watcher(self.loader.upload.sources)
        self.watches, self.allowance = request.watches, request.steps
        self.watcher.work = self.most_steps = 0
        self.error = self.endless = self.watcher.last_return = None
        edits: dict[ast.stmt, list[Edit]] = {}
        for statements, edit in map(self.edits.__getitem__, request.edits):
            for statement in statements:
                edits.setdefault(statement, []).append(edit)
        random.seed(0)  # So that top-level code draws the same numbers under every edit.
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(0)
        with self._running(0):
            self.part.define(edits)
        return messages.Applied(request.serial, "", is_valid=True)

    def _carry_out(self, call: Call) -> tuple[bytes, list[tuple[int | str, str]]]:
        if len(self.calls) > 1:  # Inside a callback, so the outer call's count goes on.
            return super()._carry_out(call)
        inputs = [*call.args, *call.kwargs.values(), *call.files.values(), call.stdin or ""]
        try:
            with self._running(sum(map(len, inputs))):
                return super()._carry_out(call)
        except Exception as error:
            if describe(error, ()).exhausts:  # The grader would end the worker for that error.
                raise OutOfSteps from None
            if self.watches:
                self.error = notes_on(error, self.part)
            raise

    @contextmanager
    def _running(self, input_bytes: int) -> Iterator[None]:
        self.steps, self.step_limit = 0, self.allowance + input_bytes // INPUT_BYTES_PER_STEP
        with self.watcher.watching() if self.watches else nullcontext():
            yield
        self.most_steps = max(self.most_steps, self.steps)

    def _step(self, cost: int) -> bool:
        """Edited code calls this. It returns True, to serve as a comprehension's condition."""
        self.steps += cost
        if self.steps <= self.step_limit:
            return True
        frame = sys._getframe(1)
        self.endless = self.endless or Place(frame.f_code.co_filename, frame.f_lineno)
        raise OutOfSteps

    def _review(self, request: messages.Review) -> messages.Reviewed:
        watcher = self.watcher
        ending = ending_of(self.part, watcher.last_return)
        return messages.Reviewed(
            request.serial, "", watcher.work, self.most_steps, self.error, self.endless, ending
        )
