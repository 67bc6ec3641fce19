"""A class's download, zipped or not, as the items at its top level. Nothing is unpacked."""

import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from autograder.classroom.roster import Item
from autograder.common.errors import UsageError
from autograder.common.grouping import grouped
from autograder.intake import walk
from autograder.intake.walk import readable

Matches = dict[str, re.Match[str]]  # Each item's name, as split by an LMS's pattern.
CODE_SUFFIXES = (".py", ".pyw", ".ipynb", ".zip", ".py.txt")


class Export:
    """`inside` is the path of any folders that only wrap the items.

    An item is named as it is stored. Pass that through `readable` before showing or matching it.
    """

    def __init__(self, path: Path, inside: tuple[str, ...]) -> None:
        self.path, self.inside = path, inside

    def items(self) -> list[str]:
        raise NotImplementedError

    def is_folder(self, item: str) -> bool:
        raise NotImplementedError

    def files(self, item: str, name: str) -> Iterator[walk.File]:
        """A folder's files, or a file under the name that its student gave it."""
        raise NotImplementedError

    def stream(self, item: str) -> IO[bytes]:
        raise NotImplementedError

    def holds_code(self, items: list[Item]) -> bool:
        files = (file for item, name in items for file in self.files(item, name))
        try:
            return any(file.name.lower().endswith(CODE_SUFFIXES) for file in files)
        except OSError:  # Grading will meet the same error, and report it for this student.
            return True


def open_export(path: Path, inside: tuple[str, ...] = ()) -> Export:
    if path.is_dir():
        return _Folder(path, inside)
    if not path.is_file():
        raise UsageError(f"There is no file or folder at {path}.")
    try:
        return _Zip(path, inside)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise UsageError(f"{path} is not a folder or a whole zip. Download it again.") from error


def matching(pattern: str, items: list[str]) -> Matches:
    return {item: found for item in items if (found := re.fullmatch(pattern, readable(item)))}


def grouped_by(part: str, matches: Matches) -> dict[str, Matches]:
    """The matches, divided up by one named part of their pattern."""
    groups = grouped(matches.items(), lambda pair: pair[1][part])
    return {value: dict(pairs) for value, pairs in groups.items()}


def named_items(matches: Matches) -> list[Item]:
    return [(item, found["file"] or readable(item)) for item, found in matches.items()]


def _is_an_item(name: str) -> bool:
    return not name.startswith(".") and name not in ("__MACOSX", "__pycache__", "Thumbs.db")


class _Folder(Export):
    def items(self) -> list[str]:
        return sorted(filter(_is_an_item, os.listdir(self._at(""))))

    def is_folder(self, item: str) -> bool:
        return self._at(item).is_dir() and not self._at(item).is_symlink()

    def files(self, item: str, name: str) -> Iterator[walk.File]:
        if self.is_folder(item):
            yield from walk.in_folder(self._at(item))
        elif self._at(item).is_file() and not self._at(item).is_symlink():
            yield walk.on_disk(name, self._at(item))

    def stream(self, item: str) -> IO[bytes]:
        return self._at(item).open("rb")

    def _at(self, item: str) -> Path:
        return self.path.joinpath(*self.inside, item)


class _Zip(Export):
    def __init__(self, path: Path, inside: tuple[str, ...]) -> None:
        super().__init__(path, inside)
        self.archive = zipfile.ZipFile(path)
        self.members: dict[str, list[tuple[list[str], zipfile.ZipInfo]]] = {}
        for member in self.archive.infolist():
            parts = walk.path_in_zip(member)
            if tuple(parts[: len(inside)]) == inside and len(parts) > len(inside):
                item, *rest = parts[len(inside) :]
                self.members.setdefault(item, []).append((rest, member))

    def items(self) -> list[str]:
        return sorted(filter(_is_an_item, self.members))

    def is_folder(self, item: str) -> bool:
        return any(rest or member.is_dir() for rest, member in self.members[item])

    def files(self, item: str, name: str) -> Iterator[walk.File]:
        for rest, member in self.members[item]:
            if walk.is_plain_file(member) and not any(map(walk.is_clutter, rest)):
                yield walk.zipped("/".join(rest) or name, self.archive, member)

    def stream(self, item: str) -> IO[bytes]:
        return self.archive.open(self.members[item][0][1])
