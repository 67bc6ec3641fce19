"""Putting the data files where a student's code looks for them."""

import errno
import os
import posixpath
import shutil
from pathlib import Path, PurePosixPath

from autograder.intake.upload import Upload


def lay_out(upload: Upload, main: str) -> None:
    """Leaves the worker in the folder that stands for the main file's."""
    own = upload.data | {main: upload.sources[main].text.encode()}
    top = posixpath.commonpath([posixpath.dirname(name) for name in own])
    folder = PurePosixPath(main).parent
    root, home = Path.cwd(), Path.cwd() / folder.relative_to(top)
    # What lies outside that folder may be opened as ../data/a.csv or, from the top, as data/a.csv.
    for name in sorted(own, key=lambda name: PurePosixPath(name).is_relative_to(folder)):
        is_outside = not PurePosixPath(name).is_relative_to(folder)
        for base in (root, home) if is_outside else (root,):
            try:
                _write(base / PurePosixPath(name).relative_to(top), own[name])
            except OSError as error:  # A name that this system cannot store is passed over.
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise
    home.mkdir(parents=True, exist_ok=True)
    os.chdir(home)
    while upload.provided:  # Held in memory, they would count against the student's limit.
        name, content = upload.provided.popitem()
        _make_room(Path(name))
        _write(Path(name), content)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _make_room(path: Path) -> None:
    """The student may have a file where the template has a folder, or the reverse."""
    for folder in filter(Path.is_file, path.parents):
        folder.unlink()
    if path.is_dir():
        shutil.rmtree(path)
