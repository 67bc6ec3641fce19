"""Keeping the engine's own modules importable in a worker, which cannot read the engine's folder.

Some are imported only when a value of their kind turns up, since they bring a heavy library.
"""

import pkgutil
import sys
from importlib import import_module, util
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

_PACKAGES = ("common", "intake", "values", "worker")


class KeptModules:
    """An import hook that holds the code of those modules that are not imported yet."""

    def __init__(self) -> None:
        self._code: dict[str, CodeType] = {}
        for package in (import_module(f"autograder.{name}") for name in _PACKAGES):
            for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
                if module.name not in sys.modules:
                    loader = util.find_spec(module.name).loader  # type: ignore[union-attr]
                    self._code[module.name] = loader.get_code(module.name)  # type: ignore[union-attr]

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._code else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self._code[module.__name__], vars(module))
