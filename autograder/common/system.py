"""All that differs between operating systems, apart from the confinement that only Linux has."""

import faulthandler
import gc
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

# macOS has fork, but its system libraries do not survive one.
CAN_FORK = sys.platform == "linux" and hasattr(os, "fork")
HAS_PROC = sys.platform == "linux"
# What Python and its libraries may need in order to start at all.
INHERITED_VARIABLES = ["LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"] + (
    ["PATH", "SYSTEMROOT", "WINDIR"] if sys.platform == "win32" else []
)
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# The signals with which people and systems end a process. Confined code cannot send them.
KILLING_SIGNALS = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")
SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")

# Asks a worker to look for an endless loop. Windows has only the second.
LOOK_SIGNAL = getattr(signal, "SIGUSR2", None) or vars(signal)["SIGBREAK"]
STACK_SIGNAL = getattr(signal, "SIGUSR1", None) if hasattr(faulthandler, "register") else None


def tune_process() -> None:
    """For a process that grades. Call it before NumPy is imported."""
    gc.set_threshold(50_000)  # Most of a run is importing, which leaves no garbage.
    os.environ.update(ONE_THREAD)  # Idle threads spin, on cores that the workers need.


def report_stack_on_request(descriptor: int) -> None:
    if STACK_SIGNAL:
        faulthandler.register(STACK_SIGNAL, descriptor, all_threads=False)


def interrupt_main_thread() -> None:
    """Raise KeyboardInterrupt in this process's main thread, even if it is asleep."""
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        os.kill(os.getpid(), signal.SIGINT)


def crash_named(status: int, report: str) -> str:
    """The crash that an exit status and faulthandler's report show, if they show one."""
    if sys.platform == "win32":
        named = re.findall(r"(?:Windows fatal exception|Fatal Python error): (.{1,60})", report)
        is_exception = status >= 0xC0000000
        return str(named[-1]).strip() if named else f"error {status:#x}" * is_exception
    if status >= 0 or may_have_been_killed(status):
        return ""
    return next((each.name for each in signal.Signals if each == -status), f"signal {-status}")


def may_have_been_killed(status: int) -> bool:
    """On Windows, whoever kills a process chooses its status, though never 0 in practice."""
    if sys.platform == "win32":
        return status != 0
    return any(status == -getattr(signal, name) for name in KILLING_SIGNALS)


def thread_states(pid: int) -> set[str]:
    """Linux's letter for each thread: R runnable, S asleep, D waiting for the disk, T stopped."""
    states = set()
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with (
                suppress(OSError, IndexError),
                open(f"/proc/{pid}/task/{thread}/stat", "rb") as stat,
            ):
                states.add(stat.read().rpartition(b")")[2].split()[0].decode())
    return states


def nameless_bytes(pid: int) -> int:
    """The size of the files that a process has deleted but keeps open, where Linux tells."""
    sizes = {}
    with suppress(OSError):
        for name in os.listdir(f"/proc/{pid}/fd") if HAS_PROC else ():
            with suppress(OSError):
                if not (status := os.stat(f"/proc/{pid}/fd/{name}")).st_nlink:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


def left_in_shared_folders(user: int, folders: Iterable[str] = SHARED_FOLDERS) -> Iterator[Path]:
    """What a user owns directly in the folders that anyone may write to."""
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with suppress(OSError):
                    if entry.stat(follow_symlinks=False).st_uid == user:
                        yield Path(entry.path)


def ends_within(child: int, seconds: float) -> bool:
    """Whether a child ends by itself. It is not waited for, so its id goes to no other process."""
    deadline = time.monotonic() + seconds
    while not _has_ended(child):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.001)
    return True


def _has_ended(child: int) -> bool:
    if hasattr(os, "waitid"):
        return bool(os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT))
    import psutil

    try:
        return psutil.Process(child).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def end_group(leader: int) -> None:
    """End what is left of a process group whose leader is our child, not yet waited for."""
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def remove(path: Path) -> None:
    """Remove a file or a folder, whatever student code made of it."""
    with suppress(OSError):
        path.unlink()
    with suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if os.path.lexists(path) and shutil.which("rm"):  # Too deep, or closed to its owner.
        if not path.is_symlink() and path.is_dir():
            subprocess.run(["chmod", "-R", "u+rwx", path], stderr=subprocess.DEVNULL, check=False)
        subprocess.run(["rm", "-rf", path], stderr=subprocess.DEVNULL, check=False)
