"""All that differs between operating systems, apart from the confinement that only Linux has."""

import faulthandler
import gc
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

# macOS has fork, but its system libraries do not survive one.
CAN_FORK = sys.platform == "linux" and hasattr(os, "fork")
# Elsewhere, a process that is fast asleep may still be listed as running.
STATUS_IS_RELIABLE = sys.platform == "linux"
# What Python and its libraries may need in order to start at all.
INHERITED_VARIABLES = ["LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"] + (
    ["PATH", "SYSTEMROOT", "WINDIR"] if sys.platform == "win32" else []
)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_STACK_SIGNAL = getattr(signal, "SIGUSR1", None) if hasattr(faulthandler, "register") else None


def tune_process() -> None:
    """For a process that grades. Call it before NumPy is imported."""
    gc.set_threshold(50_000)  # Most of a run is importing, which leaves no garbage.
    os.environ.update(ONE_THREAD)  # Idle threads spin, on cores that the workers need.


def report_stack_on_request(descriptor: int) -> None:
    if _STACK_SIGNAL:
        faulthandler.register(_STACK_SIGNAL, descriptor)


def request_stack(pid: int) -> bool:
    if _STACK_SIGNAL:
        with suppress(OSError):
            os.kill(pid, _STACK_SIGNAL)
    return bool(_STACK_SIGNAL)


def end_group(leader: int) -> None:
    """End what is left of a process group whose leader is our child, not yet waited for."""
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def remove(path: Path) -> None:
    """Remove a file or a folder, whatever student code made of it."""
    with suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if os.path.lexists(path) and shutil.which("rm"):  # No folder, too deep, or closed to its owner.
        if not path.is_symlink() and path.is_dir():
            subprocess.run(["chmod", "-R", "u+rwx", path], stderr=subprocess.DEVNULL, check=False)
        subprocess.run(["rm", "-rf", path], stderr=subprocess.DEVNULL, check=False)
