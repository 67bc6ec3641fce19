"""Giving a worker a file system of its own, where root has mount namespaces but no Landlock.

It holds the libraries, read-only, and the worker's scratch folder. The mounts exist only in that
worker's namespace, so they go when it does, and nothing on the real file system is changed.
"""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

_LIBC = ctypes.CDLL(None, use_errno=True)
_CLONE_NEWNS = 0x20000
_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 1, 1 << 5, 1 << 12, 1 << 14, 1 << 18


def are_possible(readable: list[Path], private: list[Path], folder: Path) -> bool:
    """Tried in a child process, since a container may allow some of the steps and not others."""
    if not (pid := os.fork()):
        try:
            enter_own_root(readable, private, folder)
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def enter_own_root(readable: list[Path], private: list[Path], scratch: Path) -> None:
    _check(_LIBC.unshare(_CLONE_NEWNS))
    _mount("", Path("/"), "", _RECURSIVE | _PRIVATE)  # Or new mounts would show outside too.
    own_folder = os.open(scratch, os.O_PATH)
    root = scratch  # Any folder would do as the place to mount on.
    _mount("tmpfs", root, "tmpfs", 0, "mode=755")

    def inside(path: Path) -> Path:
        return root / path.relative_to("/")

    mask = os.umask(0o022)
    # Outer folders come first, so that a private folder among the libraries ends up covered.
    for path in sorted({*readable, *private}):
        if path in readable:
            _bind(path, inside(path))
            with suppress(OSError):  # The worker's user owns nothing in it anyway.
                _mount("", inside(path), "", _REMOUNT | _BIND | _READ_ONLY)
        elif inside(path).is_dir():
            _mount("tmpfs", inside(path), "tmpfs", 0, "mode=711")
        elif inside(path).exists():
            _bind(Path(os.devnull), inside(path))
    for path in (Path("/proc"), Path(os.devnull)):
        _bind(path, inside(path))
    inside(scratch).mkdir(parents=True, exist_ok=True)
    _mount(f"/proc/self/fd/{own_folder}", inside(scratch), "", _BIND)
    os.close(own_folder)
    os.umask(mask)
    # The descriptors that boot.py put on the import path would lead out of the new root.
    for entry in sys.path:
        if entry.startswith("/proc/self/fd/"):
            within = os.open(inside(Path(entry).resolve()), os.O_PATH)
            os.dup2(within, int(Path(entry).name))
            os.close(within)
    os.chroot(root)
    os.chdir(scratch)


def _bind(source: Path, target: Path) -> None:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            target.mkdir()
        else:
            target.touch()
    _mount(str(source), target, "", _BIND | _RECURSIVE)


def _mount(source: str, target: Path, kind: str, flags: int, options: str = "") -> None:
    names = os.fsencode(source), os.fsencode(target), kind.encode()
    _check(_LIBC.mount(*names, ctypes.c_ulong(flags), options.encode()))


def _check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
