"""Refusing to run a stranger's code where it cannot be confined."""

import stat
import sys
from collections.abc import Sequence
from pathlib import Path

from autograder.common.errors import UsageError
from autograder.common.text import listing

_OTHERWISE = "Or add --trust to run it unconfined."


def require_confinement(layers: Sequence[str], private: Sequence[Path] = ()) -> None:
    """Raise UsageError unless these layers keep code from the network and from `private`."""
    hides_files = "landlock" in layers or "mounts" in layers
    if "seccomp" not in layers or not (hides_files or "user" in layers):
        raise UsageError(
            "Nothing was graded: students' code cannot be confined on this computer, so it could "
            "read your files or use the network. Run this on Linux (5.13 or newer, with "
            f"libseccomp), in WSL 2, or as root in a container. {_OTHERWISE}"
        )
    if hides_files:
        return
    if exposed := sorted({str(path) for path in map(Path.resolve, private) if _is_open(path)}):
        raise UsageError(
            "Nothing was graded: this computer has neither Landlock nor mount namespaces, so "
            "students' code could read whatever is open to other users. That includes "
            f"{listing(exposed)}. Close each with `chmod o-rwx`, or move it into a closed folder. "
            f"{_OTHERWISE}"
        )


def _is_open(path: Path) -> bool:
    """Whether another user can read it, or could once it is made.

    A worker can start from any folder of libraries, as well as from the root: see worker/boot.py.
    """
    if not _allows_others(path, stat.S_IROTH | stat.S_IXOTH):
        return False
    for start in (Path(entry).resolve() for entry in ("/", *sys.path[1:])):
        upwards, downwards = {start, *start.parents}, {path.parent, *path.parents}
        turn = max(upwards & downwards, key=lambda folder: len(folder.parts))
        if all(_allows_others(folder, stat.S_IXOTH) for folder in {turn} | upwards ^ downwards):
            return True
    return False


def _allows_others(path: Path, permission: int) -> bool:
    return not path.exists() or bool(path.stat().st_mode & permission)
