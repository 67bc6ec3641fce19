"""The other files that a source uses: the modules that it imports and the data that it names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from autograder.common.errors import UploadError
from autograder.intake.sources import read_source
from autograder.intake.upload import Source, Upload
from autograder.intake.walk import File

MAX_COMPANION_BYTES = 24 * 2**20
MAX_DATA_FILES = 1000


class Companions:
    """Files, indexed so that the search takes time in proportion to their number."""

    def __init__(self, files: Iterable[File]) -> None:
        self._modules: dict[str, list[File]] = defaultdict(list)
        self._data: list[File] = []
        self._folders: dict[str, list[File]] = defaultdict(list)
        for file in files:
            path = PurePosixPath(file.name)
            if path.suffix in (".py", ".ipynb"):
                name = path.parent.name if path.stem == "__init__" else path.stem
                self._modules[_first_word(name)].append(file)
                if path.stem == "__init__":
                    self._modules["."].append(file)
            elif path.suffix:
                self._data.append(file)
                self._folders[path.parent.name].append(file)

    def modules_of(self, source: Source) -> list[File]:
        """Each is given out once."""
        names = source.imported_names() | ({"."} if "from ." in source.text else set())
        return [file for name in sorted(names) for file in self._modules.pop(name, [])]

    def named_in(self, text: str) -> dict[str, File]:
        """Data files, by the text's spelling: macOS and Windows forgive case and accents' form."""
        lowered = text.lower()
        words = set(re.findall(r"\w+", unicodedata.normalize("NFC", lowered)))
        found = {}
        for file in self._data:
            folder, slash, name = file.name.rpartition("/")
            if words.issuperset(re.findall(r"\w+", name.lower())):
                for form in (name, unicodedata.normalize("NFD", name)):
                    if (start := text.find(form)) >= 0 or (
                        start := lowered.find(form.lower())
                    ) >= 0:
                        found[folder + slash + text[start : start + len(form)]] = file
        return found

    def in_folders_named_in(self, text: str) -> list[File]:
        """The files of each folder that a string names, since their own names may be computed."""
        names = re.findall(r"""["'](?:\.+/)*([\w -]+)(?:/?["']|/[\w-]*[{*%])""", text)
        return [file for name in names for file in self._folders.pop(name, [])]


def add_companions(upload: Upload, files: Iterable[File]) -> None:
    companions, room = Companions(files), MAX_COMPANION_BYTES
    pending = list(upload.sources.values())
    for source in pending:
        for file in companions.modules_of(source):
            if file.name not in upload.sources and room > 0 and (module := _module(file, upload)):
                upload.sources[file.name] = module
                pending.append(module)
                room -= len(module.text)
    text = "\n".join(source.text for source in pending)
    named = companions.named_in(text)
    unnamed = {file.name: file for file in companions.in_folders_named_in(text)}
    for name, file in (named | unnamed).items():
        if name in upload.sources or name in upload.data:
            continue
        if file.size <= room and len(upload.data) < MAX_DATA_FILES:
            upload.data[name] = file.read()
            upload.passed_over.pop(file.name, None)
            room -= file.size
        elif name in named:
            upload.passed_over[file.name] = (
                f"{file.name} was left out: your code can have up to "
                f"{MAX_COMPANION_BYTES >> 20} MB of your own data files."
            )


def _module(file: File, upload: Upload) -> Source | None:
    try:
        found = read_source(file)
    except UploadError as problem:
        if file.size < 100:  # Empty, as __init__.py often is.
            return Source("")
        upload.passed_over[file.name] = str(problem)
        return None
    return found[0] if found else None


def _first_word(name: str) -> str:
    return next(iter(re.findall(r"\w+", name)), "")
