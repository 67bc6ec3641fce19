"""The two zips. Each is filled from a list of what belongs in it, and is the same every time."""

import io
import re
import stat
import zipfile
from pathlib import Path

import msgspec

from autograder.authoring.assignment import BUNDLED, ENGINE, Assignment
from autograder.authoring.solutions import reference_upload
from autograder.common.errors import GraderFault
from autograder.common.versions import gradescope_versions
from autograder.deploy.in_kit import ABOUT_FILE, About
from autograder.grading.key import KEY_FILE, Key, key_bytes
from autograder.intake import walk
from autograder.intake.read import read_path

# The layers that replay a key. The ones above them are for instructors.
_FOLDERS = (
    *("common", "values", "intake", "report", "worker"),
    *("sandbox", "grading", "feedback", "deploy"),
)
_MODULES = ("__init__.py", "grader.py", "checks.py")
_HANDOUT_TYPES = re.compile(r"\.(md|txt|pdf|html|png|jpe?g|gif|svg|csv)$", re.I)


def gradescope_zip(assignment: Assignment, key: Key) -> bytes:
    reference = reference_upload(assignment)
    files = _engine()
    files |= {name: _unix_text(BUNDLED / name) for name in ("setup.sh", "run_autograder")}
    files["requirements.txt"] = _requirements("requirements.txt", *assignment.settings.requirements)
    files[KEY_FILE] = key_bytes(key)
    own = {name: source.text.encode() for name, source in reference.sources.items()}
    files |= {f"reference_solution/{name}": each for name, each in (own | reference.data).items()}
    return _zipped(files)


def student_kit(assignment: Assignment, key: Key) -> bytes:
    settings = assignment.settings
    template = read_path(assignment.template, settings)
    files = {
        file.name: file.read()
        for file in walk.in_folder(assignment.handouts)
        if _HANDOUT_TYPES.search(file.name)
    }
    files |= {name: source.text.encode() for name, source in template.sources.items()}
    files |= template.data
    own = _engine()
    own["check.py"] = _unix_text(ENGINE / "deploy" / "check.py")
    own["requirements.txt"] = _requirements("requirements.in", "ruff>=0.12", *settings.requirements)
    own[f"autograder/{KEY_FILE}"] = key_bytes(key)
    versions = gradescope_versions(_requirements("requirements.txt").decode())
    about = About(versions, template.sources[assignment.template.name].text)
    own[f"autograder/{ABOUT_FILE}"] = msgspec.json.encode(about)
    for name in sorted(own.keys() & files.keys()):
        raise GraderFault(f"{assignment.handouts / name}: the kit has its own file of this name.")
    return _zipped(files | own)


def _engine() -> dict[str, bytes]:
    paths = [ENGINE / module for module in _MODULES]
    paths += [path for folder in _FOLDERS for path in (ENGINE / folder).rglob("*.py")]
    return {path.relative_to(ENGINE.parent).as_posix(): _unix_text(path) for path in paths}


def _unix_text(path: Path) -> bytes:
    return path.read_text(encoding="utf-8").encode()


def _requirements(base: str, *extra: str) -> bytes:
    return _unix_text(BUNDLED / base) + "".join(f"{line}\n" for line in extra).encode()


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)  # Dated 1980, whenever it is built.
            entry.create_system = 3
            entry.external_attr = (stat.S_IFREG | (0o755 if content[:2] == b"#!" else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
