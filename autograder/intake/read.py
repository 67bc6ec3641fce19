"""Sorting an upload's files into candidates, their helper modules and data."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path, PurePosixPath

from autograder.common.errors import UploadError, UsageError
from autograder.common.settings import Settings
from autograder.common.text import clip, counted, listing
from autograder.intake import walk
from autograder.intake.companions import Companions, add_companions, read_module
from autograder.intake.notebook import MAX_SOURCE_BYTES, source_of_cells
from autograder.intake.sources import claims_code, read_source, with_written_files
from autograder.intake.upload import Source, Upload
from autograder.intake.walk import File

# Past these, the files that are least likely to be the work are not looked at.
MAX_CODE_FILES = 5_000
MAX_OTHER_FILES = 100
MAX_READ_BYTES = 150 * 2**20
MAX_CANDIDATES = 300
MAX_CANDIDATE_BYTES = 2 * 2**20

_NEVER_CODE = {".md", ".html", ".csv", ".tsv", ".key", ".log", ".xml", ".yml"}
_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|pages|rtf|zip|rar|7z|tar|tgz|tar\.gz)$", re.I)


def read_path(path: Path, settings: Settings) -> Upload:
    """A folder, a zip, or one file alone, as Gradescope would receive it."""
    if path.is_dir():
        return read_files(walk.in_folder(path), settings)
    if not path.is_file():
        raise UsageError(f"There is no file or folder at {path}.")
    file = walk.on_disk(path.name, path)
    upload = read_files([file], settings)
    if source := upload.sources.get(file.name):
        neighbours = Companions(_neighbours(upload, path.parent))
        for used in (*neighbours.modules_of(source), *neighbours.named_in(source.text).values()):
            if used.name not in upload.sources | upload.data and used.name != "check.py":
                upload.passed_over[used.name] = (
                    f"{file.name} mentions {used.name}, but was graded alone. If it needs that "
                    "file, put both in a folder of their own and grade the folder."
                )
    return upload


def read_with_neighbours(path: Path, settings: Settings) -> Upload:
    """As read_path, but a file brings the modules and data that it uses from its folder.

    Only for one's own work, since a student's file could otherwise ask for a classmate's.
    """
    if not path.is_file():
        return read_path(path, settings)
    file = walk.on_disk(path.name, path)
    upload = read_files([file], settings)
    if file.name in upload.sources:
        add_neighbours(upload, path.parent, settings)
    return upload


def read_cells(name: str, cells: list[tuple[int, str]]) -> Upload:
    """The cells that a running notebook has been given, each with its number."""
    sources, data = with_written_files(name, *source_of_cells(cells), taken=set())
    return Upload(list(sources), sources, data)


def add_neighbours(upload: Upload, folder: Path, settings: Settings) -> None:
    """Add what the sources use from a folder, and the other modules that `settings` names."""
    modules = set(map(settings.module_of, settings.functions))
    wanted = {f"{module}.py" for module in modules} - set(upload.sources)
    for file in walk.beside(folder) if len(modules) > 1 else ():
        if file.name in wanted and (source := read_module(file, upload)) and source.text:
            upload.sources[file.name] = source
            upload.candidates.append(file.name)
    known = 0
    while known < len(upload.sources):  # A helper may name a further folder.
        known = len(upload.sources)
        add_companions(upload, _neighbours(upload, folder))


def _neighbours(upload: Upload, folder: Path) -> list[File]:
    """The folder's files, and those of each folder in it that a source mentions."""
    words = {word for each in upload.sources.values() for word in re.findall(r"\w+", each.text)}
    files = list(walk.beside(folder))
    for inner in walk.folders_in(folder):
        if inner.name != "autograder" and words.issuperset(re.findall(r"\w+", inner.name)):
            files += islice(walk.in_folder(inner, f"{inner.name}/"), MAX_CODE_FILES)
    return files


