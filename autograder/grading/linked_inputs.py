"""The inputs that are not data, and yet can be stored in a key: files, and libraries' functions."""

import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, reduce
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.common.errors import GraderFault
from autograder.values.stand_ins import Link

# Where a data file can be read by the check itself.
LOCATE_FILE: ContextVar[Callable[["DataFile"], Path]] = ContextVar("locate_file")


@dataclass(frozen=True)
class DataFile:
    """A file that a solution gets by name. Without content, it is in tests/grading/data."""

    name: str
    content: bytes | None = None

    def __post_init__(self) -> None:
        path = PurePosixPath(self.name)
        if path.is_absolute() or ".." in path.parts or not path.name or "\\" in self.name:
            raise GraderFault(f"give data_file a name such as 'trips.csv', not {self.name!r}")

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return repr(self.name)

    def __fspath__(self) -> str:
        return str(LOCATE_FILE.get()(self))


def portable_link(value: Any, is_not_data: bool) -> Link | None:
    if isinstance(value, DataFile):
        return Link("file", (value.name, value.content))
    if not callable(value):
        return None
    if link := import_link(value):
        return link
    raise GraderFault(
        f"the function {getattr(value, '__name__', value)} cannot be stored in the key. Write it "
        "in the check's body, or list it in @pytest.mark.parametrize."
    )


def import_link(function: Any) -> Link | None:
    """For a function or class that a worker can import for itself."""
    owner = getattr(function, "__objclass__", function)  # As str, for str.lower.
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", "")
    parts = str(getattr(owner, "__module__", None) or type(function).__module__).split(".")
    # The shortest path is the public one, which holds across versions.
    for length in range(1, len(parts) + 1):
        module = ".".join(parts[:length])
        found = reduce(
            lambda at, part: getattr(at, part, None), str(name).split("."), sys.modules.get(module)
        )
        if found is function and _is_a_library(parts[0]):
            return Link("import", (module, name))
    return None


@lru_cache
def _is_a_library(package: str) -> bool:
    file = Path(getattr(sys.modules[package], "__file__", None) or "")
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return package in sys.stdlib_module_names or (is_installed and package != "autograder")
