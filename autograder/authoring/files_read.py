"""Noticing which files a suite reads while it is recorded, wherever they are."""

import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autograder.authoring.assignment import ENGINE

# System files that change by themselves, and code that the cache's digest covers already.
_NOT_INPUTS = (
    "/dev",
    "/proc",
    "/sys",
    sys.prefix,
    sys.base_prefix,
    site.USER_SITE or ENGINE,
    ENGINE,
)


@contextmanager
def files_read(*ignored: Path) -> Iterator[list[Path]]:
    """The list is filled in at the end, with the files that were read and not also written."""
    read: set[str] = set()
    written: set[str] = set()
    is_listening = True

    def listen(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and is_listening and not isinstance(details[0], int):
            files = written if details[2] & (os.O_WRONLY | os.O_RDWR) else read
            files.add(os.path.abspath(os.fsdecode(details[0])))

    found: list[Path] = []
    sys.addaudithook(listen)  # A hook cannot be removed again.
    try:
        yield found
    finally:
        is_listening = False
    # A module that is loaded from its compiled copy is never opened itself.
    modules = (vars(module).get("__file__") for module in list(sys.modules.values()) if module)
    folders = tuple(os.path.join(folder, "") for folder in (*_NOT_INPUTS, *ignored))
    names = (read | {name for name in modules if isinstance(name, str)}) - written
    found += sorted(
        Path(name) for name in names if not name.startswith(folders) and not name.endswith(".pyc")
    )
