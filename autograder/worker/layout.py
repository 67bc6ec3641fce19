"""Putting the data files where a student's code looks for them."""

import ast
import errno
import os
import posixpath
import re
import shutil
from functools import cached_property
from pathlib import Path, PurePosixPath

from autograder.common.statements import DEFINITIONS
from autograder.intake.upload import Source, Upload

_MAKERS = ("mkdir", "makedirs")
_COLAB_FOLDER = re.compile(r"/content(/|$)")
_PERSONAL_FOLDER = re.compile(r"/Users/|/home/|/kaggle/|~/|[A-Za-z]:[\\/]")


def lay_out(upload: Upload, main: str) -> None:
    """Write out the upload's files, and make the main file's folder the current one."""
    text = upload.sources[main].text
    own = upload.data | {  # Code is imported from memory, but may also be opened by its name.
        file: source.text.encode()
        for file, source in upload.sources.items()
        if file == main or (file.endswith(".py") and posixpath.basename(file) in text)
    }
    top = posixpath.commonpath([posixpath.dirname(name) for name in own])
    folder = PurePosixPath(main).parent
    root, home = Path.cwd(), Path.cwd() / folder.relative_to(top)
    # A file outside that folder may be opened as ../data/a.csv or as data/a.csv, so it is written
    # in both places. The folder's own files are written last, and so win.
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
    while upload.provided:  # Each is dropped once written, as it counts against the memory limit.
        name, content = upload.provided.popitem()
        _make_room(Path(name))
        _write(Path(name), content)


class OwnPaths:
    """Points the paths of a student's own computer, or of Colab, at the files that are here.

    A string such as "/home/" may also be mere data. So unless it is under Colab's /content, a path
    is changed only if the code names one of the data files, and the path of a folder that is not
    here only at the top level.
    """

    def __init__(self, home: str, source: Source) -> None:
        self.home, self.source = Path(home), source

    def replace_in(self, statement: ast.stmt) -> None:
        """Call it just before the statement runs, since earlier ones may have made folders."""
        for node in ast.walk(statement) if self._may_have_any else ():
            if isinstance(node, ast.Constant) and isinstance(text := node.value, str):
                is_path = len(text) < 250 and text.isprintable()
                if is_path and (path := self._here(text, statement)):
                    node.value = path + (os.sep if text.endswith(("/", "\\")) else "")

    @cached_property
    def _by_name(self) -> dict[str, Path]:
        """The data files and folders. Of two with one name, the one that is less deep."""
        paths = sorted(self.home.rglob("*"), key=lambda path: len(path.parts), reverse=True)
        return {path.name: path for path in paths if path.suffix not in (".py", ".ipynb")}

    @cached_property
    def _names_data(self) -> bool:
        return any(name in self.source.text for name in self._by_name)

    @cached_property
    def _may_have_any(self) -> bool:
        return self._names_data or (self.source.is_notebook and "/content" in self.source.text)

    def _here(self, text: str, statement: ast.stmt) -> str:
        """The path to use in place of this string. Empty if the string should stay."""
        if text.startswith(str(self.home)):  # Replaced already: a script is run many times.
            return ""
        *folders, name = re.split(r"[\\/]", text.rstrip("\\/"))
        found, is_colab = self._by_name.get(name), _COLAB_FOLDER.match(text)
        if not (is_colab or (self._names_data and _PERSONAL_FOLDER.match(text))):
            is_windows_path = "\\" in text and found and found.suffix
            return "/".join([*folders, name]) if is_windows_path else ""
        # The longest ending of the path that exists, since a name may be in two folders.
        endings = (self.home.joinpath(*folders[cut:], name) for cut in range(1, len(folders) + 1))
        if existing := next(filter(os.path.exists, endings), found):
            return str(existing)
        makes_folder = any(getattr(node, "attr", "") in _MAKERS for node in ast.walk(statement))
        if is_colab and ("." in name or makes_folder):  # The code is about to create it.
            return str(self.home.joinpath(*([] if "drive" in folders else folders[2:]), name))
        if "." not in name and (is_colab or not isinstance(statement, DEFINITIONS)):
            return str(self.home)  # Most likely the folder that held the student's files.
        return ""


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _make_room(path: Path) -> None:
    """The student may have a file where the template has a folder, or the reverse."""
    for folder in filter(Path.is_file, path.parents):
        folder.unlink()
    if path.is_dir():
        shutil.rmtree(path)
