"""One submission, kept callable through however many workers it takes."""

import re
import time
from collections import Counter, defaultdict

from msgspec.structs import astuple

from autograder.common.settings import Limits, Settings
from autograder.intake.upload import Upload
from autograder.sandbox.connection import Connection, Stopped, retrying
from autograder.sandbox.hangs import Hangs
from autograder.sandbox.launch import Launcher
from autograder.sandbox.loading import Loading
from autograder.sandbox.watchdog import Budget
from autograder.worker import preload, protocol
from autograder.worker.protocol import Answer

LOADING_SHARE = 0.4  # The most of a run's time that loading the file may take.
FREE_RELOADS = 3  # For each function. Even right code needs some, as after a hidden check.
SPARE_DISK_BYTES = 2**20  # With less room than this beside its files, no submission is started.


def _preloads(upload: Upload, settings: Settings) -> list[str]:
    """The modules that a worker has imported before the student's limits start to count.

    Those that scikit-learn is left to import late are among them if the code is likely to need
    them, or if a limit is so tight that their small cost could matter.
    """
    modules = [*settings.preload, *upload.preloads()]
    limits = zip(astuple(settings.limits), astuple(Limits()), strict=True)
    is_tight = any(limit < usual for limit, usual in limits)
    uses_stats = any(re.search(preload.USES_STATS, each.text) for each in upload.sources.values())
    if (is_tight or uses_stats) and any(module.startswith("sklearn") for module in modules):
        modules += preload.DEFERRED
    return modules


class Program:
    def __init__(self, launcher: Launcher, upload: Upload, settings: Settings) -> None:
        self.launcher, self.upload, self.settings = launcher, upload, settings
        self.run_budget = Budget(settings.limits.run_seconds)
        self._loading = Loading(upload, settings, self._running_worker)
        self.stumbles, self.left_out = self._loading.stumbles, self._loading.left_out
        self.layers: list[str] = []
        self.workers_started = 0
        self._preloads = _preloads(upload, settings)
        self._worker: Connection | None = None
        self._unloadable: Stopped | None = None
        self._serial = 0
        self._hangs: defaultdict[str, Hangs] = defaultdict(lambda: Hangs(upload.sources))
        self._last_killed = -1  # The number of the last worker that may have been killed.
        self._ends_its_worker: set[str] = set()
        self._reloads: Counter[str] = Counter()
        # About the running worker:
        self._served: set[str] = set()
        self._has_seen_secrets = False
        # About the running case:
        self._function = ""
        self._requests = 0

    @property
    def is_running(self) -> bool:
        return bool(self._worker and self._worker.is_open)

    @property
    def has_cheap_worker(self) -> bool:
        """Whether a visible case could run now without a new interpreter being started."""
        if self.launcher.starts_quickly:
            return True
        worker = self._worker
        is_usable = self.is_running and not self._has_seen_secrets
        return bool(worker and is_usable and not worker.watchdog.left_something_running())

    def forget_hangs(self) -> None:
        """Give every later call its whole limit again, as the code is about to be edited."""
        self._hangs.clear()

    def open(self) -> None:
        """Choose the file to grade and run its top level."""
        allowance = Budget(LOADING_SHARE * self.run_budget.seconds, self.run_budget)
        self.outline = retrying(lambda: self._loading.survey(allowance))
        try:
            retrying(lambda: self._loading.load(allowance))
        except Stopped as stopped:
            self._unloadable = stopped

    def begin_case(self, function: str, is_secret: bool, budget: Budget) -> None:
        """Choose the worker for one case. All of its requests go to that one."""
        if self._unloadable:
            raise self._unloadable
        if self._must_replace_worker(function, is_secret):
            self.close()
        self._function, self._requests = function, 0
        if not self.is_running:
            self._reload(budget)
        self._served.add(function)
        self._has_seen_secrets = is_secret

    def ask(self, request: protocol.Question, budget: Budget) -> Answer:
        """Raises Stopped or WorkerLost if no answer comes, and the case cannot go on after that."""
        assert self._worker
        self._serial = request.serial = self._serial + 1
        self._requests += 1
        hangs, began = self._hangs[self._function], time.monotonic()
        call = Budget(self.settings.limits.call_seconds, budget)
        try:
            answer = self._exchange(self._worker, request, hangs, call)
        except Stopped as stopped:
            stopped.may_be_anothers_doing = stopped.reason != "time" and len(self._served) > 1
            if stopped.may_be_anothers_doing:
                self.close()
            hangs.note_stopped(stopped, call)
            raise
        hangs.note_finished(time.monotonic() - began)
        return answer

    def close(self) -> None:
        """End the worker, and with it whatever the code has done so far."""
        if self._worker:
            self._worker.close()

    def _must_replace_worker(self, function: str, is_secret: bool) -> bool:
        if self._has_seen_secrets and not is_secret:  # Or it could print them.
            return True
        is_next_function = bool(self._served) and function not in self._served
        worker = self._worker
        return bool(is_next_function and worker and worker.watchdog.left_something_running())

    def _reload(self, budget: Budget) -> None:
        """Load the file in a new worker. Past the first few, that counts towards the run's time.

        It is charged afterwards, so that a function that is short of time cannot cut it off and
        leave the file half loaded for the next one.
        """
        allowance = Budget(LOADING_SHARE * self.run_budget.seconds)
        self._reloads[self._function] += 1
        try:
            self._loading.load(allowance)
        finally:
            if self._reloads[self._function] > FREE_RELOADS and budget.within:
                budget.within.charge(allowance.spent)

    def _exchange(
        self, worker: Connection, request: protocol.Question, hangs: Hangs, call: Budget
    ) -> Answer:
        worker.send(request, call)
        worker.may_interrupt = self._requests == 1
        if stopped := hangs.wait(worker, call):
            worker.stop(stopped.reason, stopped.stack)
        worker.may_interrupt = False
        reply = worker.receive(call)
        if not isinstance(reply, Answer) or reply.serial != request.serial:
            worker.stop("garbled")
        return reply

    def _running_worker(self) -> Connection:
        return self._worker if self._worker and self._worker.is_open else self._start()

    def _start(self) -> Connection:
        process = self.launcher.start(self._preloads)
        worker = Connection(process, self.settings.limits.memory_mb, self._is_death_excused)
        self._worker, self.layers = worker, worker.layers
        self.workers_started += 1
        self._served.clear()
        self.launcher.approve(worker.layers)
        files = self.upload.data | self.upload.provided
        worker.require_room(sum(map(len, files.values())) + SPARE_DISK_BYTES)
        worker.watchdog.make_room_for(files)
        return worker

    def _is_death_excused(self) -> bool:
        """Whether to blame an outsider for a killed worker. Two in a row are the code's doing."""
        if self._last_killed == self.workers_started - 1:
            self._ends_its_worker.add(self._function)
        self._last_killed = self.workers_started
        return self._function not in self._ends_its_worker
