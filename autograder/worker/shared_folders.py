"""Clearing what workers leave in folders that are open to all, where nothing can bar them.

That is the case for root without Landlock or mount namespaces, as on Gradescope. No worker can
read another's file, but a file's name could carry a hidden input to the next worker.
"""

import os
import stat
import time
from collections import deque
from contextlib import suppress
from functools import cached_property

from autograder.common import system

MAX_FOLDERS_SEARCHED = 20_000
_NOT_SEARCHED = {"/proc", "/sys", "/usr"}


class SharedFolders:
    def __init__(self) -> None:
        self._since = time.time() - 1
        self._unswept: list[int] = []

    def after_worker(self, user: int) -> None:
        self._sweep(user, system.SHARED_FOLDERS)
        self._unswept.append(user)

    def before_next_worker(self) -> None:
        """Finding every world-writable folder is slow, so it waits until another worker starts."""
        while self._unswept:
            self._sweep(self._unswept.pop(), self._open_to_all)

    def _sweep(self, user: int, folders: tuple[str, ...]) -> None:
        for path in list(system.left_in_shared_folders(user, folders)):
            with suppress(FileNotFoundError):
                if path.lstat().st_ctime >= self._since:  # An older file is no worker's.
                    system.remove(path)

    @cached_property
    def _open_to_all(self) -> tuple[str, ...]:
        """Searched from the root downwards, one level at a time."""
        found, pending = [], deque(["/"])
        for _ in range(MAX_FOLDERS_SEARCHED):
            if not pending:
                break
            folder = pending.popleft()
            with suppress(OSError):
                mode = os.stat(folder).st_mode
                if folder in _NOT_SEARCHED or not mode & stat.S_IXOTH:
                    continue
                if mode & stat.S_IWOTH:
                    found.append(folder)
                with os.scandir(folder) as entries:
                    pending += [each.path for each in entries if each.is_dir(follow_symlinks=False)]
        return tuple(found)
