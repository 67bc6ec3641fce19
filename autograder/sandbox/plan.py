"""What a new interpreter is told before it becomes, or forks, a worker."""

import importlib

from msgspec import Struct


class Plan(Struct):
    scratch: str  # The folder in which workers get their own.
    private: list[str]  # Folders that student code must not read.
    memory_mb: int
    preload: list[str]


def preload(modules: list[str]) -> str:
    """Import the modules, and say what went wrong if one fails."""
    for module in modules:
        try:
            importlib.import_module(module)
        except Exception as error:
            return f"{module} cannot be imported ({type(error).__name__}: {error})"
    return ""
