"""The output folder. Its ledger says which files are ours, and which work is already done."""

import hashlib
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from autograder.classroom.adjustments import ADJUSTMENTS
from autograder.common.errors import UsageError
from autograder.common.files import write_atomically
from autograder.common.text import listing

FORMAT = 2
LEDGER = ".autograder-ledger"
FEEDBACK, RESULTS = "feedback", "results"

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS written (name TEXT, digest TEXT, PRIMARY KEY (name, digest));
    CREATE TABLE IF NOT EXISTS reports (work TEXT PRIMARY KEY, digest TEXT, report BLOB);
    CREATE TABLE IF NOT EXISTS scores (name TEXT PRIMARY KEY, score REAL);
"""


@contextmanager
def output_folder(path: Path) -> Iterator["OutputFolder"]:
    for name in (FEEDBACK, RESULTS):
        (path / name).mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path / LEDGER, timeout=1, isolation_level=None)) as ledger:
            ledger.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF")
            version = ledger.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise UsageError(f"{path} was written by a newer release of the autograder.")
            ledger.executescript(_SCHEMA)
            folder = OutputFolder(path, ledger)
            if version == 1:
                folder.upgrade_from_format_1()
            ledger.execute(f"PRAGMA user_version = {FORMAT}")
            folder.remove_drafts()
            yield folder
    except sqlite3.Error as error:
        raise UsageError(_about_the_ledger(path, error)) from error


def _about_the_ledger(path: Path, error: sqlite3.Error) -> str:
    if "locked" in str(error):
        return f"Nothing can be written to {path}: another run is using it."
    if re.search("full|readonly|unable to open|I/O", str(error)):
        return f"Nothing can be written to {path}: {error}."
    return (
        f"{path / LEDGER}, the record of which files the autograder wrote, is damaged ({error}). "
        f"Your other files are unharmed. Give a new --out, and copy {ADJUSTMENTS} into it."
    )


def page_file(name: str) -> str:
    return f"{FEEDBACK}/{name}.html"


def results_file(name: str) -> str:
    return f"{RESULTS}/{name}.json"


class OutputFolder:
    def __init__(self, path: Path, ledger: sqlite3.Connection) -> None:
        self.path, self.ledger = path, ledger

    def claim(self, names: Iterable[str]) -> None:
        """Refuse if one of these files, or one of an earlier run, is not as we wrote it."""
        wanted = dict.fromkeys([*names, *self._written()])
        self._refuse(
            [name for name in wanted if not self._is_ours(name, self._digest_on_disk(name))]
        )

    def write(self, name: str, content: bytes) -> None:
        present, digest = self._digest_on_disk(name), _digest(content)
        self._refuse([] if self._is_ours(name, present) else [name])
        if present != digest:
            # Noted first, so that a kill between the two leaves no file that seems a stranger's.
            self.ledger.execute("INSERT OR IGNORE INTO written VALUES (?, ?)", (name, digest))
            with self._explaining_locks(name):
                write_atomically(self.path / name, content)

    def keep_only(self, names: Collection[str]) -> None:
        """Remove what earlier runs wrote and this one will not, such as another export's pages."""
        for name in set(self._written()) - set(names):
            self._refuse([] if self._is_ours(name, self._digest_on_disk(name)) else [name])
            with self._explaining_locks(name):
                (self.path / name).unlink(missing_ok=True)
            self.ledger.execute("DELETE FROM written WHERE name = ?", (name,))

    def kept_report(self, work: str) -> tuple[str, bytes]:
        """The digest of what was last graded under this key, and its Report."""
        query = "SELECT digest, report FROM reports WHERE work = ?"
        digest, report = self.ledger.execute(query, (work,)).fetchone() or ("", b"")
        return digest, report

    def keep_report(self, work: str, digest: str, report: bytes) -> None:
        row = work, digest, report
        self.ledger.execute("INSERT OR REPLACE INTO reports VALUES (?, ?, ?)", row)

    def earlier_scores(self) -> dict[str, float | None]:
        """Those of the last run that finished, by each row's key."""
        return dict(self.ledger.execute("SELECT name, score FROM scores"))

    def finish(self, scores: dict[str, float | None], works: Collection[str]) -> None:
        others = {work for (work,) in self.ledger.execute("SELECT work FROM reports")} - set(works)
        with self._transaction():
            self.ledger.executemany("DELETE FROM reports WHERE work = ?", zip(others))
            self.ledger.execute("DELETE FROM scores")
            self.ledger.executemany("INSERT INTO scores VALUES (?, ?)", scores.items())

    def remove_drafts(self) -> None:
        """Those of a run that was killed while it wrote."""
        for place in ("", FEEDBACK, RESULTS):
            for draft in (self.path / place).glob(".*.draft"):
                if re.fullmatch(r"\..+\.(csv|xls|zip|html|json)\.\d+\.draft", draft.name):
                    draft.unlink()

    def upgrade_from_format_1(self) -> None:
        """It had each student's JSON, hidden checks and all, in feedback/, and kept no Reports.

        If this is stopped halfway, the next run goes on from there.
        """
        moves = {
            name: results_file(Path(name).stem)
            for name in self._written()
            if name.startswith(f"{FEEDBACK}/") and name.endswith(".json")
        }
        present = {old: new for old, new in moves.items() if (self.path / old).exists()}
        self._refuse([new for new in present.values() if (self.path / new).exists()])
        for old, new in present.items():
            (self.path / old).rename(self.path / new)
        with self._transaction():
            renaming = "UPDATE OR REPLACE written SET name = ? WHERE name = ?"
            self.ledger.executemany(renaming, [(new, old) for old, new in moves.items()])
            for name, outcome in self.ledger.execute("SELECT name, outcome FROM graded").fetchall():
                with suppress(msgspec.DecodeError):  # It only serves the list of changed scores.
                    row = Path(name).name, msgspec.msgpack.decode(outcome)["score"]
                    self.ledger.execute("INSERT INTO scores VALUES (?, ?)", row)
            self.ledger.execute("DROP TABLE graded")
            self.ledger.execute(f"PRAGMA user_version = {FORMAT}")

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self.ledger.execute("BEGIN")
        with self.ledger:
            yield

    @contextmanager
    def _explaining_locks(self, name: str) -> Iterator[None]:
        try:
            yield
        except PermissionError as error:
            raise UsageError(
                f"{self.path / name} cannot be replaced. If it is open in Excel or elsewhere, "
                "close it and run the same command again. Nothing will be graded twice."
            ) from error

    def _written(self) -> list[str]:
        return [name for (name,) in self.ledger.execute("SELECT DISTINCT name FROM written")]

    def _digest_on_disk(self, name: str) -> str | None:
        path = self.path / name
        if path.is_symlink() or not path.is_file():
            return "not a file" if path.is_symlink() or path.exists() else None
        # Opened for writing too, so that Excel's lock shows before any grading.
        with self._explaining_locks(name), path.open("r+b") as file:
            return _digest(file.read())

    def _is_ours(self, name: str, digest: str | None) -> bool:
        query = "SELECT 1 FROM written WHERE name = ? AND digest = ?"
        return digest is None or bool(self.ledger.execute(query, (name, digest)).fetchone())

    def _refuse(self, theirs: list[str]) -> None:
        if theirs:
            more = [f"{len(theirs) - 3} more"] if len(theirs) > 3 else []
            raise UsageError(
                f"{self.path} has {listing(theirs[:3] + more)}, which the autograder did not write "
                "or which was edited since. Nothing of yours is overwritten: move or rename it, "
                f"or give another --out. A change of score or a comment belongs in {ADJUSTMENTS}."
            )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
