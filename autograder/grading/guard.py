"""Keeping a check from running what a student returned.

A check runs unconfined. If it unpickled or evaluated a result, or started a program, the student
would choose what runs there. So those are refused while a check's own code is running.
"""

import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any

from autograder.common.errors import GraderFault

_UNPICKLING = "unpickle, which can run a student's code unconfined. Write unpickled(value)"
_EVALUATING = (
    "evaluate code, which could be a student's. Write ast.literal_eval(text) for a literal, "
    "or applied(eval, text)"
)
_STARTING = (
    "start a process, which would run unconfined. To run the student's program, give it "
    "`script = true` in assignment.toml, and write observed(student.NAME, stdin=...)"
)
_REFUSED = {
    **dict.fromkeys(("pickle.find_class", "marshal.loads", "marshal.load"), _UNPICKLING),
    "exec": _EVALUATING,
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"), _STARTING),
    **dict.fromkeys(("os.fork", "os.forkpty", "os.spawn", "os.startfile"), _STARTING),
}
# These write methods from names that they have checked.
_CODE_WRITERS = ("collections", "dataclasses", "typing", "annotationlib", "unittest.mock")

_REFUSALS: ContextVar[list[GraderFault] | None] = ContextVar("refusals", default=None)


@contextmanager
def guarded() -> Iterator[None]:
    """A refusal is raised again on leaving, so a check cannot catch it and go on."""
    _install()
    refusals: list[GraderFault] = []
    token = _REFUSALS.set(refusals)
    try:
        yield
    finally:
        _REFUSALS.reset(token)
        if refusals:
            raise refusals[0]


class unguarded:
    """For the engine's own work on a check's behalf. A class, as that is quicker to enter."""

    def __enter__(self) -> None:
        self.token = _REFUSALS.set(None)

    def __exit__(self, *error: object) -> None:
        _REFUSALS.reset(self.token)


def guarding_unpickling(load: Callable[..., Any]) -> Callable[..., Any]:
    """Refuse every unpickling. The audit hook alone sees only pickles that name a class.

    The reference's may name none, and the check would then be refused only when a student's did.
    """

    @wraps(load)
    def guarded_load(*args: Any, **kwargs: Any) -> Any:
        _audit("pickle.find_class", ())
        return load(*args, **kwargs)

    guarded_load.__module__ = pickle.__name__
    return guarded_load


@cache
def _install() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _REFUSED or (refusals := _REFUSALS.get()) is None:
        return
    frame: Any = sys._getframe(1)
    if event == "exec" and frame.f_globals.get("__name__") in _CODE_WRITERS:
        return
    while frame:
        if frame.f_code.co_name == "_find_and_load":  # An installed library is being imported.
            return
        frame = frame.f_back
    refusals.append(GraderFault(f"a check may not {_REFUSED[event]}."))
    raise refusals[-1]