def read_files(found: Iterable[File], settings: Settings) -> Upload:
    """Raises UploadError, with advice for the student, if none of the files can be graded."""
    with_zips = walk.with_zips_opened(found)
    files = [file for file in with_zips if not file.is_opened_zip]
    names = {file.name for file in files}
    sources: dict[str, Source] = {}
    data: dict[str, bytes] = {}
    problems: dict[str, str] = {}
    worth_reading, unread = _worth_reading(files, settings)
    for file in worth_reading:
        try:
            if source := read_source(file):
                its_sources, its_data = with_written_files(file.name, *source, names)
                sources |= its_sources
                data |= its_data
        except UploadError as problem:
            problems[file.name] = str(problem)
    likely = [file for file in sources if _mentions_a_function(sources[file], settings)]
    if not likely and (_may_be_work(problems) or not sources):
        raise UploadError(_nothing_to_grade(files, list(problems.values()), settings))
    # Files that define a graded part are the first to get room among the candidates.
    candidates, room = list[str](), MAX_CANDIDATE_BYTES
    defines = re.compile(rf"(def|class) +({'|'.join(settings.functions)})\b").search
    for name in sorted(likely or sources, key=lambda name: not defines(sources[name].text)):
        room -= len(sources[name].text)
        (candidates if room >= 0 and len(candidates) < MAX_CANDIDATES else unread).append(name)
    kept = {*candidates, *(name for name in sources if sources[name].written_by)}
    upload = Upload(sorted(candidates), {name: sources[name] for name in sorted(kept)}, data)
    upload.passed_over.update(_may_be_work(problems))
    if unread:
        upload.passed_over[unread[0]] = (
            f"The upload has too much code to search, so {counted(len(unread), 'file')} such as "
            f"{unread[0]} could not be chosen. Hand in only your own work."
        )
    add_companions(upload, with_zips)
    return upload


def _mentions_a_function(source: Source, settings: Settings) -> bool:
    if any(part.script for part in settings.functions.values()):
        return True  # Any code may be the script.
    return any(name in source.text for names in settings.names().values() for name in names)


def _worth_reading(files: list[File], settings: Settings) -> tuple[list[File], list[str]]:
    """The files that may be the work, likeliest first, and the names of code past the limits."""

    def unlikeliness(file: File) -> tuple[bool, bool, int]:
        *folders, name = file.name.lower().split("/")
        return not claims_code(name), settings.module.lower() not in name, len(folders)

    chosen, unread = [], []
    room, code_files, other_files = MAX_READ_BYTES, 0, 0
    for file in sorted(files, key=unlikeliness):
        if claims_code(file.name):
            code_files += 1
            if code_files > MAX_CODE_FILES or room < 0:
                unread.append(file.name)
                continue
        else:
            is_plausible = file.size <= MAX_SOURCE_BYTES or _DOCUMENT.search(file.name)
            if PurePosixPath(file.name).suffix.lower() in _NEVER_CODE or not is_plausible:
                continue
            other_files += 1
            if other_files > MAX_OTHER_FILES or room < 0:
                continue
        chosen.append(file)
        room -= min(file.size, MAX_READ_BYTES // 3)  # A larger one is refused unread.
    return chosen, unread


def _may_be_work(problems: dict[str, str]) -> dict[str, str]:
    """The problems of files that may have been meant as the answer: code and documents."""
    return {
        name: problem
        for name, problem in problems.items()
        if (claims_code(name) or _DOCUMENT.search(name)) and not name.endswith("__init__.py")
    }


def _nothing_to_grade(files: list[File], problems: list[str], settings: Settings) -> str:
    advice = f"Hand in your Python file, such as {settings.module}.py, or a notebook."
    if problems:
        return f"{clip(' '.join(problems[:5]), 1000)} {advice}"
    if not files:
        return f"The upload is empty (links and hidden files do not count). {advice}"
    names = clip(listing([file.name for file in files[:5]]), 500)
    return f"The upload holds no Python code, only {names}. {advice}"
