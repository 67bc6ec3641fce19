"""An assignment folder: where its parts are, and its settings."""

import sys
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.common.errors import GraderFault, UsageError
from autograder.common.settings import Settings
from autograder.common.text import decode

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ENGINE = Path(__file__).resolve().parents[1]
# The wheel bundles Program 11 and the deployment files; a checkout has them at its root.
BUNDLED = ENGINE / "bundled" if (ENGINE / "bundled").is_dir() else ENGINE.parent
SETTINGS_FILE = "assignment.toml"


@dataclass(frozen=True)
class Assignment:
    root: Path
    settings: Settings

    @property
    def suite(self) -> Path:
        return self.root / "tests" / "grading"

    @property
    def solutions(self) -> Path:
        return self.root / "reference_solution"

    @property
    def reference(self) -> Path:
        return self.solutions / f"{self.settings.module}.py"

    @property
    def handouts(self) -> Path:
        return self.root / "student_template"

    @property
    def template(self) -> Path:
        return self.handouts / f"{self.settings.module}.py"

    def accepted(self) -> list[Path]:
        return sorted((self.solutions / "accepted").glob("[!._]*.py"))

    def mistakes(self) -> list[Path]:
        return sorted((self.solutions / "mistakes").glob("[!._]*.py"))


def find_assignment(folder: Path | None) -> Assignment:
    """The named folder, else the current one if it is an assignment, else Program 11."""
    if folder is None:
        folder = Path.cwd() if Path(SETTINGS_FILE).is_file() else BUNDLED
    path = folder / SETTINGS_FILE
    if not path.is_file():
        raise UsageError(f"{folder} is not an assignment: it has no {SETTINGS_FILE}.")
    try:
        settings = msgspec.convert(tomllib.loads(decode(path.read_bytes())), Settings)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise GraderFault(f"{path}: {str(error).replace('`$.', '`')}") from error
    assignment = Assignment(folder.resolve(), settings)
    for part in (assignment.reference, assignment.suite):
        if not part.exists():
            raise GraderFault(f"{part} is missing.")
    return assignment


def answer_folders(*roots: Path) -> list[Path]:
    """Where these assignments, and the bundled one, keep what student code must not read."""
    parts = ("reference_solution", "tests", "examples", "labs", "dist", ".git")
    folders = [root / part for root in (*roots, BUNDLED) for part in parts]
    return [folder for folder in (*folders, ENGINE / "starter") if folder.is_dir()]
