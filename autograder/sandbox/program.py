"""One submission, kept callable through however many workers it wears out."""

from autograder.common.settings import Settings
from autograder.intake.upload import Upload
from autograder.sandbox.connection import Connection, Stopped
from autograder.sandbox.launch import Launcher
from autograder.sandbox.loading import Loading
from autograder.sandbox.watchdog import Budget
from autograder.worker import protocol
from autograder.worker.protocol import Answer

# Slow to import and often unused, so they are preloaded only for a submission that wants them.
_ON_DEMAND = {"pandas": "pandas", "matplotlib": "matplotlib.pyplot"}


class Program:
    def __init__(self, launcher: Launcher, upload: Upload, settings: Settings) -> None:
        self.launcher, self.upload, self.settings = launcher, upload, settings
        self._loading = Loading(upload, settings, self._running_worker)
        self.stumbles = self._loading.stumbles
        self.layers: list[str] = []
        self.workers_started = 0
        self._worker: Connection | None = None
        self._served: set[str] = set()
        self._has_seen_secrets = False
        self._serial = 0
        self._unloadable: Stopped | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._worker and self._worker.is_open)

    def open(self, deadline: float) -> None:
        """Choose the file to grade and run its top level."""
        self.outline = self._loading.survey(deadline)
        try:
            self._loading.load(deadline)
        except Stopped as stopped:
            self._unloadable = stopped

    def begin_case(self, function: str, is_secret: bool, budget: Budget) -> None:
        """Choose the worker for one case. All of its requests go to that one."""
        if self._unloadable:
            raise self._unloadable
        if self._must_replace_worker(function, is_secret):
            self.close()
        if not self.is_running:
            self._loading.load(budget.deadline)
        self._served.add(function)
        self._has_seen_secrets = is_secret

    def ask(self, request: protocol.Question, budget: Budget) -> Answer:
        """Raises Stopped if the request ends the worker. The next case then gets a new one."""
        assert self._worker
        self._serial = request.serial = self._serial + 1
        try:
            return self._exchange(self._worker, request, budget)
        except Stopped as stopped:
            stopped.may_be_anothers_doing = stopped.reason != "time" and len(self._served) > 1
            raise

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

    def _exchange(self, worker: Connection, request: protocol.Question, budget: Budget) -> Answer:
        budgets = budget, Budget(self.settings.limits.call_seconds, budget.deadline)
        worker.send(request, *budgets)
        reply = worker.receive(*budgets)
        if not isinstance(reply, Answer) or reply.serial != request.serial:
            worker.stop("garbled")
        if isinstance(reply, protocol.Raised) and (reason := reply.error.exhausts):
            self.close()
            raise Stopped(reason, list(reply.error.frames))
        return reply

    def _running_worker(self) -> Connection:
        return self._worker if self._worker and self._worker.is_open else self._start()

    def _start(self) -> Connection:
        imported = set().union(*(file.imported_names() for file in self.upload.sources.values()))
        process = self.launcher.start([_ON_DEMAND[name] for name in imported & _ON_DEMAND.keys()])
        self._worker = Connection(process, self.settings.limits.memory_mb)
        self.layers = self._worker.layers
        self.workers_started += 1
        self._served.clear()
        return self._worker
