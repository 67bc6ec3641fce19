"""Finding the imports that a piece of source needs, so that it can be shown ready to run."""

import ast
import builtins
import inspect
import re
import sys
from functools import cache
from importlib import util
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.common.errors import GraderFault
from autograder.common.statements import bound_and_read
from autograder.common.versions import DATA_LIBRARIES

_CONVENTIONS = {"np": "import numpy as np", "pd": "import pandas as pd"}


def imports_for(source: str, caller: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The import lines for the names that the source does not define, and those names' values.

    A name means what the caller's file imported under it. Failing that, it is looked for among
    the public names of the data libraries' subpackages.
    """
    uses = [bound_and_read(statement) for statement in ast.parse(source).body]
    defined = set(vars(builtins)).union(*(bound for bound, _ in uses))
    lines: list[str] = []
    namespace: dict[str, Any] = {}
    for name in sorted({name for _, read in uses for name in read} - defined):
        if line := _import_of(name, caller.get(name), Path(caller.get("__file__", "")).parent):
            namespace[name] = caller[name]
        elif line := _CONVENTIONS.get(name) or _import_from_a_library(name):
            exec(line, namespace)
        else:
            raise GraderFault(
                f"from_source does not know {name}. Students must be able to run the text, so "
                f"define {name} in it, or import it from a library at the top of your file."
            )
        lines.append(line)
    return sorted(lines, key=lambda line: (line.startswith("from"), line)), namespace


def _import_of(name: str, value: Any, own_folder: Path) -> str:
    """The shortest import that gives this value this name, if it comes from a library."""
    is_module = isinstance(value, ModuleType)
    own_name = getattr(value, "__name__", "")
    home = own_name if is_module else getattr(value, "__module__", None) or ""
    file = getattr(sys.modules.get(home), "__file__", None)
    if not own_name or home not in sys.modules or (file and Path(file).parent == own_folder):
        return ""
    alias = "" if name == own_name else f" as {name}"
    if is_module:
        return f"import {home}{alias}"
    parts = home.split(".")
    for module in (".".join(parts[:length]) for length in range(1, len(parts) + 1)):
        if inspect.unwrap(getattr(sys.modules[module], own_name, None)) is inspect.unwrap(value):  # type: ignore[arg-type]
            return f"from {module} import {own_name}{alias}"
    return ""


@cache
def _import_from_a_library(name: str) -> str:
    """Reads each subpackage's __all__ as text, since importing them all would take seconds."""
    listed = re.compile(rf"""__all__ = \[[^\]]*["']{name}["']""")
    homes = [
        f"{library}.{file.parent.name}"
        for library in DATA_LIBRARIES
        if (spec := util.find_spec(library)) and spec.origin
        for file in Path(spec.origin).parent.glob("[!_]*/__init__.py")
        if listed.search(file.read_text(encoding="utf-8"))
    ]
    return f"from {homes[0]} import {name}" if len(homes) == 1 else ""
