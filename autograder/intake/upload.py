"""What intake hands to the worker."""

import bisect
import re
from pathlib import PurePosixPath

from msgspec import Struct, field

_IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+([\w., \t]*)", re.M)


class Source(Struct, frozen=True):
    text: str
    # For a notebook: each code cell's first line in the text, and the cell's number.
    cells: list[tuple[int, int]] = field(default_factory=list)

    def line(self, number: int) -> str:
        lines = self.text.split("\n")
        return lines[number - 1].strip() if 0 < number <= len(lines) else ""

    def imported_names(self) -> set[str]:
        """Every word of every import line. Generous, and needs no parsing."""
        return set(re.findall(r"\w+", " ".join(map(" ".join, _IMPORT.findall(self.text)))))


class Upload(Struct, frozen=True):
    """Files go by their path inside the upload, with forward slashes."""

    candidates: list[str]
    sources: dict[str, Source]  # The candidates and the helper modules that they import.
    data: dict[str, bytes] = field(default_factory=dict)
    # The template's data files, which go into the worker's folder over the student's own.
    provided: dict[str, bytes] = field(default_factory=dict)

    def imported_names(self) -> set[str]:
        return set().union(*(source.imported_names() for source in self.sources.values()))

    def place(self, file: str, line: int) -> str:
        cells = self.sources[file].cells
        if position := bisect.bisect_right(cells, line, key=lambda cell: cell[0]):
            start, number = cells[position - 1]
            return f"{file}, cell {number}, line {line - start + 1}"
        return f"{file}, line {line}"

    def helper(self, importer: str, module: str) -> str | None:
        """The file that `import module` means, next to the importer or in a folder above it."""
        path = module.replace(".", "/")
        for folder in PurePosixPath(importer).parents:
            for file in (f"{folder / path}.py", f"{folder / path}/__init__.py"):
                if file in self.sources and file != importer:
                    return file
        return None

    def has_package(self, importer: str, module: str) -> bool:
        path = module.replace(".", "/")
        prefixes = tuple(f"{folder / path}/" for folder in PurePosixPath(importer).parents)
        return any(file.startswith(prefixes) for file in self.sources)
