"""Importing libraries before student code runs, so that they cost it neither time nor memory.

A third of scikit-learn's import goes to pandas and scipy.stats, which few of its functions use.
While it is being imported here, it is handed stand-ins that import the real thing on first use.
Only scikit-learn's own modules ever hold one: sys.modules does not.
"""

import builtins
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module, util
from types import SimpleNamespace
from typing import Any

_STATS = "scipy.stats"
DEFERRED = ["pandas", _STATS]
_PLAIN_STATS_FUNCTIONS = {"gmean", "rankdata", "spearmanr"}
# Names of what commonly uses scipy.stats. Code that has one is better off with it imported.
USES_STATS = r"SearchCV|Neighbors|Imputer|PowerTransformer|QuantileTransformer|Isotonic"
_import = builtins.__import__


def require(modules: list[str]) -> None:
    for module in modules:
        try:
            _preload(module)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise ImportError(f"{module} cannot be imported ({cause})") from error


def attempt(modules: list[str]) -> None:
    """A module that fails here fails again in the code that wants it, where it is reported."""
    for module in modules:
        try:
            _preload(module)
        except Exception:
            continue


@contextmanager
def deferring() -> Iterator[None]:
    """Within this, importing scikit-learn puts off pandas and scipy.stats."""
    builtins.__import__ = _deferring_import  # type: ignore[assignment]
    try:
        yield
    finally:
        builtins.__import__ = _import


def _preload(module: str) -> None:
    with deferring():
        import_module(module)
    if module.startswith(("matplotlib", "pylab")):
        # Its first use looks for a file above site-packages, where a worker may not look.
        _ = import_module("matplotlib").__version__


class _ModuleOnFirstUse:
    def __init__(self, name: str) -> None:
        self.__name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self.__name), attribute)


def _stats_function_on_first_use(name: str) -> Callable[..., Any]:
    return lambda *args, **kwargs: getattr(import_module(_STATS), name)(*args, **kwargs)


def _deferring_import(
    name: str,
    globals: dict[str, Any] | None = None,
    locals: dict[str, Any] | None = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> Any:
    importer = globals.get("__name__") if globals and not level else None
    if isinstance(importer, str) and importer.startswith("sklearn."):
        stand_in = _stand_in(importer, name, set(fromlist or ()))
        if stand_in is not None:
            return stand_in
    return _import(name, globals, locals, fromlist or (), level)


def _stand_in(importer: str, name: str, wanted: set[str]) -> Any:
    """What an import statement gets in place of its module. Any other form gets the real one."""
    if (importer, name) == ("sklearn.utils.fixes", "pandas") and not wanted:
        return _ModuleOnFirstUse(name) if util.find_spec(name) else None
    if _STATS in sys.modules:
        return None
    if name == _STATS and not wanted:
        return import_module("scipy")  # Which imports each of its parts on first use.
    if name == _STATS and wanted <= _PLAIN_STATS_FUNCTIONS:
        return SimpleNamespace(**{each: _stats_function_on_first_use(each) for each in wanted})
    if name == "scipy" and "stats" in wanted:
        scipy = _import(name, fromlist=list(wanted - {"stats"}))
        others = {each: getattr(scipy, each) for each in wanted - {"stats"}}
        return SimpleNamespace(stats=_ModuleOnFirstUse(_STATS), **others)
    return None
