"""Choosing how workers are started, and clearing up after them."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.common import system
from autograder.sandbox.forker import Forker
from autograder.sandbox.launcher import Launcher, blaming_the_machine
from autograder.sandbox.spawner import Spawner


@contextmanager
def launching() -> Iterator[Launcher]:
    """Importing the libraries takes longer than all the rest, so do this first of all."""
    with blaming_the_machine():
        scratch = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
    try:
        scratch.chmod(0o711)
        with blaming_the_machine():
            launcher = Forker(scratch) if system.CAN_FORK else Spawner(scratch)
        try:
            yield launcher
        finally:
            launcher.close()
    finally:
        system.remove(scratch)
