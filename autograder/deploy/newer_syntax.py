"""Finding syntax that the student's Python accepts and Gradescope's does not."""

import subprocess
import sys
import threading
from functools import lru_cache
from importlib import import_module

import msgspec

from autograder.intake.upload import Upload

MAX_NOTES = 5


class NewerSyntax:
    """Starts looking at once, in the background, so that the search overlaps the grading."""

    def __init__(self, upload: Upload, python: str) -> None:
        self.upload, self.python = upload, python
        self.found: dict[str, list[tuple[int, str]]] = {}
        self.trouble = ""  # Why the search could not be made.
        self.search = threading.Thread(target=self._search, daemon=True)
        self.search.start()

    def notes(self, main: str) -> list[str]:
        self.search.join()
        if self.trouble:
            return [self.trouble]
        helpers = sorted(self.found.keys() - set(self.upload.candidates))
        notes = [
            f"{self.upload.place(file, line)} will be a syntax error on Gradescope, and cost its "
            f"function's points. {message}."
            for file in (main, *helpers)
            for line, message in self.found.get(file, [])
        ]
        return list(dict.fromkeys(notes))[:MAX_NOTES]

    def _search(self) -> None:
        if sys.version_info[:2] <= tuple(map(int, self.python.split("."))):
            return
        try:
            for file, source in self.upload.sources.items():
                self.found[file] = _too_new(source.text, self.python)
        except (ImportError, FileNotFoundError):
            self.trouble = f"Install ruff to be warned of syntax that Python {self.python} lacks."
        except (OSError, subprocess.CalledProcessError):
            self.trouble = (
                "ruff is installed but does not run, so your code was not checked for syntax "
                f"that Python {self.python} lacks."
            )


@lru_cache(maxsize=64)
def _too_new(text: str, python: str) -> list[tuple[int, str]]:
    # ruff's package knows where pip put the program, with --user too.
    ruff = import_module("ruff.__main__").find_ruff_bin()
    options = ["--isolated", "--no-cache", "--exit-zero", "--select=E9", "--output-format=json"]
    command = [ruff, "check", *options, f"--target-version=py{python.replace('.', '')}", "-"]
    source = text.encode(errors="replace")
    found = subprocess.run(command, input=source, capture_output=True, check=True)
    return [
        (problem["location"]["row"], problem["message"])
        for problem in msgspec.json.decode(found.stdout)
        if f"Python {python}" in problem["message"]
    ]
