"""The output folder. Its ledger says which files are ours, and which work is already done."""

import hashlib
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from autograder.classroom.student_result import StudentResult
from autograder.common.errors import UsageError
from autograder.common.files import write_atomically
from autograder.common.text import listing

FORMAT = 1
LEDGER = ".autograder-ledger"
FEEDBACK, RESULTS = "feedback", "results"

_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS written (name TEXT, digest TEXT, PRIMARY KEY (name, digest));
    CREATE TABLE IF NOT EXISTS graded (name TEXT PRIMARY KEY, digest TEXT, outcome BLOB);
    PRAGMA user_version = {FORMAT};
"""


@contextmanager
def output_folder(path: Path) -> Iterator["OutputFolder"]:
    for name in (FEEDBACK, RESULTS):
        (path / name).mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path / LEDGER, timeout=1, isolation_level=None)) as ledger:
        try:
            ledger.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF")
            if ledger.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise UsageError(f"{path} was written by a newer release of the autograder.")
            ledger.executescript(_SCHEMA)
        except sqlite3.Error as error:
            why = "another run is using it" if "locked" in str(error) else f"{LEDGER}: {error}"
            raise UsageError(f"Nothing can be written to {path}: {why}.") from error
        for draft in (*path.glob(".*.draft"), *path.glob("*/.*.draft")):
            if re.fullmatch(r"\..+\.(csv|html|json)\.\d+\.draft", draft.name):  # Of a killed run.
                draft.unlink()
        yield OutputFolder(path, ledger)


class OutputFolder:
    def __init__(self, path: Path, ledger: sqlite3.Connection) -> None:
        self.path, self.ledger = path, ledger

    def claim(self, names: Iterable[str]) -> None:
        """Refuse if one of these files is there and is not as we wrote it."""
        if theirs := [name for name in names if not self._is_free(name)]:
            more = [f"{len(theirs) - 3} more"] if len(theirs) > 3 else []
            raise UsageError(
                f"{self.path} has {listing(theirs[:3] + more)}, which the autograder did not write "
                "or which was edited since. Nothing of yours is overwritten: move or rename it, "
                "or give another --out."
            )

    def write(self, name: str, content: bytes) -> None:
        self.claim([name])
        # Noted first, so that a kill between the two steps leaves no file that seems a stranger's.
        self.ledger.execute("INSERT OR IGNORE INTO written VALUES (?, ?)", (name, _digest(content)))
        write_atomically(self.path / name, content)

    def finished(self, name: str) -> tuple[str, StudentResult] | None:
        """The digest of the work that this feedback is for, and how it did."""
        query = "SELECT digest, outcome FROM graded WHERE name = ?"
        row = self.ledger.execute(query, (name,)).fetchone()
        if not row or not all((self.path / file).exists() for file in feedback_files(name)):
            return None
        try:
            return row[0], msgspec.msgpack.decode(row[1], type=StudentResult)
        except msgspec.DecodeError:  # Another release's, so it is graded again.
            return None

    def finish(
        self, name: str, digest: str, outcome: StudentResult, pages: tuple[bytes, bytes]
    ) -> None:
        self.ledger.execute("DELETE FROM graded WHERE name = ?", (name,))
        for file, content in zip(feedback_files(name), pages, strict=True):
            self.write(file, content)
        if outcome.score is not None:
            row = name, digest, msgspec.msgpack.encode(outcome)
            self.ledger.execute("INSERT INTO graded VALUES (?, ?, ?)", row)

    def _is_free(self, name: str) -> bool:
        path = self.path / name
        if path.is_symlink() or not path.is_file():
            return not (path.is_symlink() or path.exists())
        query = "SELECT 1 FROM written WHERE name = ? AND digest = ?"
        return bool(self.ledger.execute(query, (name, _digest(path.read_bytes()))).fetchone())


def feedback_files(name: str) -> tuple[str, str]:
    return f"{name}.html", f"{RESULTS}/{Path(name).name}.json"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
