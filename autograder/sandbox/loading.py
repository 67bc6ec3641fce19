"""Getting an upload's top level to run, in however many workers that takes."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.common.errors import GraderFault, UploadError
from autograder.common.settings import Settings
from autograder.common.text import listing
from autograder.intake.upload import Upload
from autograder.sandbox.connection import Connection, Stopped
from autograder.sandbox.watchdog import Budget
from autograder.worker.load_messages import (
    LeftOut,
    Load,
    Loaded,
    Scope,
    Starting,
    Step,
    Stumbled,
    Survey,
    Surveyed,
)
from autograder.worker.messages import Error, Place

MAX_LOAD_ATTEMPTS = 16
MAX_STUMBLES = 20
MAX_LEFT_OUT = 1000


@dataclass
class Stumble:
    """A top-level statement that did not finish."""

    place: Place
    cause: Error | Stopped


class Loading:
    def __init__(
        self, upload: Upload, settings: Settings, worker: Callable[[], Connection]
    ) -> None:
        """`worker` gives the running worker, or else starts one."""
        self.upload, self.settings, self._worker = upload, settings, worker
        self.stumbles: dict[Step, Stumble] = {}
        self.left_out: set[Place] = set()  # Statements that were not run, for want of time.
        self._has_loaded = False
        self._timeouts = 0
        self._scope: Scope = "everything"
        self._skip: set[Step] = set()

    def survey(self, deadline: float) -> Surveyed:
        """Choose the file to grade."""
        worker = self._worker()
        budget = Budget(self.settings.limits.load_seconds, deadline)
        try:
            request = Survey(replace(self.upload, data={}, provided={}), self.settings)
            worker.send(request, budget)
            outline = worker.receive(budget)
        except Stopped as stopped:
            files = listing(self.upload.candidates[:5])
            raise UploadError(f"{files}: too large or too complex for Python to read.") from stopped
        assert isinstance(outline, Surveyed)
        self.outline = outline
        return outline

    def load(self, deadline: float) -> Connection:
        """Run every top-level statement, but for those that stopped an earlier worker."""
        spent = 0.0
        for attempt in range(1, MAX_LOAD_ATTEMPTS + 1):
            worker = self._worker()
            # What fitted the limit once must not miss it by a hair in a later worker.
            seconds = self.settings.limits.load_seconds * (2 if self._has_loaded else 1)
            budget = Budget(seconds, deadline)
            try:
                self._run_top_level(worker, budget)
                self._has_loaded = True
                break
            except Stopped:
                spent += budget.spent
                if attempt == MAX_LOAD_ATTEMPTS or time.monotonic() > deadline:
                    raise
                if spent > 2.5 * budget.seconds or attempt >= MAX_LOAD_ATTEMPTS - 4:
                    self._scope = "definitions"
        return worker

    def _run_top_level(self, worker: Connection, budget: Budget) -> None:
        files, spelled = self.outline.files, self.outline.spelled
        worker.send(
            Load(self.upload, self.settings, files, spelled, self._scope, self._skip), budget
        )
        running: Starting | None = None
        spent_before = 0.0
        try:
            while True:
                reply = worker.receive(budget)
                if isinstance(reply, Stumbled):
                    if reason := reply.error.exhausts:
                        worker.close()
                        raise Stopped(reason, list(reply.error.frames))
                    self._note(running, reply.error)
                    continue
                if isinstance(reply, LeftOut) and self._exists((reply.place.file, 0)):
                    if len(self.left_out) < MAX_LEFT_OUT:
                        self.left_out.add(reply.place)
                    continue
                if isinstance(reply, Loaded):
                    return
                if not (isinstance(reply, Starting) and self._exists(reply.step)):
                    worker.stop("garbled")
                running, spent_before = reply, budget.spent
        except Stopped as stopped:
            if not running:  # None of the student's code has run.
                raise GraderFault(
                    "A worker stopped while it set out the files. Is the disk full?"
                ) from stopped
            self._note(running, stopped)
            # When many statements use up the time between them, the last is not to blame.
            is_to_blame = stopped.reason != "time" or spent_before < budget.seconds / 2
            if is_to_blame:
                self._skip.add(running.step)
            self._timeouts += stopped.reason == "time"
            if self._scope == "everything" and (self._timeouts > 1 or not is_to_blame):
                self._scope = "needed"
            raise

    def _exists(self, step: Step) -> bool:
        file, position = step
        return file in self.upload.sources and 0 <= position < len(self.upload.sources[file].text)

    def _note(self, running: Starting | None, cause: Error | Stopped) -> None:
        if running and (len(self.stumbles) < MAX_STUMBLES or isinstance(cause, Stopped)):
            place = Place(running.step[0], running.line)
            self.stumbles.setdefault(running.step, Stumble(place, cause))
