"""`autograder new`"""

import argparse
import shutil

from autograder.authoring.assignment import ENGINE
from autograder.common.errors import UsageError
from autograder.common.text import printable


def run(options: argparse.Namespace) -> int:
    folder = options.folder
    if folder.exists() and (not folder.is_dir() or set(folder.iterdir()) - {folder / ".git"}):
        raise UsageError(f"{folder} is there already. Name a new or empty folder.")
    clutter = shutil.ignore_patterns("__pycache__", ".*")
    shutil.copytree(ENGINE / "starter", folder, ignore=clutter, dirs_exist_ok=True)
    print(f"""Wrote a working assignment in {printable(str(folder))}:

  assignment.toml       its title and functions
  reference_solution/   your solution, other right ones, and mistakes with their hints
  student_template/     what students start from, and the handout
  tests/grading/        the checks

In that folder, `autograder audit` proves the checks and `autograder build` packages them.""")
    return 0
