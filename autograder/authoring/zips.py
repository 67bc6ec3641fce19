"""The two zips. Each is filled from a list of what belongs in it, and is the same every time."""

import io
import re
import stat
import zipfile
from pathlib import Path

import msgspec

from autograder.authoring import requirements
from autograder.authoring.assignment import BUNDLED, CODE_SUFFIXES, ENGINE, Assignment
from autograder.authoring.solutions import reference_upload, template_upload
from autograder.common.errors import GraderFault
from autograder.common.text import decode
from autograder.common.versions import gradescope_versions
from autograder.deploy.in_kit import ABOUT_FILE, About
from autograder.grading.key import KEY_FILE, Key

# The layers that replay a key. The ones above them are for instructors.
_FOLDERS = (
    *("common", "values", "intake", "report", "worker"),
    *("sandbox", "grading", "feedback", "deploy"),
)
_MODULES = ("__init__.py", "grader.py", "checks.py")


def gradescope_zip(assignment: Assignment, key: Key) -> bytes:
    reference = reference_upload(assignment)
    files = _engine()
    files |= {name: _unix_text(BUNDLED / name) for name in ("setup.sh", "run_autograder")}
    files["requirements.txt"] = requirements.for_gradescope(assignment, key).encode()
    files[KEY_FILE] = msgspec.msgpack.encode(key)
    own = {name: source.text.encode() for name, source in reference.sources.items()}
    files |= {f"reference_solution/{name}": each for name, each in (own | reference.data).items()}
    return _zipped(files)


def student_kit(assignment: Assignment, key: Key) -> bytes:
    template, left_out = template_upload(assignment), code_left_out(assignment)
    files = {
        name: path.read_bytes()
        for name, path in assignment.template_files().items()
        if name not in left_out
    }
    files |= {
        name: source.text.encode()
        for name, source in template.sources.items()
        if name.endswith(".py")
    }
    own = _engine()
    own["check.py"] = _unix_text(ENGINE / "deploy" / "check.py")
    has_readme = "readme.md" in map(str.lower, files)
    own["CHECKING.md" if has_readme else "README.md"] = _unix_text(ENGINE / "deploy/kit_readme.md")
    own["requirements.txt"] = requirements.for_kit(assignment, key).encode()
    own[f"autograder/{KEY_FILE}"] = msgspec.msgpack.encode(key)
    versions = gradescope_versions(requirements.for_gradescope(assignment, key))
    about = About(versions, template.sources[assignment.template.name].text)
    own[f"autograder/{ABOUT_FILE}"] = msgspec.json.encode(about)
    for name in sorted(own.keys() & files.keys()):
        raise GraderFault(f"{assignment.handouts / name}: the kit has its own file of this name.")
    return _zipped(files | own)


def code_left_out(assignment: Assignment) -> list[str]:
    """Code in student_template/ that nothing there refers to. It might be somebody's solution."""
    files, used = assignment.template_files(), template_upload(assignment).sources
    handouts = [decode(path.read_bytes()) for path in files.values() if path.suffix == ".md"]
    return [
        name
        for name, path in files.items()
        if path.suffix in CODE_SUFFIXES
        and name not in used
        and not any(re.search(rf"\b{re.escape(path.name)}\b", text) for text in handouts)
    ]


def _engine() -> dict[str, bytes]:
    paths = [ENGINE / module for module in _MODULES]
    paths += [path for folder in _FOLDERS for path in (ENGINE / folder).rglob("*.py")]
    return {path.relative_to(ENGINE.parent).as_posix(): _unix_text(path) for path in paths}


def _unix_text(path: Path) -> bytes:
    return path.read_text(encoding="utf-8").encode()


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)  # Dated 1980, whenever it is built.
            entry.create_system = 3
            entry.external_attr = (stat.S_IFREG | (0o755 if content[:2] == b"#!" else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
