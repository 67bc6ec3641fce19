"""What each zip has installed: the engine's own needs, and the libraries that are in use."""

import re
from collections.abc import Sequence
from pathlib import Path

from autograder.authoring.assignment import BUNDLED, Assignment, files_in
from autograder.common.settings import Settings
from autograder.common.text import decode
from autograder.common.versions import DATA_LIBRARIES
from autograder.grading.key import Key
from autograder.intake.upload import Source

_FOR_STYLE = {"pylint", "astroid"}
_OPTIONAL = {*DATA_LIBRARIES.values(), "pillow", *_FOR_STYLE}
# What a suite needs if it uses these helpers.
_HELPERS = {
    **dict.fromkeys(("as_array", "signs_matched", "matrices"), ("numpy",)),
    **dict.fromkeys(("show_curve", "show_images", "show_points"), ("numpy", "pillow")),
}


def for_gradescope(assignment: Assignment, key: Key) -> str:
    """Pinned. Students may import any of `libraries`, so all of those are there."""
    settings = assignment.settings
    accepted = [file for path in assignment.accepted() for file in files_in(path)]
    wanted = _used(assignment, key, accepted) | _allowed(settings) | _for_style(settings)
    lines = _lines("requirements.txt")
    installed = set(map(_name, _without_unused(_lines("requirements.in"), wanted)))
    while more := {_name(line) for line in lines if installed & _required_by(line)} - installed:
        installed |= more
    pins = [line.partition("  #")[0] for line in lines if _name(line) in installed]
    return "\n".join([*pins, *settings.requirements, ""])


def for_kit(assignment: Assignment, key: Key) -> str:
    """Unpinned, to suit whatever Python a student has."""
    settings, used = assignment.settings, _used(assignment, key)
    if not installs_unused_libraries(assignment, key):
        used |= _allowed(settings)
    lines = _without_unused(_lines("requirements.in"), used | _for_style(settings))
    return "\n".join([*lines, "ruff>=0.12", *settings.requirements, ""])


def installs_unused_libraries(assignment: Assignment, key: Key) -> bool:
    """Whether the assignment uses no data library, yet leaves `libraries` at its default."""
    settings = assignment.settings
    unsaid = Settings(title=settings.title, module=settings.module, functions=settings.functions)
    return settings.libraries == unsaid.libraries and not _used(assignment, key)


def _used(assignment: Assignment, key: Key, more: Sequence[Path] = ()) -> set[str]:
    """The optional packages that the reference, the template, the checks and `more` use."""
    files = [*assignment.solutions.glob("*.py"), *files_in(assignment.handouts), *more]
    files += files_in(assignment.suite)
    texts = [decode(path.read_bytes()) for path in files if path.suffix == ".py"]
    imported = Source("\n".join([*texts, *key.recipes.values()])).imported_names()
    imported |= {module.partition(".")[0] for module in key.settings.preload}
    words = set(re.findall(r"\w+", "\n".join(key.suite.values()))) | imported
    used = {package for name, package in DATA_LIBRARIES.items() if name in imported}
    used |= {"pillow"} if "PIL" in imported else set()
    return used.union(*(_HELPERS[helper] for helper in words & _HELPERS.keys()))


def _allowed(settings: Settings) -> set[str]:
    packages = DATA_LIBRARIES | {"PIL": "pillow"}
    return {packages[name] for name in settings.libraries if name in packages}


def _for_style(settings: Settings) -> set[str]:
    return _FOR_STYLE if settings.file_checks.style else set()


def _without_unused(lines: list[str], wanted: set[str]) -> list[str]:
    return [line for line in lines if _name(line) not in _OPTIONAL - wanted]


def _lines(file: str) -> list[str]:
    lines = (BUNDLED / file).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _name(line: str) -> str:
    return re.split(r"[^\w-]", line, maxsplit=1)[0]


def _required_by(pin: str) -> set[str]:
    """From the pin's `# via a, b`."""
    return set(pin.partition("# via ")[2].split(", "))
