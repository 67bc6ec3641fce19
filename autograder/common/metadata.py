"""Reading a platform's metadata, where any part may be missing or of another type."""

import math
from typing import Any

import msgspec


def at(value: Any, *path: str) -> Any:
    """The value under these nested keys, or None."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def listed_at(value: Any, name: str) -> list[Any]:
    found = at(value, name)
    return found if isinstance(found, list) else []


def number(value: Any) -> float | None:
    """A finite number, which may be written as text, or None."""
    try:
        number = msgspec.convert(value, float, strict=False)
    except msgspec.ValidationError:
        return None
    return number if math.isfinite(number) else None
