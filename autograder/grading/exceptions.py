"""A solution's exception, raised again in the check as something that the check can expect."""

import sys
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from autograder.values import codec
from autograder.worker import protocol

# A forged reply must not pass for a signal of the grader's own.
_NEVER_FROM = ("autograder", "_pytest", "pytest", "hypothesis", "unittest")


class NoResult(Exception):
    """A call gave no value. The reply says why."""

    reply: protocol.Answer

    def __str__(self) -> str:
        return self.reply.error.message if isinstance(self.reply, protocol.Raised) else ""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


@cache
def own_exception(name: str) -> type[Exception]:
    """Stands for the class of this name in a solution."""
    return type(name, (Exception,), {"is_solutions_own": True})


def no_result(reply: protocol.Answer, may_stop_iteration: bool = False) -> NoResult:
    """It is an instance of each class that the original was one of, as far as those are known.

    Unless it is asked for, StopIteration is not one: it would end a map() in the check as if all
    had gone well.
    """
    if not isinstance(reply, protocol.Raised):
        error = NoResult()
    else:
        kind = _class_like(reply.error.kind, reply.error.lineage, may_stop_iteration)
        error = kind.__new__(kind)
        error.args = (reply.error.message,)
        with suppress(codec.BadValue, TypeError, ValueError, AttributeError):
            error.args, attributes = codec.decode(reply.details, room=protocol.MAX_DETAILS_BYTES)
            for name, value in attributes.items():
                if not name.startswith("_") and not callable(getattr(kind, name, None)):
                    setattr(error, name, value)
        if isinstance(error, SystemExit):
            error.code = error.args[0] if error.args else None
    error.reply = reply
    return error


@lru_cache(256)
def _class_like(name: str, lineage: tuple[str, ...], may_stop_iteration: bool) -> type[NoResult]:
    kind, bases = NoResult, list[type]()
    # Python needs each class listed before its parents.
    for base in sorted(map(_class_named, lineage), key=lambda base: -len(base.__mro__)):
        if issubclass(base, StopIteration) and not may_stop_iteration:
            continue
        with suppress(TypeError, ValueError):  # Not every class can be combined with every other.
            combined: Any = type(name, (NoResult, *bases, base), {})
            combined.__new__(combined)
            kind, bases = combined, [*bases, base]
    return kind


def _class_named(path: str) -> type:
    module, _, name = path.partition(":")
    known = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    if (
        isinstance(known, type)
        and (issubclass(known, Exception) or known is SystemExit)
        and not any(each.__module__.startswith(_NEVER_FROM) for each in known.__mro__)
    ):
        return known
    return own_exception(name if name.isidentifier() else "Exception")
