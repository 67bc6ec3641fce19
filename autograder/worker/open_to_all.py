"""Finding the files and folders that any user may write to, and closing those of an image.

As root with neither Landlock nor mount namespaces, only a file's mode keeps a worker from writing
to it. Gradescope's image exists only for grading, so setup.sh runs this module there to take that
permission away. Nothing here changes a mode unless setup.sh has done so.
"""

import os
import re
import stat
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from autograder.common import system

# It names the folder that setup.sh closed: "/" on Gradescope, or the folder of a rehearsal.
_RECORD = Path(__file__).with_name("closed_by_setup.txt")
_KERNEL_FOLDERS = ("/proc", "/sys")


def find(starts: Iterable[str], skipped: Collection[str], with_files: bool = True) -> Iterator[str]:
    """What any user may reach from these folders, and write to. Links and devices are left out."""
    pending, seen = list(starts), {*skipped, *_KERNEL_FOLDERS}
    while pending:
        if (path := pending.pop()) in seen:
            continue
        seen.add(path)
        with suppress(OSError):
            mode = os.lstat(path).st_mode
            is_enterable = stat.S_ISDIR(mode) and mode & stat.S_IXOTH
            if mode & stat.S_IWOTH and (is_enterable or stat.S_ISREG(mode) or stat.S_ISFIFO(mode)):
                yield path
            if is_enterable:
                pending += [os.path.join(path, name) for name in _worth_a_look(path, with_files)]


def _worth_a_look(folder: str, with_files: bool) -> Iterator[str]:
    """Its subfolders, and its writable files. Going by descriptor takes a third less time."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        for entry in list(os.scandir(descriptor)):
            with suppress(OSError):
                if entry.is_dir(follow_symlinks=False) or (
                    with_files and entry.stat(follow_symlinks=False).st_mode & stat.S_IWOTH
                ):
                    yield entry.name
    finally:
        os.close(descriptor)


def starting_points() -> set[str]:
    """The root of each file system, and the open folders around libraries in a closed one.

    A worker can get into the latter through the descriptors that boot.py opens.
    """
    found = {"/", *filter(_is_reachable, _mount_points())}
    for folder in (Path(entry).resolve() for entry in sys.path):
        while folder != folder.parent and _is_enterable(folder.parent):
            folder = folder.parent
        found.add(str(folder))
    return found


def close_image(image: Path) -> None:
    """For setup.sh. It takes a few seconds, since it looks at every file."""
    _close([image, *map(Path, starting_points())], image)
    _RECORD.write_bytes(os.fsencode(image))


def close_additions() -> str | None:
    """Close what was added to the image for this run. Returns the image, if there is one.

    run_autograder closes the submission and the results.
    """
    if not _RECORD.exists():
        return None
    image = Path(os.fsdecode(_RECORD.read_bytes()))
    _close([image / "tmp", image / "var/tmp", image / "run"], image)
    return str(image)


def _close(starts: list[Path], image: Path) -> None:
    """/tmp and its like stay open. So does whatever is mounted: it may belong to the host."""
    mounted = [each for each in _mount_points() if not image.is_relative_to(each)]
    inside = [
        str(path)
        for path in starts
        if path.is_relative_to(image) and not any(map(path.is_relative_to, mounted))
    ]
    for path in find(inside, mounted):
        if path not in system.SHARED_FOLDERS:
            with suppress(OSError):  # It is gone, or on a read-only file system.
                os.chmod(path, stat.S_IMODE(os.lstat(path).st_mode) & ~stat.S_IWOTH)


def _mount_points() -> list[str]:
    """Linux writes a space in a name as \\040."""
    names = (line.split()[1] for line in Path("/proc/self/mounts").read_bytes().splitlines())
    return [
        os.fsdecode(re.sub(rb"\\(\d{3})", lambda octal: bytes([int(octal[1], 8)]), name))
        for name in names
    ]


def _is_reachable(path: str) -> bool:
    is_the_kernels = any(map(Path(path).is_relative_to, _KERNEL_FOLDERS))
    return not is_the_kernels and all(map(_is_enterable, Path(path).parents))


def _is_enterable(folder: Path) -> bool:
    return os.path.isdir(folder) and bool(folder.stat().st_mode & stat.S_IXOTH)


if __name__ == "__main__":
    close_image(Path(sys.argv[1]).resolve())
