"""What a student's check.py runs."""

import argparse
import gc
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from autograder.common.errors import UsageError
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
    """The kit's ABOUT_FILE: what it needs to know beyond its key."""

    gradescope_versions: dict[str, str]
    template: str


def main(kit: Path, arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="check.py", description="Check your work.")
    parser.add_argument("file", nargs="?", type=Path, help="default: found in the kit's folder")
    add_output_options(parser)
    parser.add_argument("--for-notebook", action="store_true", help=argparse.SUPPRESS)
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
    notes = partial(_annotator, about)

    def job(grader: "Grader") -> int:
        # Imported while the launcher's process imports the far heavier libraries.
        if options.for_notebook:
            from autograder.deploy.for_notebook import serve

            return serve(grader, notes)
        from autograder.deploy.find_work import find_work
        from autograder.deploy.session import Session
        from autograder.intake.read import read_with_neighbours

        grader.lists_files_to_hand_in = True
        read = partial(find_work, kit, key.settings, about.template)
        if options.file:
            read = partial(read_with_neighbours, options.file, key.settings)
        session = Session(options.file or kit, read, outputs_for(options), notes)
        return session.run(grader, options.watch)

    return run_grader(key.settings, lambda: key, job)


def _annotator(about: About, upload: Upload) -> Callable[[Report], None]:
    """Adds what only the kit has to say: how this computer differs from Gradescope's."""
    from autograder.deploy.newer_syntax import NewerSyntax

    newer_syntax = NewerSyntax(upload, about.gradescope_versions["python"])

    def annotate(report: Report) -> None:
        if not report.file:
            return
        report.notes[:0] = newer_syntax.notes(report.file)  # First, since it will cost points.
        if others := differing(report.versions, about.gradescope_versions):
            report.notes.append(f"Gradescope has {listing(others)}. Results may differ.")

    return annotate
