"""Comparing names, headings and ids that went through different systems."""

import re
import unicodedata


def plain_words(text: str) -> tuple[str, ...]:
    """Without case, accents or punctuation."""
    letters = re.sub(r"[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", text.casefold()))
    return tuple(re.findall(r"[^\W_]+", letters))


def plain_id(text: str) -> str:
    """Without the mark that Brightspace, or a spreadsheet, puts before an id."""
    return unicodedata.normalize("NFC", text).strip().lstrip("#'")


def loose_id(text: str) -> str:
    """Alike for 0123, 123 and 123.0, since a spreadsheet turns one into another."""
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", plain_id(text).casefold())


class IdIndex:
    """Finds things by any of their ids: as written, or failing that, as a spreadsheet left it."""

    def __init__(self) -> None:
        self._exact: dict[str, set[int]] = {}
        self._loose: dict[str, set[int]] = {}

    def add(self, position: int, *ids: str) -> None:
        for each in filter(plain_id, ids):
            self._exact.setdefault(plain_id(each), set()).add(position)
            self._loose.setdefault(loose_id(each), set()).add(position)

    def find(self, wanted: str) -> list[int]:
        return sorted(self._exact.get(plain_id(wanted)) or self._loose.get(loose_id(wanted)) or [])
