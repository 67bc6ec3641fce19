"""Writing files so that a reader never sees half of one."""

import os
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    if path.exists() and not path.is_file():  # /dev/stdout, a pipe
        path.write_bytes(content)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def cache_folder() -> Path:
    """The user's cache for this program, closed to other users and so to workers."""
    from platformdirs import user_cache_path

    folder = user_cache_path("digit-dimensions-autograder", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
