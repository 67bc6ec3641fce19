"""Where check.py looks for the work when it is given no file."""

import re
from contextlib import suppress
from pathlib import Path

from autograder.common.errors import UploadError
from autograder.common.settings import Settings
from autograder.intake import walk
from autograder.intake.read import add_neighbours, read_files
from autograder.intake.sources import claims_code
from autograder.intake.upload import Upload

_ADVICE = "To check another file, name it: python check.py FILE"


def find_work(kit: Path, settings: Settings, template: str) -> Upload:
    """The work in the kit's folder or, if that has only the template, in the current one."""
    found: list[tuple[Path, Upload]] = []
    for folder in dict.fromkeys((kit, Path.cwd().resolve())):
        with suppress(UploadError, PermissionError):
            upload = _code_in(folder, settings)
            if started := _started_file(upload, settings, template):
                found.append((folder / started, upload))
    if not found:
        upload = _code_in(kit, settings)
        if any(upload.sources[file].text == template for file in upload.candidates):
            upload.passed_over[str(kit)] = f"The template in {kit} is unchanged. {_ADVICE}"
        return upload
    (_, upload), *others = found
    for path, _ in others:
        note = f"{path} was not graded, since the kit's folder has work too. {_ADVICE}"
        upload.passed_over[str(path)] = note
    return upload


def _code_in(folder: Path, settings: Settings) -> Upload:
    """The folder may be Downloads, so what is not code is read only if the code names it."""
    upload = read_files([file for file in walk.beside(folder) if claims_code(file.name)], settings)
    add_neighbours(upload, folder, settings)
    return upload


def _started_file(upload: Upload, settings: Settings, template: str) -> str | None:
    """A file that differs from the template, and has its name or defines one of its parts."""
    own = [
        name for name, part in settings.functions.items() if part.module in ("", settings.module)
    ]
    names = "|".join(alias for name in own for alias in settings.names()[name])
    defines = re.compile(rf"\b(def|class) +({names})\b|^({names}) *[:=]", re.M).search
    for file in upload.candidates:
        text = upload.sources[file].text
        if text != template and (file == f"{settings.module}.py" or (own and defines(text))):
            return file
    return None
