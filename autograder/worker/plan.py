"""What a new interpreter is told before it becomes, or forks, a worker."""

import importlib
import json
import os
from typing import NamedTuple


class Plan(NamedTuple):
    scratch: str  # The folder in which workers get their own.
    private: list[str]  # Folders that student code must not read.
    memory_mb: int
    preload: list[str]
    fonts: str  # Where matplotlib keeps its list of them, which is slow to make.

    def encoded(self) -> str:
        return json.dumps(self)


def adopt(encoded: str | bytes) -> Plan:
    plan = Plan(*json.loads(encoded))
    os.environ["MPLCONFIGDIR"] = plan.fonts
    return plan


def preload(modules: list[str]) -> str:
    """Import the modules, and say what went wrong if one fails."""
    for module in modules:
        try:
            importlib.import_module(module)
        except Exception as error:
            return f"{module} cannot be imported ({type(error).__name__}: {error})"
    return ""
