"""Following a student's work as it is saved, without catching a file half written."""

import re
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

from autograder.common.errors import UsageError
from autograder.intake.upload import Upload

Snapshot = Upload | str  # The work, or why it cannot be graded.

POLL_SECONDS = 0.02
# How long work that looks cut short must stay as it is before it is believed.
DOUBT_SECONDS = 0.75
# After this long, a program that keeps the file open is taken to have finished with it.
WRITER_SECONDS = 10

_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.M)


class Saves:
    def __init__(self, place: Path, snapshot: Callable[[], Snapshot]) -> None:
        from watchfiles import watch

        self._snapshot = snapshot
        # The folder is watched, not the file, which an editor may replace by renaming another.
        self._folder = place if place.is_dir() else place.absolute().parent
        self._events = watch(
            self._folder,
            step=5,
            debounce=100,
            rust_timeout=300,  # Catches what events miss: subfolders, network drives, WSL.
            yield_on_timeout=True,
            recursive=False,
            ignore_permission_denied=True,
        )

    def current(self) -> Snapshot | None:
        """The work as it is on disk, or None in the middle of a save that renames or locks it."""
        try:
            return self._snapshot()
        except (UsageError, FileNotFoundError):
            return None
        except PermissionError:
            if sys.platform == "win32":  # There, a file that is being written cannot be read.
                return None
            raise

    def next_after(self, last: Snapshot | None) -> Snapshot:
        """Wait until the work differs from `last` and has been saved to its end."""
        seen, since = None, time.monotonic()
        while True:
            snapshot = self.current()
            if snapshot != seen:
                seen, since = snapshot, time.monotonic()
            if snapshot is None or snapshot == last:
                next(self._events)
            elif time.monotonic() - since >= self._seconds_to_wait(last, snapshot):
                return snapshot
            else:
                time.sleep(POLL_SECONDS)

    def _seconds_to_wait(self, last: Snapshot | None, snapshot: Snapshot) -> float:
        known = [each for each in (last, snapshot) if isinstance(each, Upload)]
        names = {name for upload in known for name in (*upload.sources, *upload.data)}
        if any(_is_open_for_writing(self._folder / name) for name in names):
            return WRITER_SECONDS
        return DOUBT_SECONDS if _looks_cut_short(last, snapshot) else 0


def _looks_cut_short(last: Snapshot | None, snapshot: Snapshot) -> bool:
    """Whether the work could be the beginning of a save. Most saves cannot, and need no wait."""
    if isinstance(snapshot, str):  # Such as an empty file, or half of a notebook.
        return True
    if not isinstance(last, Upload):
        return False
    for name, source in last.sources.items():
        old = source.text
        new = snapshot.sources[name].text if name in snapshot.sources else ""
        if new != old and (
            old.startswith(new)
            or (old.endswith("\n") and not new.endswith("\n"))
            or not set(_DEFINITION.findall(old)[-1:]) <= set(_DEFINITION.findall(new))
        ):
            return True
    return False


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file. Other systems have no quick way to tell."""
    if sys.platform != "linux":
        return False
    try:
        import fcntl

        with path.open("rb") as file:  # Closing it gives the lease up.
            # A writer that comes meanwhile is announced by a signal: pick one that is ignored.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except (OSError, ImportError) as error:
        return isinstance(error, BlockingIOError)
    return False
