"""The other files that a source uses: the modules that it imports and the data that it names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from autograder.common.errors import UploadError
from autograder.intake.sources import read_source
from autograder.intake.upload import Source, Upload
from autograder.intake.walk import File

MAX_COMPANION_BYTES = 24 * 2**20
MAX_DATA_FILES = 1000

# A folder that files may be taken from: "data", "../data/", f"data/{n}.csv" or "/home/me/data".
_FOLDER = re.compile(r"""["'](?:\.+/)*([\w -]+)(?:/?["']|/[\w-]*[{*%])|[/\\]([\w -]+)[/\\]*["']""")
# The ending of a name that is computed: f"{n}.csv", "*.csv", "%s.csv" or name + ".csv".
_ENDING = re.compile(r"""(?:["']|(?:[}*?]|%\w)[\w-]{0,40})(\.\w+)["']""")
# Code that takes whatever is there: Colab's upload dialog, or a loop over the current folder.
_ANY_FILE = re.compile(r"""files\.upload\(|\bin [\w.(]{0,30}(listdir|glob)\((["'][.*]["'])?\)""")


def computed_names(text: str) -> Callable[[str], bool]:
    """A test of whether the code may open a file without spelling out its name."""
    folders = {name for names in _FOLDER.findall(text) for name in names if name}
    endings, takes_any = set(_ENDING.findall(text)), bool(_ANY_FILE.search(text))

    def may_open(name: str) -> bool:
        path = PurePosixPath(name)
        return takes_any or path.parent.name in folders or path.suffix in endings

    return may_open


class Companions:
    """The files that a source might use. Modules are indexed by name, to keep the search fast."""

    def __init__(self, files: Iterable[File]) -> None:
        self._modules: dict[str, list[File]] = defaultdict(list)
        self.data: list[File] = []
        for file in files:
            path = PurePosixPath(file.name)
            if path.suffix in (".py", ".ipynb"):
                name = path.parent.name if path.stem == "__init__" else path.stem
                self._modules[_first_word(name)].append(file)
                if path.stem == "__init__":
                    self._modules["."].append(file)  # Any relative import may need it.
            else:
                self.data.append(file)

    def modules_of(self, source: Source) -> list[File]:
        """The files that the source may import, less those that an earlier call gave."""
        names = source.imported_names() | ({"."} if "from ." in source.text else set())
        return [file for name in sorted(names) for file in self._modules.pop(name, [])]

    def named_in(self, text: str) -> dict[str, File]:
        """The data files that the text names, each under the name as the text spells it.

        On macOS and Windows, that spelling may differ from the file's in case or Unicode form.
        """
        lowered = text.lower()
        words = set(re.findall(r"\w+", unicodedata.normalize("NFC", lowered)))
        found = {}
        for file in self.data:
            folder, slash, name = file.name.rpartition("/")
            if "." not in name:  # Such a name is also an ordinary word, unless it ends a string.
                if name.lower() in words and re.search(rf"""["'/]{re.escape(name)}["']""", text):
                    found[file.name] = file
            elif words.issuperset(re.findall(r"\w+", name.lower())):
                for form in (name, unicodedata.normalize("NFD", name)):
                    start = text.find(form) if form in text else lowered.find(form.lower())
                    if start >= 0:
                        found[folder + slash + text[start : start + len(form)]] = file
        return found


def add_companions(upload: Upload, files: Iterable[File]) -> None:
    """Add to the upload those of the files that its sources use, while there is room."""
    companions, room = Companions(files), MAX_COMPANION_BYTES
    pending = list(upload.sources.values())
    for source in pending:
        for file in companions.modules_of(source):
            if (
                file.name not in upload.sources
                and room > 0
                and (module := read_module(file, upload))
            ):
                upload.sources[file.name] = module
                pending.append(module)
                room -= len(module.text)
    text = "\n".join(source.text for source in pending)
    named = companions.named_in(text)
    may_open = computed_names(text)
    unnamed = {file.name: file for file in companions.data if may_open(file.name)}
    # In the worker's folder, a.zip cannot be both a file and the folder of its members. If it
    # holds code, it is the folder.
    folders = {str(folder) for name in upload.sources for folder in PurePosixPath(name).parents}
    for name, file in (named | unnamed).items():
        is_in_a_zip = any(str(folder) in upload.data for folder in PurePosixPath(name).parents)
        if name in upload.sources or name in upload.data or name in folders or is_in_a_zip:
            continue
        if file.size <= room and len(upload.data) < MAX_DATA_FILES:
            upload.data[name] = file.read()
            if name in named:  # A PDF that the code opens is data, and no misplaced answer.
                upload.passed_over.pop(file.name, None)
            room -= file.size
        elif name in named:
            upload.passed_over[file.name] = (
                f"{file.name} was left out: your code can have up to "
                f"{MAX_COMPANION_BYTES >> 20} MB of your own data files."
            )


def read_module(file: File, upload: Upload) -> Source | None:
    """None if it cannot be read, and then the upload gets a note of the cause."""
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
