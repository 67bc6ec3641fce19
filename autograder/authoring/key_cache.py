"""An assignment's keys, each recorded once for as long as nothing that shapes it changes."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from autograder.authoring.assignment import ENGINE, SETTINGS_FILE, Assignment
from autograder.common.errors import GraderFault
from autograder.common.files import cache_folder, write_atomically
from autograder.common.system import ONE_THREAD
from autograder.common.versions import installed_versions
from autograder.grading.key import Key, read_key

MAX_CACHED_KEYS = 60
RECORDING_SECONDS = 1800
_NOT_IN_A_KEY = ("__pycache__", "accepted", "bundled")


def key_for(assignment: Assignment, for_kit: bool = False, seed: int | None = None) -> Key:
    seed = assignment.settings.seed if seed is None else seed
    parts = assignment.root / SETTINGS_FILE, assignment.solutions, assignment.suite, ENGINE
    name = f"{digest_of(*parts)}-{seed}-{'kit' if for_kit else 'full'}.key"
    with suppress(OSError, GraderFault):
        return read_key((cache_folder() / name).read_bytes())
    if sys.stderr.isatty() and not for_kit:
        print("Recording the answer key. Later runs will reuse it.", file=sys.stderr)
    content = _record(assignment, seed, for_kit)
    with suppress(OSError):  # Without a cache, grading is only slower.
        write_atomically(cache_folder() / name, content)
        by_age = sorted(cache_folder().glob("*.key"), key=lambda path: -path.stat().st_mtime)
        for old in by_age[MAX_CACHED_KEYS:]:
            old.unlink()
    return read_key(content)


def _record(assignment: Assignment, seed: int, for_kit: bool) -> bytes:
    """In a new process, because what Hypothesis draws depends on the modules that are loaded."""
    steady = ONE_THREAD | {"PYTHONHASHSEED": "1"}
    with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
        output = Path(folder, "output")
        command = [sys.executable, "-m", "autograder.authoring.record"]
        command += [str(assignment.root), str(seed), "kit" if for_kit else "full", str(output)]
        with subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | steady,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as recorder:
            try:
                log = recorder.communicate(timeout=RECORDING_SECONDS)[0]
            except subprocess.TimeoutExpired:
                raise GraderFault(f"{assignment.suite}: recording the checks never ended") from None
            finally:
                recorder.kill()
        content = output.read_bytes() if output.exists() else log[-3000:]
    if recorder.returncode:
        raise GraderFault(content.decode(errors="replace") or "recording the key failed")
    return content


def digest_of(*places: Path) -> str:
    """Changes with these files and folders, and with the libraries."""
    versions = [*installed_versions().values(), *map(metadata.version, ("hypothesis", "scipy"))]
    digest = hashlib.sha256(repr(versions).encode())
    for place in places:
        for path in _files(place):
            content, name = path.read_bytes(), path.relative_to(place).as_posix()
            digest.update(os.fsencode(f"{name} {len(content)}") + content)
    return digest.hexdigest()[:32]


def _files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and path.name not in _NOT_IN_A_KEY and not path.name.startswith("."):
        for child in sorted(path.iterdir()):
            yield from _files(child)
