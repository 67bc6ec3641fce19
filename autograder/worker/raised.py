"""Describing an exception to the grader."""

import builtins
import errno
import traceback
from collections.abc import Container

from autograder.common.text import clip
from autograder.worker.messages import MAX_FRAMES, MAX_LINEAGE, Error, Place


class EndlessLoop(BaseException):
    """Raised in a loop that has been shown never to end."""


def describe(error: BaseException, own_files: Container[str]) -> Error:
    frames = [
        Place(frame.f_code.co_filename, line or 0)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename in own_files
    ]
    try:
        message = _sendable(str(error), 500)
    except Exception:
        message = ""
    classes = type(error).__mro__[:-1]
    builtin = next(cls for cls in classes if vars(builtins).get(cls.__name__) is cls)
    distinct = tuple(reversed(dict.fromkeys(reversed(frames))))[-MAX_FRAMES:]
    described = Error(_sendable(type(error).__name__, 100), message, distinct, builtin.__name__)
    described.lineage = tuple(
        _sendable(f"{cls.__module__}:{cls.__name__}", 200) for cls in classes[-MAX_LINEAGE:]
    )
    if isinstance(error, EndlessLoop):
        described.exhausts = "time"
    elif isinstance(error, MemoryError):
        described.exhausts = "memory"
    elif isinstance(error, OSError) and error.errno in (errno.EFBIG, errno.ENOSPC):
        described.exhausts = "disk"
    elif isinstance(error, RuntimeError) and "start new thread" in message:
        described.exhausts = "threads"
    return described


def _sendable(text: str, limit: int) -> str:
    return clip(text, limit).encode(errors="replace").decode()
