"""Comparing names, headings and ids that went through different systems."""

import re
import unicodedata
from collections.abc import Iterable


def plain_words(text: str) -> tuple[str, ...]:
    """Without case, accents or punctuation."""
    letters = re.sub(r"[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", text.casefold()))
    return tuple(re.findall(r"[^\W_]+", letters))


def name_key(name: str) -> tuple[str, ...]:
    """The same whether or not the family name comes first."""
    return tuple(sorted(plain_words(name)))


def plain_id(text: str) -> str:
    """Without the mark that Brightspace, or a spreadsheet, puts before an id."""
    return unicodedata.normalize("NFC", text).strip().lstrip("#'")


def _loose_id(text: str) -> str:
    """The same for 0123, 123 and 123.0, since a spreadsheet turns one into another."""
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", plain_id(text).casefold())


class IdIndex:
    """Finds positions in a list by id: an exact match, or else one that a spreadsheet altered."""

    def __init__(self, ids_of_each: Iterable[Iterable[str]]) -> None:
        self._exact: dict[str, set[int]] = {}
        self._loose: dict[str, set[int]] = {}
        for position, ids in enumerate(ids_of_each):
            for each in filter(plain_id, ids):
                self._exact.setdefault(plain_id(each), set()).add(position)
                self._loose.setdefault(_loose_id(each), set()).add(position)

    def find(self, wanted: str) -> list[int]:
        found = self._exact.get(plain_id(wanted)) or self._loose.get(_loose_id(wanted))
        return sorted(found or [])
