"""What intake hands to the worker."""

import bisect
import re
import sys
from functools import cached_property
from pathlib import PurePosixPath

from msgspec import Struct, field

from autograder.common.grouping import grouped

# An import statement, %run, an import by a function call, or a quoted "name.py".
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^()]*\)|[\w., \t]*)"
    r"|(?:%run |_magic\('run', |import_module\(|__import__\()(.*)"
    r"""|["'/]([\w -]{1,80})\.py["']""",
    re.M,
)
# A line that only IPython can read: %magic, !command, `files = !ls`, help? or a pasted prompt.
IPYTHON_SYNTAX = re.compile(
    r"^[ \t]*(?:(?:\w[\w, ]{0,80}= *)?(?:%%?[A-Za-z]|!!? ?[A-Za-z./{$])"
    r"|\?\??\w|[\w.%]+\?\??[ \t]*$)"
    r"|^(?:>>>|In \[\d+\]:) ",
    re.M,
)
# Libraries that are slow to import, each with a pattern for code that uses it.
_PRELOADS = {
    "numpy": r"numpy",
    "pandas": r"pandas|seaborn",
    "scipy.stats": r"scipy\.stats|from scipy import .{0,200}stats",
    "matplotlib.pyplot": r"matplotlib|seaborn|pylab|\.(plot\b|hist\(|boxplot\()",
    "IPython.display": r"(from|import) IPython",
    "IPython.core.inputtransformer2": IPYTHON_SYNTAX.pattern + r"|run_cell_magic",
}


class Source(Struct, frozen=True):
    text: str
    # For a notebook: each cell's first line in the text, and the cell's number.
    cells: list[tuple[int, int]] = field(default_factory=list)
    text_cells: list[int] = field(default_factory=list)  # By number. `text` has them as comments.
    prompts: dict[int, int] = field(default_factory=dict)  # The N of `In [N]`, by cell number.
    is_export: bool = False  # Of a notebook, by Colab, nbconvert or VS Code.
    written_by: str = ""  # The notebook that makes this file with %%writefile.

    @property
    def is_notebook(self) -> bool:
        return bool(self.cells) or self.is_export

    def line(self, number: int) -> str:
        lines = self.text.split("\n")
        return lines[number - 1].strip() if 0 < number <= len(lines) else ""

    def cell_at(self, line: int) -> tuple[int, int] | None:
        position = bisect.bisect_right(self.cells, line, key=lambda cell: cell[0])
        return self.cells[position - 1] if position else None

    def imported_names(self) -> set[str]:
        """Every word that may name an imported module. Found without parsing, so with extras."""
        return set(re.findall(r"\w+", " ".join(map(" ".join, _IMPORT.findall(self.text)))))


class Upload(Struct, frozen=True, dict=True):
    """Each file is named by its path inside the upload, with forward slashes."""

    candidates: list[str]  # The files from which the worker chooses the one to grade.
    sources: dict[str, Source]  # The candidates and the helper modules that they import.
    data: dict[str, bytes] = field(default_factory=dict)
    # The template's data files, which go into the worker's folder over the student's own.
    provided: dict[str, bytes] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)  # Unused files, and why.

    def imported_names(self) -> set[str]:
        return set().union(*(source.imported_names() for source in self.sources.values()))

    def preloads(self) -> list[str]:
        """The modules to import before the student's time starts to count."""
        text = "\n".join(source.text for source in self.sources.values())
        return [module for module, sign in _PRELOADS.items() if re.search(sign, text, re.M)]

    def place(self, file: str, line: int) -> str:
        if cell := self.sources[file].cell_at(line):
            return f"{file}, cell {cell[1]}, line {line - cell[0] + 1}"
        return f"{file}, line {line}"

    def helper(self, importer: str, module: str) -> str | None:
        """The file that `import module` means. Leading dots make it a relative import.

        It is beside the importer or in a folder above. Failing that it may be anywhere, since
        sys.path can be set in too many ways to follow.
        """
        path = module.lstrip(".").replace(".", "/")
        endings = (
            (f"{path}.py", f"{path}/__init__.py", f"{path}.ipynb") if path else ["__init__.py"]
        )
        for folder in _searched(importer, module):
            for file in (str(folder / ending) for ending in endings):
                if file in self.sources and file != importer:
                    return file
        if module.startswith(".") or module.partition(".")[0] in sys.stdlib_module_names:
            return None
        tails = tuple(f"/{ending}" for ending in endings)
        elsewhere = [
            file
            for file in self._by_module_name.get(path.rpartition("/")[2], [])
            if file.endswith(tails) and file != importer
        ]

        def is_in_a_named_folder(file: str) -> bool:
            return PurePosixPath(file).parent.name in self.sources[importer].text

        return max(elsewhere, key=is_in_a_named_folder, default=None)

    def imported(self, importer: str, module: str, graded: dict[str, str]) -> str | None:
        """As helper(), or else the file that is graded as that module, whatever its own name."""
        file = graded.get(module)
        return self.helper(importer, module) or (file if file != importer else None)

    def has_package(self, importer: str, module: str) -> bool:
        """Whether `import module` can mean a folder of the upload."""
        path = module.replace(".", "/")
        is_standard = module.partition(".")[0] in sys.stdlib_module_names
        return not is_standard and any(f"/{path}/" in f"/{file}" for file in self.sources)

    @cached_property
    def _by_module_name(self) -> dict[str, list[str]]:
        """Cached, so it must not be used while intake is still adding sources."""
        return grouped(self.sources, lambda f: PurePosixPath(f.removesuffix("/__init__.py")).stem)


def _searched(importer: str, module: str) -> list[PurePosixPath]:
    """The one folder that a relative import's dots mean, or else each one above the importer."""
    folders = list(PurePosixPath(importer).parents)
    level = len(module) - len(module.lstrip("."))
    return folders[level - 1 : level] if level else folders
