"""Getting an upload's top level to run, in however many workers that takes."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.common.errors import MachineFault, UploadError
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
        self._has_timed_out = False
        self._scope: Scope = "everything"
        self._skip: set[Step] = set()

    def survey(self, allowance: Budget) -> Surveyed:
        """Choose the file to grade."""
        worker = self._worker()
        budget = Budget(self.settings.limits.load_seconds, allowance)
        try:
            worker.send(Survey(replace(self.upload, data={}, provided={}), self.settings), budget)
            outline = worker.receive(budget)
        except Stopped as stopped:
            files = listing(self.upload.candidates[:5])
            raise UploadError(f"{files}: too large or too complex for Python to read.") from stopped
        assert isinstance(outline, Surveyed)
        self.outline = outline
        return outline

    def load(self, allowance: Budget) -> None:
        """Run every top-level statement, but for those that stopped an earlier worker."""
        spent = 0.0
        for attempt in range(1, MAX_LOAD_ATTEMPTS + 1):
            worker = self._worker()
            # A file that loaded once gets twice as long, so that timing noise cannot fail it.
            seconds = self.settings.limits.load_seconds * (2 if self._has_loaded else 1)
            budget = Budget(seconds, allowance)
            try:
                self._run_top_level(worker, budget)
                self._has_loaded = True
                return
            except Stopped:
                spent += budget.spent
                if attempt == MAX_LOAD_ATTEMPTS or allowance.is_spent():
                    raise
                # With little time or few attempts left, run only the definitions and imports.
                if spent > 2.5 * budget.seconds or attempt >= MAX_LOAD_ATTEMPTS - 4:
                    self._scope = "definitions"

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
                if isinstance(reply, Loaded):
                    return
                if isinstance(reply, Starting) and self._exists(reply.step):
                    running, spent_before = reply, budget.spent
                elif isinstance(reply, Stumbled) and running:
                    self._note(running, reply.error)
                elif isinstance(reply, LeftOut) and reply.place.file in self.upload.sources:
                    if len(self.left_out) < MAX_LEFT_OUT:
                        self.left_out.add(reply.place)
                else:
                    worker.stop("garbled")
        except Stopped as stopped:
            if running:
                # When many statements use up the time between them, the last is not to blame.
                self._learn_from(stopped, running, is_shared=spent_before > budget.seconds / 2)
            elif not (self.stumbles or self._has_loaded):  # No code of the student's has run.
                raise MachineFault("A worker could not set out the files to grade.") from stopped
            raise

    def _learn_from(self, stopped: Stopped, running: Starting, is_shared: bool) -> None:
        """Decide what the next attempt leaves out: as little as is likely to do."""
        self._note(running, stopped)
        is_timeout = stopped.reason == "time"
        if not (is_timeout and is_shared):
            self._skip.add(running.step)
        if is_timeout and (is_shared or self._has_timed_out) and self._scope == "everything":
            self._scope = "needed"
        self._has_timed_out |= is_timeout

    def _exists(self, step: Step) -> bool:
        file, position = step
        return file in self.upload.sources and 0 <= position < len(self.upload.sources[file].text)

    def _note(self, running: Starting, cause: Error | Stopped) -> None:
        if len(self.stumbles) < MAX_STUMBLES or isinstance(cause, Stopped):
            place = Place(running.step[0], running.line)
            self.stumbles.setdefault(running.step, Stumble(place, cause))
