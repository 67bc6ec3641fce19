"""Listing the files of a folder or zip within limits. Nothing is unpacked or followed."""

import io
import os
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder.common.errors import UploadError
from autograder.common.text import decode

MAX_FILES = 200_000  # Only their names are read.
MAX_INNER_ZIP_BYTES = 100 * 2**20  # A zip inside a zip has to be held in memory.
MAX_ZIP_DEPTH = 3

_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages"}
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")
_ENVIRONMENT_FOLDER = re.compile(
    r"(bin|conda-meta|dlls|etc|include|lib|lib64|library|pkgs|scripts|share|tools)/", re.I
)
_ENGINE_SIGN = "answers.key"  # A folder that has one is the kit's copy of the autograder.
_UTF8_NAME = 0x800
_UNICODE_PATH_FIELD = 0x7075
_ZIP_ENTRY = b"PK\x01\x02"  # Starts each entry in a zip's list of its members.
_TOO_MANY_FILES = (
    f"The upload has too many files: over {MAX_FILES:,}. Hand in only your Python file."
)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, RuntimeError)


@dataclass(frozen=True)
class File:
    name: str
    size: int
    read: Callable[[], bytes]
    path: Path | None = None  # If it is on disk.
    is_opened_zip: bool = False  # Its members are listed too, under its name as their folder.


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith(".") or name.endswith(("~", ".bak", ".pyc", "#"))


def readable(name: str) -> str:
    """A file's name as valid text. macOS stores é as e and an accent, where code has one letter."""
    stored = name.encode(errors="surrogateescape" if os.name == "posix" else "replace")
    return unicodedata.normalize("NFC", stored.decode(errors="replace"))


def on_disk(name: str, path: Path) -> File:
    return File(readable(name), path.stat().st_size, path.read_bytes, path)


def beside(folder: Path, prefix: str = "") -> Iterator[File]:
    """The files that are directly in a folder."""
    for entry in os.scandir(folder):
        if entry.is_file(follow_symlinks=False) and not is_clutter(entry.name):
            yield on_disk(prefix + entry.name, Path(entry))


def folders_in(folder: Path) -> Iterator[Path]:
    for entry in os.scandir(folder):
        is_folder = entry.is_dir(follow_symlinks=False) and not is_clutter(entry.name)
        if is_folder and not os.path.exists(Path(entry, _ENGINE_SIGN)):
            yield Path(entry)


def in_folder(folder: Path, prefix: str = "") -> Iterator[File]:
    """The files at any depth, apart from what a virtual or conda environment installed."""
    pending = [(folder, prefix)]
    for inner, path in pending:
        yield from beside(inner, path)
        is_environment = any((inner / sign).exists() for sign in _ENVIRONMENT_SIGNS)
        pending += [
            (each, f"{path}{each.name}/")
            for each in folders_in(inner)
            # Beginners do keep their own work in an environment's folder.
            if not (is_environment and _ENVIRONMENT_FOLDER.match(f"{each.name}/"))
        ]


def with_zips_opened(files: Iterable[File]) -> list[File]:
    """The files and the members of their zips, sorted by name."""
    found: list[File] = []
    room, count = MAX_INNER_ZIP_BYTES, 0

    def add(file: File, depth: int) -> None:
        nonlocal room, count
        count += 1
        if count > MAX_FILES:
            raise UploadError(_TOO_MANY_FILES)
        cost = 0 if file.path else file.size  # The memory that it takes to open it as a zip.
        if file.name.lower().endswith(".zip") and depth < MAX_ZIP_DEPTH and cost <= room:
            room -= cost
            members = _in_zip(file)
            if members is not None:
                for member in members:
                    add(member, depth + 1)
                file = replace(file, is_opened_zip=True)
        found.append(file)

    for file in files:
        add(file, 0)
    return sorted(_without_installed_code(found), key=lambda file: file.name)


def _without_installed_code(files: list[File]) -> Iterator[File]:
    """Leave out from zips what in_folder leaves out: environments, and the kit's own engine."""
    sign = re.compile(rf"(.*/)({'|'.join(map(re.escape, _ENVIRONMENT_SIGNS))})(/|$)")
    environments = {found[1] for file in files if (found := sign.match(file.name))}
    engines = {
        f.name.removesuffix(_ENGINE_SIGN) for f in files if f.name.endswith(f"/{_ENGINE_SIGN}")
    }
    for file in files:
        above = [file.name[: slash.end()] for slash in re.finditer("/", file.name[:1000])]
        is_environments = any(
            folder in environments and _ENVIRONMENT_FOLDER.match(file.name, len(folder))
            for folder in above
        )
        if not is_environments and engines.isdisjoint(above):
            yield file


def _in_zip(file: File) -> list[File] | None:
    """None if it is no zip. It is then judged by its content, like any other file."""
    with file.path.open("rb") if file.path else io.BytesIO(content := file.read()) as stream:
        # Counted in the raw bytes, since zipfile would first build an object for each entry.
        chunks = iter(partial(stream.read, 2**20), b"")
        if sum(chunk.count(_ZIP_ENTRY) for chunk in chunks) > MAX_FILES:
            raise UploadError(_TOO_MANY_FILES)
    try:
        archive = zipfile.ZipFile(file.path or io.BytesIO(content))
    except _ZIP_ERRORS:
        return None
    return [
        zipped("/".join([file.name, *parts]), archive, member)
        for member in archive.infolist()
        if (parts := path_in_zip(member))
        and is_plain_file(member)
        and not any(map(is_clutter, parts))
    ]


def path_in_zip(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename
    if unicode_name := _unicode_path(member.extra):
        name = unicode_name
    elif not (member.flag_bits & _UTF8_NAME or name.isascii()):  # macOS writes UTF-8 with no flag.
        name = decode(member.orig_filename.encode("cp437"), legacy="cp437")
    return [part for part in name.replace("\\", "/").split("/") if part.strip(".")]


def _unicode_path(extra: bytes) -> str:
    """The name that some zip tools add beside one in a legacy encoding."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH_FIELD:  # The name follows a version and a checksum.
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    return ""


def is_plain_file(member: zipfile.ZipInfo) -> bool:
    return not (member.filename.endswith(("/", "\\")) or stat.S_ISLNK(member.external_attr >> 16))


def zipped(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    return File(readable(name), member.file_size, partial(_unzip, archive, member, name))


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
