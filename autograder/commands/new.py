"""`autograder new`"""

import argparse
import re
import shutil
from pathlib import Path

from autograder.authoring.assignment import ENGINE
from autograder.common.errors import UsageError
from autograder.common.text import printable
from autograder.report.terminal import new_console

# What Git, editors and file managers put into a folder by themselves.
_CLUTTER = re.compile(r"\.(git|idea|vscode|venv|ds_store|localized)|desktop\.ini|thumbs\.db", re.I)


def run(options: argparse.Namespace) -> int:
    folder = options.folder
    if folder.exists() and not _is_as_good_as_empty(folder):
        raise UsageError(f"{folder} is there already. Name a new or empty folder.")
    clutter = shutil.ignore_patterns("__pycache__", ".*")
    shutil.copytree(ENGINE / "starter", folder, ignore=clutter, dirs_exist_ok=True)
    message = f"""Wrote a working assignment in {printable(str(folder))}:

  assignment.toml       its title and functions
  reference_solution/   your solution, other right ones, and mistakes with their hints
  student_template/     what students start from, and the handout
  tests/grading/        the checks

In that folder, `autograder audit` proves the checks and `autograder build` packages them."""
    new_console().print(message, soft_wrap=True)
    return 0


def _is_as_good_as_empty(folder: Path) -> bool:
    return folder.is_dir() and all(_CLUTTER.fullmatch(path.name) for path in folder.iterdir())
