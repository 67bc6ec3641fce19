"""A user id for each worker, which no account has, and no other worker on this machine."""

import errno
import pwd
import random
import socket
from contextlib import suppress

# A container may map only the first 65,536 ids, and some systems keep those above 60,000.
USER_IDS = range(30_000, 60_000)


class ReservedUser:
    """The id is held by a socket that is named after it, and that nothing can connect to.

    Linux gives a name to one socket at a time, and frees it when its process ends in any way.
    """

    def __init__(self, candidates: range = USER_IDS) -> None:
        self._holder = socket.socket(socket.AF_UNIX)
        first = random.SystemRandom().randrange(len(candidates))  # So that few are used again.
        for step in range(len(candidates)):
            self.id = candidates[first - step]
            if not _has_account(self.id) and self._take():
                return
        self.release()
        raise OSError("There is no user id left for it.")

    def release(self) -> None:
        self._holder.close()

    def _take(self) -> bool:
        try:
            self._holder.bind(f"\0autograder-user-{self.id}")
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            return False
        return True


def _has_account(user: int) -> bool:
    with suppress(KeyError):
        return bool(pwd.getpwuid(user))
    return False
