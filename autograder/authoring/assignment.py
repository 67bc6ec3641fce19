"""An assignment folder: where its parts are, and its settings."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from autograder.common.errors import GraderFault, UsageError
from autograder.common.settings import Settings
from autograder.common.text import decode

if TYPE_CHECKING:
    from autograder.intake.upload import Upload

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ENGINE = Path(__file__).resolve().parents[1]
# The wheel bundles Program 11 and the deployment files; a checkout has them at its root.
BUNDLED = ENGINE / "bundled" if (ENGINE / "bundled").is_dir() else ENGINE.parent
SETTINGS_FILE = "assignment.toml"
CODE_SUFFIXES = (".py", ".pyw", ".ipynb")
_HANDOUT = re.compile(r"(handout|readme)\.(md|txt|pdf|html|docx)", re.I)
_CLUTTER = re.compile(
    r"\..*|.*(~|#|\.pyc|\.py\.(bak|orig))|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini"
)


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

    def owns(self, path: Path) -> bool:
        """Whether it is one of the assignment's own examples, solutions or template."""
        own = (self.root / "examples", self.solutions, self.handouts)
        return any(path.resolve().is_relative_to(folder.resolve()) for folder in own)

    def read(self, path: Path) -> "Upload":
        """Work to grade. The reference and the template come with the modules beside them."""
        from autograder.intake.read import read_path, read_with_neighbours

        is_own_module = path.resolve() in (self.reference, self.template)
        return (read_with_neighbours if is_own_module else read_path)(path, self.settings)

    def private_from(self, path: Path) -> list[Path]:
        """What the work at this path must not read: the answers, and the files around it."""
        place = path.resolve()
        return [*answer_folders(self.root), place if place.is_dir() else place.parent]

    def template_files(self) -> dict[str, Path]:
        """Everything in student_template/, by its path there."""
        return {
            path.relative_to(self.handouts).as_posix(): path for path in files_in(self.handouts)
        }

    def template_data(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in self.template_data_files().items()}

    def template_data_files(self) -> dict[str, Path]:
        """All of the template's files but its code and its handout."""
        return {
            name: path
            for name, path in self.template_files().items()
            if path.suffix not in CODE_SUFFIXES and not _HANDOUT.fullmatch(name)
        }

    def accepted(self) -> list[Path]:
        """Each is a Python file, a notebook, or a folder of files to hand in together."""
        found = (self.solutions / "accepted").glob("[!._]*")
        return sorted(path for path in found if path.is_dir() or path.suffix in CODE_SUFFIXES)

    def mistakes(self) -> list[Path]:
        return sorted((self.solutions / "mistakes").glob("[!._]*.py"))


def files_in(path: Path) -> Iterator[Path]:
    """The files at or below a path, in order, without what editors and systems leave behind."""
    if path.is_file():
        yield path
    elif path.is_dir() and not (path / "pyvenv.cfg").exists():
        for child in sorted(path.iterdir()):
            if not _CLUTTER.fullmatch(child.name):
                yield from files_in(child)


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
