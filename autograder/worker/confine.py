"""Confining a worker on Linux, in as many layers as this machine allows.

docs/security.md says what each layer stops.
"""

import ctypes
import os
import resource
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import landlock
from landlock import FSAccess

from autograder.worker import mounts
from autograder.worker.plan import Plan, disk_bytes
from autograder.worker.shared_folders import SharedFolders
from autograder.worker.user_ids import ReservedUser

MAX_OPEN_FILES = 64
MAX_TASKS = 128

_SYSTEM_FILES = """
    /usr/lib /usr/lib64 /usr/local/lib /usr/share /lib /lib64 /nix/store /etc/ld.so.cache
    /etc/localtime /etc/fonts /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup
"""
_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """Prepared once in the nursery, and applied in each worker."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.private = [Path(folder).resolve() for folder in (*plan.private, plan.scratch)]
        self.libraries = _libraries()
        self.has_landlock = _has_landlock()
        self.changes_user = os.geteuid() == 0 and self._others_can_import()
        relies_on_user = self.changes_user and not self.has_landlock
        self.has_mounts = relies_on_user and mounts.are_possible(
            self.libraries, self.private, Path(plan.scratch)
        )
        relies_on_modes = relies_on_user and not self.has_mounts
        self.shared_folders = SharedFolders(plan.must_confine) if relies_on_modes else None
        self._next_user: ReservedUser | None = None
        self._users: dict[int, ReservedUser] = {}  # Of each living worker, by process id.
        self._unswept: list[ReservedUser] = []  # Of ended workers, which may have left files.
        real = {path.resolve() for path in self.libraries} if self.has_landlock else set()
        self.readable = [rule for path in real for rule in self._around_private(path)]
        try:
            from autograder.worker.syscalls import Filter

            self.filter: Filter | None = Filter()
        except (ImportError, RuntimeError, OSError):  # No libseccomp.
            self.filter = None

    def apply(self, scratch: Path) -> list[str]:
        """Returns the names of the layers that are now in force."""
        layers, user = ["limits"], self._next_user
        # The nursery holds these reservations. Student code gets no copy of their sockets.
        for reserved in filter(None, (user, *self._users.values())):
            reserved.release()
        rules = self._landlock_rules(scratch) if self.has_landlock else None
        if self.has_mounts:
            mounts.enter_own_root(self.libraries, self.private, scratch)
        self._limit_resources()
        os.umask(0o077)  # So that no other worker's user can read what this one writes.
        if user and _become(user.id, scratch):
            layers.append("user")
            if self.has_mounts:  # They count only now, since root could undo them.
                layers.append("mounts")
        # The worker dies with the nursery. This comes after the change of user, which clears it.
        _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if rules:
            ctypes.set_errno(0)  # Or the landlock package would report an earlier error.
            rules.apply()
            layers.append("landlock")
        if self.filter:
            with suppress(OSError):  # A kernel without seccomp.
                self.filter.load()
                layers.append("seccomp")
        return layers

    # The nursery calls these three around each worker's life.

    def before_next_worker(self) -> None:
        """Raises OSError if none may start."""
        if self.shared_folders and self._unswept:
            for user in self._unswept:
                self.shared_folders.sweep(user.id, everywhere=True)
            self.shared_folders.require_no_other_change()
        while self._unswept:
            self._unswept.pop().release()
        if self.changes_user and not self._next_user:
            self._next_user = ReservedUser()

    def after_fork(self, pid: int) -> None:
        if self._next_user:
            self._users[pid], self._next_user = self._next_user, None

    def after_worker(self, pid: int) -> None:
        if user := self._users.pop(pid, None):
            self._unswept.append(user)
            if self.shared_folders:
                self.shared_folders.sweep(user.id, everywhere=False)

    def _others_can_import(self) -> bool:
        """Whether a worker could still read the libraries after a change of user."""
        closed = [path for path in sys.path if not os.stat(path).st_mode & stat.S_IROTH]
        if closed and not self.has_landlock:
            raise PermissionError(
                "student code runs as an unprivileged user, who cannot read the libraries. "
                f"Run: chmod -R o+rX {os.path.realpath(closed[0])}"
            )
        return not closed

    def _around_private(self, path: Path) -> Iterator[tuple[Path, FSAccess]]:
        """Landlock can only allow, so a folder above a private one is allowed entry by entry."""
        if not path.is_dir():
            yield path, FSAccess.READ_FILE
        elif not any(secret.is_relative_to(path) for secret in self.private):
            yield path, FSAccess.READ_FILE | FSAccess.READ_DIR
        elif path not in self.private:
            yield path, FSAccess.READ_DIR
            for child in path.iterdir():
                if not child.is_symlink() and child not in self.private:
                    yield from self._around_private(child)

    def _landlock_rules(self, scratch: Path) -> landlock.Ruleset:
        ctypes.set_errno(0)
        rules = landlock.Ruleset()
        for path, access in self.readable:
            with suppress(FileNotFoundError, PermissionError):
                rules.allow(path, rules=access)
        rules.allow("/proc/self", rules=FSAccess.READ_FILE | FSAccess.READ_DIR)
        rules.allow(os.devnull, rules=FSAccess.all_file())
        rules.allow(scratch)
        return rules

    def _limit_resources(self) -> None:
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        _limit(resource.RLIMIT_AS, in_use + self.plan.memory_mb * 2**20)
        _limit(resource.RLIMIT_FSIZE, disk_bytes(self.plan.memory_mb))
        _limit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
        _limit(resource.RLIMIT_CORE, 0)


def _libraries() -> list[Path]:
    """What a worker may read, under each name that it may use: /lib is often a link."""
    named = [*map(Path, _SYSTEM_FILES.split()), Path(sys.base_prefix, "lib")]
    real = [path.resolve() for path in (*named, *map(Path, sys.path))]
    return [path for path in {*named, *real} if path.exists()]


def _limit(kind: int, value: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(kind, (value, value))


def _has_landlock() -> bool:
    try:
        ctypes.set_errno(0)
        return bool(landlock.landlock_abi_version() > 0)
    except (landlock.LandlockError, ValueError):  # ValueError: an odd kernel version.
        return False


def _become(user: int, scratch: Path) -> bool:
    try:
        os.chown(scratch, user, user)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    except OSError:  # A container that maps no other users.
        return False
    _limit(resource.RLIMIT_NPROC, MAX_TASKS)
    return True
