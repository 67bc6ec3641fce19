"""Listing the files of a folder or zip within limits. Nothing is unpacked or followed."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from autograder.common.errors import UploadError
from autograder.common.text import decode

MAX_FILES = 5_000
MAX_BYTES = 100 * 2**20
MAX_ZIP_DEPTH = 3

_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "venv"}
_UTF8_NAME = 0x800
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, RuntimeError)


@dataclass(frozen=True)
class File:
    name: str
    size: int
    read: Callable[[], bytes]


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith(".") or name.endswith(("~", ".bak", ".pyc", "#"))


def on_disk(name: str, path: Path) -> File:
    return File(os.fsencode(name).decode(errors="replace"), path.stat().st_size, path.read_bytes)


def beside(folder: Path) -> Iterator[File]:
    """The files that are directly in a folder."""
    for entry in os.scandir(folder):
        if entry.is_file(follow_symlinks=False) and not is_clutter(entry.name):
            yield on_disk(entry.name, Path(entry))


def in_folder(folder: Path, prefix: str = "") -> Iterator[File]:
    pending = [(folder, prefix)]
    while pending:
        folder, prefix = pending.pop()
        for entry in os.scandir(folder):
            if is_clutter(entry.name):
                continue
            if entry.is_file(follow_symlinks=False):
                yield on_disk(prefix + entry.name, Path(entry))
            elif entry.is_dir(follow_symlinks=False) and not _is_installed_code(Path(entry)):
                pending.append((Path(entry), f"{prefix}{entry.name}/"))


def _is_installed_code(folder: Path) -> bool:
    """A virtual environment, or the kit's own engine."""
    return any((folder / sign).exists() for sign in ("pyvenv.cfg", "answers.key"))


def with_zips_opened(files: Iterable[File]) -> list[File]:
    found: list[File] = []
    total = count = 0

    def add(file: File, depth: int) -> None:
        nonlocal total, count
        total += file.size
        count += 1
        if count > MAX_FILES:
            raise UploadError(_too_many_files())
        if total > MAX_BYTES:
            raise UploadError(
                f"The upload is too large: over {MAX_BYTES >> 20} MB once unzipped. "
                "Hand in only your Python file."
            )
        if file.name.lower().endswith(".zip") and depth < MAX_ZIP_DEPTH:
            for member in _in_zip(file):
                add(member, depth + 1)
        else:
            found.append(file)

    for file in files:
        add(file, 0)
    return sorted(found, key=lambda file: file.name)


def _too_many_files() -> str:
    return f"The upload has too many files: over {MAX_FILES:,}. Hand in only your Python file."


def _in_zip(file: File) -> Iterator[File]:
    content = file.read()
    # zipfile would build an object for each entry before any could be counted.
    if content.count(b"PK\x01\x02") > 10 * MAX_FILES:
        raise UploadError(_too_many_files())
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except _ZIP_ERRORS:
        yield file  # Judged by its content, like any other file.
        return
    for member in archive.infolist():
        parts = path_in_zip(member)
        if parts and is_plain_file(member) and not any(map(is_clutter, parts)):
            yield zipped(str(PurePosixPath(file.name, *parts)), archive, member)


def path_in_zip(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename
    if not (member.flag_bits & _UTF8_NAME or name.isascii()):  # macOS writes UTF-8 unannounced.
        name = decode(member.orig_filename.encode("cp437"), legacy="cp437")
    return [part for part in name.replace("\\", "/").split("/") if part.strip(".")]


def is_plain_file(member: zipfile.ZipInfo) -> bool:
    return not (member.filename.endswith(("/", "\\")) or stat.S_ISLNK(member.external_attr >> 16))


def zipped(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    return File(name, member.file_size, partial(_unzip, archive, member, name))


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    problem = UploadError(
        f"{name} cannot be unzipped: the zip is damaged, has a password or is of an unusual kind. "
        "Hand in your Python file itself."
    )
    # Other methods inflate without bound, whatever size they declare.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise problem
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size)
    except _ZIP_ERRORS as error:
        raise problem from error
