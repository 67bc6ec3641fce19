"""One submission, kept callable through however many workers it wears out."""

import time
from dataclasses import dataclass

from autograder.errors import UploadError
from autograder.intake.upload import Upload
from autograder.sandbox.connection import Connection, Stopped
from autograder.sandbox.launch import Launcher
from autograder.sandbox.watchdog import Budget
from autograder.settings import Settings
from autograder.text import listing
from autograder.worker import protocol
from autograder.worker.protocol import Answer, Error, Place, Scope, Step

MAX_LOAD_ATTEMPTS = 16
MAX_STUMBLES = 20
HARMLESS_SECONDS = 0.1
# Slow to import and often unused, so they are preloaded only for a submission that wants them.
_ON_DEMAND = {"pandas": "pandas", "matplotlib": "matplotlib.pyplot"}


@dataclass
class Stumble:
    """A top-level statement that did not finish."""

    place: Place
    cause: Error | Stopped


class Program:
    def __init__(self, launcher: Launcher, upload: Upload, settings: Settings) -> None:
        self.launcher, self.upload, self.settings = launcher, upload, settings
        self.stumbles: dict[Step, Stumble] = {}
        self.layers: list[str] = []
        self.workers_started = 0
        self._worker: Connection | None = None
        self._served: set[str] = set()
        self._has_seen_secrets = False
        self._serial = 0
        self._scope: Scope = "everything"
        self._skip: set[Step] = set()
        self._harmless: set[Step] = set()
        self._unloadable: Stopped | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._worker and self._worker.is_open)

    def open(self, deadline: float) -> None:
        """Choose the file to grade and run its top level."""
        worker = self._start()
        budget = Budget(self.settings.limits.load_seconds, deadline)
        try:
            request = protocol.Survey(self.upload, self.settings.module, self.settings.names())
            worker.send(request, budget)
            outline = worker.receive(budget)
        except Stopped as stopped:
            files = listing(self.upload.candidates[:5])
            raise UploadError(f"{files}: too large or too complex for Python to read.") from stopped
        assert isinstance(outline, protocol.Surveyed)
        self.outline = outline
        if outline.is_tie:
            raise UploadError(
                f"{listing([outline.main, *outline.rivals])} define the same number of the "
                "functions, in different ways, so it is not clear which to grade. "
                "Hand in only one of them."
            )
        try:
            self._load(deadline)
        except Stopped as stopped:
            self._unloadable = stopped

    def call(
        self,
        function: str,
        args: list[bytes],
        kwargs: dict[str, bytes],
        budget: Budget,
        watch_arguments: bool = False,
        is_secret: bool = False,
    ) -> Answer:
        """Raises Stopped if the call ends the worker. The next call then gets a new one."""
        if self._unloadable:
            raise self._unloadable
        if self._must_replace_worker(function, is_secret):
            self.close()
        worker = self._worker if self._worker and self._worker.is_open else None
        worker = worker or self._load(budget.deadline)
        is_shared = bool(self._served - {function})
        self._served.add(function)
        self._has_seen_secrets = is_secret
        self._serial += 1
        request = protocol.Call(self._serial, function, args, kwargs, watch_arguments)
        try:
            return self._exchange(worker, request, budget)
        except Stopped as stopped:
            if stopped.reason == "time" or not is_shared:
                raise
        # An earlier function may have done the damage, so this one gets a worker to itself.
        return self.call(function, args, kwargs, budget, watch_arguments, is_secret)

    def close(self) -> None:
        """End the worker, and with it whatever the code has done so far."""
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _must_replace_worker(self, function: str, is_secret: bool) -> bool:
        if self._has_seen_secrets and not is_secret:  # Or it could print them.
            return True
        is_next_function = bool(self._served) and function not in self._served
        worker = self._worker
        return bool(is_next_function and worker and worker.watchdog.left_something_running())

    def _exchange(self, worker: Connection, request: protocol.Call, budget: Budget) -> Answer:
        budgets = budget, Budget(self.settings.limits.call_seconds, budget.deadline)
        worker.send(request, *budgets)
        reply = worker.receive(*budgets)
        if not isinstance(reply, Answer) or reply.serial != request.serial:
            worker.stop("garbled")
        if isinstance(reply, protocol.Raised) and (reason := reply.error.exhausts):
            self.close()
            raise Stopped(reason, list(reply.error.frames))
        return reply

    def _start(self) -> Connection:
        imported = set().union(*(file.imported_names() for file in self.upload.sources.values()))
        process = self.launcher.start([_ON_DEMAND[name] for name in imported & _ON_DEMAND.keys()])
        self._worker = Connection(process, self.settings.limits.memory_mb)
        self.layers = self._worker.layers
        self.workers_started += 1
        self._served.clear()
        return self._worker

    def _load(self, deadline: float) -> Connection:
        """Each attempt leaves out what stopped the last, and whatever slow code is not needed."""
        spent = 0.0
        for attempt in range(1, MAX_LOAD_ATTEMPTS + 1):
            worker = self._worker if self._worker and self._worker.is_open else self._start()
            budget = Budget(self.settings.limits.load_seconds, deadline)
            scope = self._scope
            self._scope = "needed" if scope == "everything" else scope
            try:
                self._run_top_level(worker, scope, budget)
            except Stopped:
                spent += budget.spent
                if attempt == MAX_LOAD_ATTEMPTS or time.monotonic() > deadline:
                    raise
                if spent > 2.5 * budget.seconds or attempt >= MAX_LOAD_ATTEMPTS - 4:
                    self._scope = "definitions"
                continue
            if scope != "everything" or not worker.watchdog.left_something_running():
                break
            self._harmless.clear()  # One of them started a thread or a process.
            self.close()
        return worker

    def _run_top_level(self, worker: Connection, scope: Scope, budget: Budget) -> None:
        settings, main = self.settings, self.outline.main
        worker.send(
            protocol.Load(
                self.upload,
                main,
                settings.names(),
                settings.libraries,
                scope,
                self._skip,
                self._harmless,
            ),
            budget,
        )
        running: protocol.Starting | None = None
        began, spent_before = time.monotonic(), 0.0
        try:
            while True:
                reply = worker.receive(budget)
                if isinstance(reply, protocol.Stumbled):
                    if reason := reply.error.exhausts:
                        self.close()
                        raise Stopped(reason, list(reply.error.frames))
                    self._note(running, reply.error)
                    continue
                if running and time.monotonic() - began < HARMLESS_SECONDS:
                    self._harmless.add(running.step)
                if isinstance(reply, protocol.Loaded):
                    return
                if not (isinstance(reply, protocol.Starting) and self._exists(reply.step)):
                    worker.stop("garbled")
                running, began, spent_before = reply, time.monotonic(), budget.spent
        except Stopped as stopped:
            self._note(running, stopped)
            # When many statements use up the time between them, the last is not to blame.
            is_to_blame = stopped.reason != "time" or spent_before < budget.seconds / 2
            if running and is_to_blame:
                self._skip.add(running.step)
            raise

    def _exists(self, step: Step) -> bool:
        file, position = step
        return file in self.upload.sources and 0 <= position < len(self.upload.sources[file].text)

    def _note(self, running: protocol.Starting | None, cause: Error | Stopped) -> None:
        if running and (len(self.stumbles) < MAX_STUMBLES or isinstance(cause, Stopped)):
            place = Place(running.step[0], running.line)
            self.stumbles.setdefault(running.step, Stumble(place, cause))
