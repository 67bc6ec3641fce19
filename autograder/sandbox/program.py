"""One submission, kept callable through however many workers it takes."""

import math
import re
from collections import Counter, deque
from collections.abc import Iterable

from msgspec.structs import astuple

from autograder.common.errors import WorkerLost
from autograder.common.settings import Limits, Settings
from autograder.intake.upload import Upload
from autograder.sandbox.connection import Connection, Stopped, retrying
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.loading import Loading
from autograder.sandbox.watchdog import Budget
from autograder.worker import preload, protocol
from autograder.worker.protocol import Answer

LOADING_SHARE = 0.4  # The most of a run's time that loading the file may take.
# How often, for each function, the file is loaded again at no charge. Even right code needs a new
# worker at times, as after a hidden check.
FREE_RELOADS = 3
SPARE_DISK_BYTES = 2**20  # With less room than this beside its files, no submission is started.
# When a slow call is first searched for an endless loop: as a rule, and in a function that had one.
FIRST_LOOK_SECONDS, EARLY_LOOK_SECONDS = 0.15, 0.01
UNWANTED_CALLS_SECONDS = 0.5  # How long calls that were sent ahead in vain get to finish.


def _preloads(upload: Upload, settings: Settings) -> list[str]:
    """The modules that a worker has imported before the student's limits start to count.

    worker/preload.py puts off two of scikit-learn's imports, which code that needs them then pays
    for. They are imported after all if the code is likely to need them, or if a limit is tight.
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
        self._loops_endlessly: set[str] = set()
        self._one_at_a_time: set[str] = set()  # Functions whose calls are no longer sent ahead.
        self._last_killed = -1  # The number of the last worker that may have been killed.
        self._ends_its_worker: set[str] = set()
        self._reloads: Counter[str] = Counter()
        # About the running worker:
        self._served: set[str] = set()
        self._has_seen_secrets = False
        self._ahead: deque[protocol.Call] = deque()  # Sent, but not yet asked for by their cases.
        # About the running case:
        self._function = ""
        self._requests = self._case = 0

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

    def ask(
        self,
        request: protocol.Question,
        budget: Budget,
        seconds: float = math.inf,
        then: Iterable[protocol.Call] = (),
    ) -> Answer:
        """Raises Stopped or WorkerLost if no answer comes, and the case cannot go on after that.

        `seconds` shortens the call's limit. `then` has the calls that the next cases are expected
        to make, one each. They are sent along now, so that the worker need not wait for them.
        """
        assert self._worker
        call = Budget(min(seconds, self.settings.limits.call_seconds), budget)
        self._requests += 1
        try:
            if self._ahead:
                self._take_from_those_ahead(request)
            else:
                self._send(self._worker, request, call, then)
            return self._answer(self._worker, request, call)
        except Stopped as stopped:
            for stack in stopped.samples:
                stopped.lines.update([at for at in stack if at.file in self.upload.sources][-1:])
            is_shared = len(self._served) > 1 or bool(self._ahead)
            stopped.may_be_anothers_doing = is_shared and stopped.reason != "time"
            if stopped.may_be_anothers_doing or self._ahead or self._requests > 1:
                self.close()
            self._one_at_a_time.add(self._function)
            if stopped.is_endless:
                self._loops_endlessly.add(self._function)
            raise

    def discard_calls_ahead(self) -> None:
        """For when their cases will not run. They cost the student nothing, whatever they do."""
        patience = Budget(UNWANTED_CALLS_SECONDS)
        try:
            while self._ahead and self._worker and self._worker.is_open:
                self._ahead.popleft()
                self._worker.receive(patience)
        except (Stopped, WorkerLost):
            self._one_at_a_time.add(self._function)
            self.close()

    def close(self) -> None:
        """End the worker, and with it whatever the code has done so far."""
        self._ahead.clear()
        if self._worker:
            self._worker.close()

    def _must_replace_worker(self, function: str, is_secret: bool) -> bool:
        if self._has_seen_secrets and not is_secret:  # It could print the hidden inputs.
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

    def _send(
        self,
        worker: Connection,
        request: protocol.Question,
        call: Budget,
        then: Iterable[protocol.Call],
    ) -> None:
        self._serial = request.serial = self._serial + 1
        if self._requests == 1:
            self._case = request.serial
        if not isinstance(request, protocol.Call):
            worker.send(request, call)
            return
        request.case = self._case
        for later in () if self._function in self._one_at_a_time else then:
            self._serial = later.serial = later.case = self._serial + 1
            self._ahead.append(later)
        worker.send(protocol.Calls([request, *self._ahead]) if self._ahead else request, call)

    def _take_from_those_ahead(self, request: protocol.Question) -> None:
        expected = self._ahead[0]
        if isinstance(request, protocol.Call):
            request.serial = request.case = self._case = expected.serial
        if request != expected or self._requests > 1:
            # The check has taken another turn than it did with the reference.
            self.discard_calls_ahead()
            self._one_at_a_time.add(self._function)
            raise WorkerLost("The worker ran ahead of this case, which has to start again.")
        self._ahead.popleft()

    def _answer(self, worker: Connection, request: protocol.Question, call: Budget) -> Answer:
        is_suspect = self._function in self._loops_endlessly
        worker.may_interrupt = self._requests == 1 and not self._ahead
        worker.await_reply(call, EARLY_LOOK_SECONDS if is_suspect else FIRST_LOOK_SECONDS)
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
        self._ahead.clear()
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
