"""Values in a few words or lines, for feedback."""

import datetime as dt
import io
import os
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from pathlib import PurePath
from typing import Any

from autograder.common.text import clip, counted
from autograder.values.arrays import is_numpy, is_sparse, is_table
from autograder.values.stand_ins import Fitted, Unsupported

MAX_SHOWN = 800
MAX_ITEMS = 24
MAX_TEXT = 200

_KINDS: tuple[tuple[Any, str], ...] = (
    (bool, "a bool"),
    (str, "a string"),
    (bytes | bytearray, "bytes"),
    (Decimal, "a Decimal"),
    (Fraction, "a Fraction"),
    (int | float | complex, "a number"),
    (dt.datetime, "a date and time"),
    (dt.date, "a date"),
    (dt.time, "a time of day"),
    (dt.timedelta, "a duration"),
    (PurePath, "a path"),
    (io.StringIO, "a text stream"),
    (io.BytesIO, "a byte stream"),
)
_ARRAY_CONTENTS = {"b": "of bools ", "O": "of objects ", "M": "of dates ", "m": "of durations "}
_BRACKETS = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", dict: "{}"}


def kind_of(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, Fitted):
        return f"a {clip(value.kind, 60)} model"
    if is_numpy(value):
        holding = _ARRAY_CONTENTS.get(value.dtype.kind, "")
        return f"an array {holding}of shape {value.shape}"
    if is_table(value) or is_sparse(value):
        name = type(value).__name__ if is_table(value) else "sparse matrix"
        return f"a {name} of shape {value.shape}"
    for container in _BRACKETS:
        if isinstance(value, container):
            return f"a {container.__name__} of {counted(len(value), 'item')}"
    if is_numpy(value, "number"):
        return "a number"
    for kind, words in _KINDS:
        if isinstance(value, kind):
            return words
    # A handle knows the class of the object that it stands for.
    name = getattr(value, "_class", type(value).__name__)
    name = value.kind if isinstance(value, Unsupported) else name
    return f"an object of type {clip(name, 60)}"


def shown(value: Any) -> str:
    if is_table(value):
        return clip(f"{kind_of(value)}\n{shown_rows(value)}", MAX_SHOWN + 100)
    if is_numpy(value) and value.ndim:
        return clip(f"{kind_of(value)}\n{_numbers(value)}", MAX_SHOWN)
    if isinstance(value, str) and "\n" in value.rstrip("\n") and len(value) < MAX_SHOWN:
        return f"a string of {counted(len(value.splitlines()), 'line')}\n{value}"
    return clip(brief(value), MAX_SHOWN)


def brief(value: Any, depth: int = 3) -> str:
    """On one line. Whatever is left out is counted, so that it is plain that there is more."""
    if is_numpy(value, "number", "bool_") or (is_numpy(value) and not value.ndim):
        value = value.item()
    if is_numpy(value) and value.size <= MAX_ITEMS and depth:
        return f"array({brief(value.tolist(), depth - 1 + value.ndim)})"
    if is_numpy(value) or is_table(value) or is_sparse(value):
        return f"<{kind_of(value)}>"
    if isinstance(value, str | bytes) and len(value) > MAX_TEXT:
        return f"{value[:MAX_TEXT]!r} ... ({len(value):,} in all)"
    if isinstance(value, io.StringIO | io.BytesIO):
        return f"{type(value).__name__}({brief(value.getvalue())})"
    for container, brackets in _BRACKETS.items():
        if isinstance(value, container) and value:
            if not depth:
                return f"<{kind_of(value)}>"
            return f"{brackets[0]}{_items(value, depth - 1)}{brackets[1]}"
    return clip(repr(value), MAX_TEXT + 50)


def around_first_difference(actual: Any, expected: Any) -> tuple[str, str, int]:
    """Two texts, each cut to the part where they first differ, and that position."""
    position = len(os.path.commonprefix([actual, expected]))  # noqa: RUF071
    start, end = max(position - 20, 0), position + 30

    def part(text: Any) -> str:
        return f"{'...' * bool(start)}{text[start:end]!r}{'...' * (len(text) > end)}"

    return part(actual), part(expected), position


def _items(container: Any, depth: int) -> str:
    most = MAX_ITEMS if depth > 1 else MAX_ITEMS // 2
    ordered = sorted(container, key=repr) if isinstance(container, set | frozenset) else container
    words = [
        brief(item, depth)
        + (f": {brief(container[item], depth)}" if isinstance(container, dict) else "")
        for item in islice(ordered, most)
    ]
    if len(container) > most:
        words.append(f"... ({len(container):,} in all)")
    return ", ".join(words) + "," * (isinstance(container, tuple) and len(container) == 1)


def shown_rows(table: Any) -> str:
    frame = (
        table.to_frame(_cell("" if table.name is None else table.name))
        if table.ndim == 1
        else table
    )
    rows = frame.iloc[: 8 if len(frame) <= 8 else 5, :8]
    cells = rows.astype(object).apply(lambda column: column.map(_cell))
    cells.index, cells.columns = (labels.map(_cell) for labels in (rows.index, rows.columns))
    text = cells.to_string(line_width=76) if cells.size else f"columns: {brief(list(frame))}"
    return f"{text}\n..." if rows.shape != frame.shape else str(text)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.8g}"
    is_plain = isinstance(value, str | dt.date | dt.time | dt.timedelta)
    return clip(" ".join((str(value)[:99] if is_plain else brief(value, 1)).splitlines()), 24)


def _numbers(array: Any) -> str:
    import numpy as np

    if array.ndim > 3:
        return "[...]"
    return np.array2string(
        array,
        max_line_width=76,
        precision=4,
        suppress_small=True,
        threshold=MAX_ITEMS,
        edgeitems=2 if array.ndim == 3 else 3,
        formatter={"object": lambda item: brief(item, 1)},
    )
