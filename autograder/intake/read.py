"""Sorting an upload's files into candidates, their helper modules and data."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath

from autograder.common.errors import UploadError, UsageError
from autograder.common.settings import Settings
from autograder.common.text import clip, decode, listing
from autograder.intake import walk
from autograder.intake.notebook import looks_like_notebook, notebook_source
from autograder.intake.upload import Source, Upload
from autograder.intake.walk import File

MAX_SOURCE_BYTES = 2**20
MAX_NOTEBOOK_BYTES = 30 * 2**20
MAX_CODE_BYTES = 8 * 2**20
MAX_DATA_BYTES = 16 * 2**20

_CODE_SUFFIXES = {".py", ".pyw", ".ipynb"}
_NEVER_CODE = {".md", ".html", ".csv", ".tsv", ".key", ".log", ".xml", ".yml"}
_SIGNATURES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a Word or other office file, or a damaged zip",
    b"\xd0\xcf\x11\xe0": "a Word or other office file",
    b"{\\rtf": "a rich text (RTF) file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "an archive that is not a zip",
    b"Rar!": "an archive that is not a zip",
    b"7z\xbc\xaf": "an archive that is not a zip",
}


def read_path(path: Path, settings: Settings, private: Sequence[Path] = ()) -> Upload:
    """A file, folder or zip. A lone file brings the neighbours that it imports or names."""
    if path.is_dir():
        return read_files(walk.in_folder(path), settings)
    if not path.is_file():
        raise UsageError(f"There is no file or folder at {path}.")
    upload = read_files([walk.on_disk(path.name, path)], settings)
    if path.name in upload.sources:
        add_neighbours(upload, path.parent, private)
    return upload


def add_neighbours(upload: Upload, folder: Path, private: Sequence[Path] = ()) -> None:
    files = list(walk.beside(folder))
    imported = set().union(*(source.imported_names() for source in upload.sources.values()))
    for package in (folder / name[:100] for name in sorted(imported - {"autograder"})):
        if package.is_dir() and not package.is_symlink() and package.resolve() not in private:
            files += islice(walk.in_folder(package, f"{package.name}/"), walk.MAX_FILES)
    _add_companions(upload, files)


def read_files(found: Iterable[File], settings: Settings) -> Upload:
    files = walk.with_zips_opened(found)
    sources: dict[str, Source] = {}
    problems: list[str] = []
    for file in files:
        try:
            if source := _source(file):
                sources[file.name] = source
        except UploadError as problem:
            problems.append(str(problem))
    likely = {file: each for file, each in sources.items() if mentions_a_function(each, settings)}
    if not likely and (problems or not sources):
        raise UploadError(_nothing_to_grade(files, problems, settings))
    chosen = likely or sources
    if sum(len(source.text) for source in chosen.values()) > MAX_CODE_BYTES:
        raise UploadError(f"The upload is too large: over {MAX_CODE_BYTES >> 20} MB of code.")
    upload = Upload(list(chosen), chosen)
    _add_companions(upload, files)
    return upload


def mentions_a_function(source: Source, settings: Settings) -> bool:
    if any(part.script for part in settings.functions.values()):
        return True  # Any code may be the script.
    return any(name in source.text for names in settings.names().values() for name in names)


def _source(file: File) -> Source | None:
    """None for a file that makes no claim to be code."""
    suffix = PurePosixPath(file.name).suffix.lower()
    claims_code = suffix in _CODE_SUFFIXES
    if suffix in _NEVER_CODE or (file.size > MAX_NOTEBOOK_BYTES and not claims_code):
        return None
    if file.size > MAX_NOTEBOOK_BYTES:
        raise UploadError(f"{file.name} is too large: over {MAX_NOTEBOOK_BYTES >> 20} MB.")
    content = file.read()
    for signature, kind in _SIGNATURES.items():
        if content.startswith(signature):
            raise UploadError(f"{file.name} is {kind}, not Python code.")
    text = decode(content)
    if text.count("\0") > len(text) // 4:
        raise UploadError(f"{file.name} is not plain text. Save it again as UTF-8.")
    if claims_code and not text.strip():
        raise UploadError(f"{file.name} is empty.")
    if looks_like_notebook(text) or (suffix == ".ipynb" and text.lstrip().startswith("{")):
        try:
            source = notebook_source(text)
        except ValueError as error:
            raise UploadError(f"{file.name} is a damaged notebook: {error}.") from error
    elif claims_code or re.search(r"^def \w", text[:MAX_SOURCE_BYTES], re.M):
        source = Source(text)
    else:
        return None
    if len(source.text) > MAX_SOURCE_BYTES:
        raise UploadError(f"{file.name} is too large: over {MAX_SOURCE_BYTES >> 20} MB of code.")
    return source


def _nothing_to_grade(files: list[File], problems: list[str], settings: Settings) -> str:
    advice = f"Hand in your Python file, such as {settings.module}.py, or a notebook."
    if problems:
        return f"{clip(' '.join(problems[:5]), 1000)} {advice}"
    if not files:
        return f"The upload is empty (links and hidden files do not count). {advice}"
    names = clip(listing([file.name for file in files[:5]]), 500)
    return f"The upload holds no Python code, only {names}. {advice}"


def _add_companions(upload: Upload, files: list[File]) -> None:
    """Add the modules that the sources import, and the data files that they name."""
    pending = list(upload.sources.values())
    room = MAX_DATA_BYTES
    while pending:
        source = pending.pop()
        imported = source.imported_names()
        for file in files:
            if file.name in upload.sources or file.name in upload.data or file.size > room:
                continue
            path = PurePosixPath(file.name)
            if path.suffix != ".py":
                if path.suffix and path.name in source.text:
                    upload.data[file.name] = file.read()
                    room -= file.size
            elif path.stem in imported or path.parent.name in imported:
                try:
                    upload.sources[file.name] = _source(file) or Source("")
                except UploadError:  # Such as an empty __init__.py.
                    upload.sources[file.name] = Source("")
                pending.append(upload.sources[file.name])
                room -= file.size
