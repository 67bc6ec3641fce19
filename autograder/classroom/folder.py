"""The output folder, and its ledger: a SQLite file that records what earlier runs did.

The ledger has a digest of each file that was written, so that nobody else's is overwritten; each
submission's Report, so that unchanged work is not run again; and the last run's scores.
"""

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
from autograder.report.layout import some_of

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

    def check_writable(self, names: Iterable[str]) -> None:
        """Refuse before any grading if one of these files, or an earlier run's, is not ours."""
        self._require_ours(dict.fromkeys([*names, *self._written()]))

    def write(self, name: str, content: bytes) -> None:
        digest = _digest(content)
        if self._require_ours([name])[name] != digest:
            # Recorded first, so that a run killed in between leaves no file that the ledger lacks.
            self.ledger.execute("INSERT OR IGNORE INTO written VALUES (?, ?)", (name, digest))
            with self._explaining_locks(name):
                write_atomically(self.path / name, content)

    def keep_only(self, names: Collection[str]) -> None:
        """Remove what earlier runs wrote and this one will not, such as another export's pages."""
        for name in set(self._written()) - set(names):
            self._require_ours([name])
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
        """The scores of the last run that finished, by each row's key."""
        return dict(self.ledger.execute("SELECT name, score FROM scores"))

    def finish(self, scores: dict[str, float | None], works: Collection[str]) -> None:
        """Record this run's scores, and forget the Reports of work that is no longer here."""
        others = {work for (work,) in self.ledger.execute("SELECT work FROM reports")} - set(works)
        with self._transaction():
            self.ledger.executemany("DELETE FROM reports WHERE work = ?", zip(others))
            self.ledger.execute("DELETE FROM scores")
            self.ledger.executemany("INSERT INTO scores VALUES (?, ?)", scores.items())

    def remove_drafts(self) -> None:
        """Remove the half-written files of a run that was killed."""
        for place in ("", FEEDBACK, RESULTS):
            for draft in (self.path / place).glob(".*.draft"):
                if re.fullmatch(r"\..+\.(csv|xls|zip|html|json)\.\d+\.draft", draft.name):
                    draft.unlink()

    def upgrade_from_format_1(self) -> None:
        """Format 1 had the JSON results, with hidden checks, in feedback/, and kept no Reports.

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

    def _require_ours(self, names: Iterable[str]) -> dict[str, str | None]:
        """Refuse unless each file is absent or as a run wrote it. Returns their digests."""
        query = "SELECT 1 FROM written WHERE name = ? AND digest = ?"
        digests = {name: self._digest_on_disk(name) for name in names}
        present = [(name, digest) for name, digest in digests.items() if digest]
        self._refuse([row[0] for row in present if not self.ledger.execute(query, row).fetchone()])
        return digests

    def _refuse(self, theirs: list[str]) -> None:
        if theirs:
            raise UsageError(
                f"{self.path} has {some_of(theirs)}, which the autograder did not write or which "
                "was edited since. Nothing of yours is overwritten: move or rename it, or give "
                f"another --out. A change of score or a comment belongs in {ADJUSTMENTS}."
            )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
