"""Making the inputs of checks. Needed only for recording, so none of this ships."""

import inspect
import sys
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from hypothesis import strategies as st

from autograder.checks import takes
from autograder.common.source_imports import imports_for
from autograder.values import codec

if TYPE_CHECKING:
    from autograder.values.arrays import Array

__all__ = ["examples", "from_source", "has_distinct_axes", "matrices", "seeds"]

F = TypeVar("F", bound=Callable[..., Any])

RECIPES: dict[bytes, str] = {}
_PASSED_IN = ("set_score", "set_leaderboard_value")
_EVALUATED: dict[str, bytes] = {}


@dataclass
class Inputs:
    """Where a check's cases come from."""

    strategies: dict[str, st.SearchStrategy[Any]] = field(default_factory=dict)
    examples: list[dict[str, Any]] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


@dataclass
class InputDecorator:
    """Notes inputs on a check and leaves it unwrapped, so decorators combine in any order."""

    rows: list[tuple[tuple[Any, ...], dict[str, Any]]]
    are_strategies: bool = False

    def __call__(self, check: F) -> F:
        inputs = vars(check).setdefault("__inputs__", Inputs())
        code = inspect.unwrap(check).__code__
        own = [name for name in code.co_varnames[: code.co_argcount] if name not in _PASSED_IN]
        # As in Hypothesis, positional values go to the last parameters.
        rows = [dict(zip(own[::-1], args[::-1], strict=False)) | named for args, named in self.rows]
        if self.are_strategies:
            inputs.strategies |= rows[0]
        else:
            inputs.examples[:0] = rows
        inputs.names.update(*rows)
        return takes(*inputs.names)(check)


def examples(**columns: Iterable[Any]) -> InputDecorator:
    """Many fixed cases at once: one list of values for each parameter, all of one length.

    @examples(text=["", "a b"], count=[0, 2])
    """
    rows = zip(*columns.values(), strict=True)
    return InputDecorator([((), dict(zip(columns, row, strict=True))) for row in rows])


def from_source(source: str) -> Any:
    """The value of some Python whose last line is an expression.

    Feedback shows the source, with its imports, in the place of an input that is too long to write
    out. It may use what the calling file imports from a library.

        GRID = from_source("np.arange(10_000).reshape(100, 100)")
    """
    if source not in _EVALUATED:
        text = inspect.cleandoc(source)
        imports, namespace = imports_for(text, sys._getframe(1).f_globals)
        *setup, expression = text.splitlines()
        exec("\n".join(setup), namespace)
        _EVALUATED[source] = codec.encode(eval(expression, namespace), strict=True)
        RECIPES[_EVALUATED[source]] = "\n".join([*imports, text])
    return codec.decode(_EVALUATED[source], live=True)


def seeds() -> st.SearchStrategy[int]:
    """Evenly spread seeds for a random generator.

    Hypothesis favours simple values, so the first few cases of its own strategies are often the
    same in the kit and on Gradescope. Cases made from these seeds never are.

        @given(values=seeds().map(lambda seed: random.Random(seed).sample(range(99), 5)))
    """
    varied = st.binary(min_size=8, max_size=8).filter(lambda drawn: len(set(drawn)) > 6)
    return varied.map(zlib.crc32)


def has_distinct_axes(matrix: "Array") -> bool:
    """Whether its singular values are apart, so that each vector is fixed up to its sign.

    @given(data=matrices().filter(has_distinct_axes))
    """
    import numpy as np

    values = np.linalg.svd(matrix, compute_uv=False)
    return bool(-np.diff(values, append=0).max() > 1e-3 * values[0])


@st.composite
def matrices(
    draw: st.DrawFn, rows: tuple[int, int] = (3, 24), columns: tuple[int, int] = (2, 8)
) -> "Array":
    """Short decimals, with columns that are correlated and differ in centre and in spread.

    @given(data=matrices(rows=(5, 20), columns=(2, 4)))
    """
    import numpy as np

    height, width = draw(st.integers(*rows)), draw(st.integers(*columns))
    rng = np.random.default_rng([draw(seeds()), height, width])
    mixing = np.eye(width) + rng.normal(0, 0.5, (width, width))
    spread, centre = rng.uniform(1, 6, width), rng.uniform(-10, 20, width)
    return np.round(rng.normal(size=(height, width)) @ mixing * spread + centre, 2)
