"""Keeping one worker from leaving a message for the next, where file modes are the only barrier.

That is the case for root with neither Landlock nor mount namespaces. A worker that has seen a
hidden input could put it into a file's name or content, for a later worker to print.
"""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from autograder.common import system
from autograder.worker import open_to_all


class SharedFolders:
    def __init__(self, must_confine: bool) -> None:
        self._must_confine = must_confine
        self._image = open_to_all.close_additions()
        self._since = time.time() - 1  # The clock for files is coarser, and may lag.
        self._is_searched = False

    def sweep(self, user: int, everywhere: bool) -> None:
        """Remove what this user made in folders that are open to all.

        Finding them all is slow, so it is put off until it is asked for with `everywhere`.
        """
        self._is_searched |= everywhere
        folders = {*system.SHARED_FOLDERS, *(self._open_folders if self._is_searched else ())}
        for path in list(system.left_in_shared_folders(user, folders)):
            with suppress(FileNotFoundError):
                if path.lstat().st_ctime >= self._since:  # An older file is no worker's.
                    system.remove(path)

    def require_no_other_change(self) -> None:
        """A change to someone else's file cannot be undone, so no further worker may start."""
        if self._must_confine and (changed := self._written() or self._renamed()):
            raise PermissionError(
                f"{changed[0]} was changed while students' code ran, and any user may change it, "
                "so it could pass on a hidden input. Close it, or the folder that holds it, with "
                "`chmod o-rwx`. Or add --trust."
            )

    def _written(self) -> list[str]:
        files = _statuses(set(self._open_paths) - self._open_folders)
        return [path for path, status in files if status.st_ctime >= self._since]

    def _renamed(self) -> list[str]:
        """Anyone may move a file out of an open folder, unless that is sticky, as /tmp is.

        Moving sets the file's ctime and leaves its mtime.
        """
        if not any(
            status.st_mtime >= self._since and not status.st_mode & stat.S_ISVTX
            for _, status in _statuses(self._open_folders)
        ):
            return []
        entries = _statuses(
            str(path) for each in self._open_folders for path in Path(each).glob("*")
        )
        return [
            path for path, status in entries if status.st_mtime < self._since <= status.st_ctime
        ]

    @cached_property
    def _open_folders(self) -> set[str]:
        return set(filter(os.path.isdir, self._open_paths))

    @cached_property
    def _open_paths(self) -> list[str]:
        closed = [self._image] if self._image else []
        return list(open_to_all.find(open_to_all.starting_points(), closed, self._must_confine))


def _statuses(paths: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Of those that still exist."""
    for path in paths:
        with suppress(OSError):
            yield path, os.lstat(path)
