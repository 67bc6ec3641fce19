"""Text that people wrote: reading it, and making it safe to show."""

import re
import unicodedata
from collections.abc import Iterable

# Controls, direction overrides, lone surrogates and line separators.
_UNPRINTABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def decode(data: bytes, legacy: str = "cp1252") -> str:
    """The text, with its line ends as Python has them."""
    import logging

    from bs4 import UnicodeDammit

    logging.getLogger("bs4.dammit").disabled = True  # It complains of every empty file.
    text = UnicodeDammit(data, user_encodings=["utf-8", legacy]).unicode_markup or ""
    return re.sub(r"\r(\r?\n)?", "\n", text)


def printable(text: str) -> str:
    """Spell out each character that could steer a terminal or a page."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if char != "\n" and unicodedata.category(char) in _UNPRINTABLE else char
        for char in text.replace("\r\n", "\n").expandtabs(4)
    )


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + " [...]"


def listing(words: Iterable[str], conjunction: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'' if number == 1 else 's'}"
