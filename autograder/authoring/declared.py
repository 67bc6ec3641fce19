"""The checks as their docstrings and gradescope-utils' decorators declare them."""

import math
from functools import partial
from typing import Any, get_args

import pytest

from autograder.common.text import listing
from autograder.grading.key import Check
from autograder.grading.suite import Suite, marking
from autograder.report.model import Visibility


def _marking(item: pytest.Function, name: str, default: Any = None) -> Any:
    """A decorator on a class holds for each check in it that has none of its own."""
    for node in item.listchain():
        if isinstance(node, pytest.Class):
            default = getattr(node.obj, name, default)
    return marking(item.obj, name, default)


def describe(suite: Suite, name: str) -> Check:
    item = suite.items[name]
    mark = partial(_marking, item)
    weight, visibility = mark("__weight__", 0), mark("__visibility__", "visible")
    if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
        raise suite.fault(name, f"the weight must be a number from 0 up, not {weight!r}")
    if visibility not in get_args(Visibility):
        raise suite.fault(name, f"the visibility must be {listing(get_args(Visibility), 'or')}")
    column, order = mark("__leaderboard_column__"), mark("__leaderboard_sort_order__")
    if column and order not in ("asc", "desc"):
        raise suite.fault(name, "the leaderboard's order must be asc or desc")
    if not isinstance(hide_errors := mark("__hide_errors__", ""), str):
        raise suite.fault(name, "hide_errors takes a message")
    title = (item.obj.__doc__ or item.originalname).strip().splitlines()[0]
    variant = item.name.removeprefix(item.originalname)
    return Check(
        id=name,
        title=f"{title} {variant}".strip(),
        weight=float(weight),
        visibility=visibility,
        tags=list(map(str, mark("__tags__", ()))),
        number=mark("__number__", ""),
        hide_errors=hide_errors or ("This check failed." if mark("__hide_errors__") == "" else ""),
        leaderboard=(str(column), order) if column else None,
    )
