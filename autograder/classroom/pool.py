"""Handing out a class's submissions to grading processes, and replacing any that is lost."""

import multiprocessing
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from autograder.classroom import grading_process
from autograder.classroom.grading_process import Graded, Orders, Task
from autograder.common.errors import GraderFault


class Pool:
    def __init__(self, orders: Orders, approve: Callable[[list[str]], None]) -> None:
        """`approve` sees each process's confinement before it gets any work, and may raise."""
        self.orders, self.approve = orders, approve
        self.processes: dict[Any, BaseProcess] = {}
        self.busy: dict[Any, int] = {}  # By pipe, the position of the task under way.

    def run(
        self, tasks: Iterator[Task], jobs: int
    ) -> Generator[tuple[int, Graded | GraderFault], None, None]:
        """Each task's position and answer, as it finishes.

        A new process is busy with no task, and its first answer is its confinement. A fault then
        ends the run. A fault during a task costs only that task, and the process is replaced.
        """
        waiting = enumerate(tasks)
        try:
            active = self._start(jobs)
            while active:
                for pipe in wait(active):
                    position, answer = self.busy.pop(pipe, None), _receive(pipe)
                    if not isinstance(answer, GraderFault):
                        if position is None:
                            self.approve(answer)
                        if not self._hand_out(pipe, waiting):
                            active.remove(pipe)
                    elif position is None:
                        raise answer
                    else:
                        active.remove(pipe)
                        active += self._start(1)
                    if position is not None:
                        yield position, answer
        finally:
            self._stop()

    def _start(self, count: int) -> list[Any]:
        context = multiprocessing.get_context("spawn")
        pipes = []
        for _ in range(count):
            ours, theirs = context.Pipe()
            with theirs:
                process = context.Process(target=grading_process.main, args=(theirs,))
                process.start()
            self.processes[ours] = process
            pipes.append(ours)
        for pipe in pipes:
            pipe.send(self.orders)
        return pipes

    def _hand_out(self, pipe: Any, waiting: Iterator[tuple[int, Task]]) -> bool:
        position, task = next(waiting, (None, None))
        if position is not None:
            self.busy[pipe] = position
        with suppress(ConnectionError):  # Its loss shows when its answer is awaited.
            pipe.send(task)
        return task is not None

    def _stop(self) -> None:
        for pipe, process in self.processes.items():
            if pipe in self.busy:
                process.terminate()
            pipe.close()
        for process in self.processes.values():
            process.join()


def _receive(pipe: Any) -> Any:
    try:
        return pipe.recv()
    except (EOFError, ConnectionError):
        return GraderFault("The process that was grading stopped. Run the same command again.")
