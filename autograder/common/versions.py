"""The versions that can change what a student's code computes."""

import platform
from functools import cache
from importlib import metadata

GRADESCOPE_PYTHON = "3.10"
LIBRARIES = ("numpy", "pandas", "scikit-learn")


@cache
def installed_versions() -> dict[str, str]:
    python = ".".join(platform.python_version_tuple()[:2])
    return {"python": python} | {name: metadata.version(name) for name in LIBRARIES}


def gradescope_versions(requirements: str) -> dict[str, str]:
    """What a pinned requirements.txt installs on Gradescope's default image."""
    from packaging.requirements import Requirement

    image = {"python_version": GRADESCOPE_PYTHON, "python_full_version": f"{GRADESCOPE_PYTHON}.12"}
    lines = [line for line in requirements.splitlines() if line.startswith(LIBRARIES)]
    pinned = {
        pin.name: str(pin.specifier).removeprefix("==")
        for pin in map(Requirement, lines)
        if pin.name in LIBRARIES and (not pin.marker or pin.marker.evaluate(image))
    }
    return {"python": GRADESCOPE_PYTHON} | pinned


def differing(ours: dict[str, str], theirs: dict[str, str]) -> list[str]:
    return [
        f"{name} {version} (here: {ours.get(name, 'none')})"
        for name, version in theirs.items()
        if ours.get(name) != version
    ]
