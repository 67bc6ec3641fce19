"""The versions that can change what a student's code computes."""

import platform
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata

GRADESCOPE_PYTHON = "3.10"
# From the name that is imported to the name that pip installs.
DATA_LIBRARIES = {
    "matplotlib": "matplotlib",
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
}
_REPORTED = ("numpy", "pandas", "scikit-learn")


def versions_of(names: Iterable[str]) -> dict[str, str]:
    """The version of each that is installed."""
    versions = {}
    for name in names:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


@cache
def installed_versions() -> dict[str, str]:
    return {"python": ".".join(platform.python_version_tuple()[:2])} | versions_of(_REPORTED)


def gradescope_versions(requirements: str) -> dict[str, str]:
    """What a pinned requirements.txt installs on Gradescope's default image."""
    from packaging.requirements import Requirement

    image = {"python_version": GRADESCOPE_PYTHON, "python_full_version": f"{GRADESCOPE_PYTHON}.12"}
    uncommented = (line.partition(" #")[0] for line in requirements.splitlines())
    lines = [line for line in uncommented if line.startswith(_REPORTED)]
    pinned = {
        pin.name: str(pin.specifier).removeprefix("==")
        for pin in map(Requirement, lines)
        if pin.name in _REPORTED and (not pin.marker or pin.marker.evaluate(image))
    }
    return {"python": GRADESCOPE_PYTHON} | pinned


def differing(ours: dict[str, str], theirs: dict[str, str]) -> list[str]:
    return [
        f"{name} {version} (here: {ours.get(name, 'none')})"
        for name, version in theirs.items()
        if ours.get(name) != version
    ]
