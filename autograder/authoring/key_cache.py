"""An assignment's keys, each recorded once for as long as nothing that shapes it changes.

A key is cached in two entries, so that editing a mistake does not record the checks again: the
checks with their cases and answers, and how each known mistake fares on them.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import cache as once
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from autograder.authoring import cache
from autograder.authoring.assignment import ENGINE, Assignment, files_in
from autograder.common.errors import GraderFault
from autograder.common.system import ONE_THREAD
from autograder.grading.key import Key, Mistake

T = TypeVar("T")
Mistakes = dict[str, list[Mistake]]  # For each function whose mistakes have been run.
Task = Literal["checks", "key", "audit"]  # How much a key's process does: see key_process.py.

RECORDING_SECONDS = 1800


def key_for(assignment: Assignment, for_kit: bool = False, seed: int | None = None) -> Key:
    """The whole key, with all its mistakes."""
    cached = CachedKey(assignment, for_kit, seed)
    checks = cached.checks()
    if checks and (mistakes := cached.mistakes(checks)).keys() == checks.settings.functions.keys():
        return cached.joined(checks, mistakes)
    return cached.from_process("key", Key)


class _Checks(msgspec.Struct):
    key: Key
    other_files: dict[bytes, bytes]


class CachedKey:
    def __init__(self, assignment: Assignment, for_kit: bool = False, seed: int | None = None):
        self.assignment, self.for_kit = assignment, for_kit
        self.seed = assignment.settings.seed if seed is None else seed
        # What the suite read from outside its folder, as a @recorded function may.
        self.other_files: dict[bytes, bytes] = {}

    @cached_property
    def basis(self) -> str:
        """A digest of all that shapes the key, but for the suite and the mistakes."""
        assignment = self.assignment
        others = [assignment.solutions / name for name in ("accepted", "mistakes")]
        reference = [path for path in assignment.solutions.iterdir() if path not in others]
        return cache.digest(
            assignment.settings,
            self.seed,
            self.for_kit,
            _digests(assignment.solutions, reference),
            _digests(assignment.handouts, assignment.template_data_files().values()),
            _environment(),
        )

    @cached_property
    def _checks_name(self) -> str:
        suite = self.assignment.suite
        return f"{cache.digest(self.basis, _digests(suite, [suite]))}.key"

    @cached_property
    def _mistakes_digest(self) -> str:
        return cache.digest(_digests(self.assignment.solutions, self.assignment.mistakes()))

    def checks(self) -> Key | None:
        """The key without its mistakes."""
        entry = cache.load(self._checks_name, _Checks)
        if not entry or entry.other_files != self._digests_of(entry.other_files):
            return None
        self.other_files = entry.other_files
        return entry.key

    def recorded_checks(self) -> Key:
        if checks := self.checks():
            return checks
        checks = self.from_process("checks", Key)
        self.checks()  # For `other_files`.
        return checks

    def note_other_files(self, paths: list[Path]) -> None:
        """Files inside the assignment get relative names, so that a copy of it checks its own."""
        root = self.assignment.root
        names = [path.relative_to(root) if path.is_relative_to(root) else path for path in paths]
        self.other_files = self._digests_of(map(os.fsencode, names))

    def save_checks(self, checks: Key) -> None:
        self.save(self._checks_name, _Checks(checks, self.other_files))

    def mistakes(self, checks: Key) -> Mistakes:
        return cache.load(self._mistakes_name(checks), Mistakes) or {}

    def save_mistakes(self, checks: Key, mistakes: Mistakes) -> None:
        self.save(self._mistakes_name(checks), mistakes)

    def save(self, name: str, value: object) -> None:
        """Nothing is saved if a file was edited meanwhile, as the name would no longer fit."""
        now = CachedKey(self.assignment, self.for_kit, self.seed)
        if (now._checks_name, now._mistakes_digest) == (self._checks_name, self._mistakes_digest):
            cache.save(name, value)

    def joined(self, checks: Key, mistakes: Mistakes) -> Key:
        """The key with these mistakes. Its fingerprint does not depend on how many have run."""
        return replace(
            checks,
            mistakes=[
                each for name in checks.settings.functions for each in mistakes.get(name, [])
            ],
            fingerprint=cache.digest(checks.fingerprint, self._mistakes_digest)[:16],
        )

    def from_process(self, task: Task, result: type[T]) -> T:
        """A new process gives the suite a clean interpreter, with hashes that do not vary."""
        if sys.stderr.isatty() and not self.for_kit and not self.checks():
            print("Recording the answer key. Later runs will reuse it.", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
            output = Path(folder, "output")
            orders = [self.assignment.root, self.seed, "kit" if self.for_kit else "full", task]
            with subprocess.Popen(
                [
                    sys.executable,
                    "-m",
                    "autograder.authoring.key_process",
                    *map(str, orders),
                    output,
                ],
                cwd=folder,
                env=os.environ | ONE_THREAD | {"PYTHONHASHSEED": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ) as process:
                try:
                    log = process.communicate(timeout=RECORDING_SECONDS)[0]
                except subprocess.TimeoutExpired:
                    suite = self.assignment.suite
                    raise GraderFault(f"{suite}: recording the checks never ended") from None
                finally:
                    process.kill()
            content = output.read_bytes() if output.exists() else log[-3000:]
        if process.returncode:
            raise GraderFault(content.decode(errors="replace") or "recording the key failed")
        return msgspec.msgpack.decode(content, type=result)

    def _digests_of(self, names: Iterable[bytes]) -> dict[bytes, bytes]:
        paths = {name: self.assignment.root / os.fsdecode(name) for name in names}
        return {
            name: _digest(path) if os.path.isfile(path) else b"" for name, path in paths.items()
        }

    def _mistakes_name(self, checks: Key) -> str:
        parts = self._checks_name, checks.fingerprint, self._mistakes_digest
        return f"{cache.digest(*parts)}.mistakes"


def digest_of(*places: Path) -> str:
    """Changes with these files and folders, with the engine and with the installed libraries."""
    return cache.digest(_environment(), [_digests(place, [place]) for place in places])


def _digests(root: Path, places: Iterable[Path]) -> list[tuple[bytes, bytes]]:
    return sorted(
        (os.fsencode(path.relative_to(root)), _digest(path))
        for place in places
        for path in files_in(place)
    )


def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


@once
def _environment() -> str:
    """The engine's code, Python, and each installed package's version, since any may be used."""
    engine = [path for path in ENGINE.iterdir() if path.name not in ("bundled", "starter")]
    packages = {entry.name for folder in sys.path[1:] for entry in Path(folder).glob("*-info")}
    return cache.digest(_digests(ENGINE, engine), sys.version, sorted(packages))
