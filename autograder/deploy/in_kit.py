"""What a student's check.py runs."""

import argparse
import gc
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from autograder.common.errors import UploadError, UsageError
from autograder.common.settings import Settings
from autograder.common.text import listing
from autograder.common.versions import differing
from autograder.deploy.command_line import add_output_options, exit_status, outputs_for
from autograder.deploy.startup import run_grader
from autograder.grading.key import KEY_FILE, read_key
from autograder.intake.upload import Upload
from autograder.report.model import Report

if TYPE_CHECKING:
    from autograder.grader import Grader

ABOUT_FILE = "kit.json"


class About(msgspec.Struct):
    """What `build` knows and the key does not."""

    gradescope_versions: dict[str, str]
    template: str


def main(kit: Path, arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="check.py", description="Check your work.")
    parser.add_argument("file", nargs="?", type=Path, help="default: found in the kit's folder")
    add_output_options(parser)
    options = parser.parse_args(arguments)
    status = exit_status(lambda: _check(kit, options))
    if "IPython" not in sys.modules:
        gc.freeze()  # Spares the interpreter a last sweep of everything on its way out.
    return status


def _check(kit: Path, options: argparse.Namespace) -> int:
    if options.file and not options.file.exists():
        raise UsageError(f"There is no file or folder at {options.file}.")
    key = read_key((kit / "autograder" / KEY_FILE).read_bytes())
    about = msgspec.json.decode((kit / "autograder" / ABOUT_FILE).read_bytes(), type=About)

    def job(grader: "Grader") -> int:
        # Imported while the launcher's process imports the far heavier libraries.
        from autograder.deploy.session import Session
        from autograder.intake.read import read_path

        read = partial(_find_work, kit, key.settings, about)
        if options.file:
            read = partial(read_path, options.file, key.settings)
        session = Session(
            options.file or kit, read, outputs_for(options), partial(annotator, about)
        )
        return session.run(grader, options.watch)

    return run_grader(key.settings, lambda: key, job)


def _find_work(kit: Path, settings: Settings, about: About) -> Upload:
    """The work in the kit's folder or, if that has only the template, in the current one."""
    from autograder.intake import walk
    from autograder.intake.read import add_neighbours, read_files

    def has_work(upload: Upload) -> bool:
        texts = [upload.sources[file].text for file in upload.candidates]
        defines = re.compile(rf"def ({'|'.join(settings.functions)})\b").search
        return any(text != about.template and defines(text) for text in texts)

    def work_in(folder: Path) -> Upload:
        """The folder may be Downloads, so what is not code is read only if it is named."""
        files = [file for file in walk.beside(folder) if file.name != "check.py"]
        code = [file for file in files if re.search(r"\.(py|ipynb)(\.txt)?$", file.name, re.I)]
        upload = read_files(code, settings)
        add_neighbours(upload, folder)
        return upload

    for folder in (kit, Path.cwd()):
        with suppress(UploadError):
            if has_work(upload := work_in(folder)):
                return upload
    return work_in(kit)


def annotator(about: About, upload: Upload) -> Callable[[Report], None]:
    """Adds what only the kit has to say: how this computer differs from Gradescope's."""
    from autograder.deploy.newer_syntax import NewerSyntax

    newer_syntax = NewerSyntax(upload, about.gradescope_versions["python"])

    def annotate(report: Report) -> None:
        if not report.file:
            return
        report.notes += newer_syntax.notes(report.file)
        if others := differing(report.versions, about.gradescope_versions):
            note = f"Gradescope has {listing(others)}. Your code may behave differently there."
            report.notes.append(note)

    return annotate
