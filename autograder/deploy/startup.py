"""Starting a grader, as every entry point does."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from autograder.common.settings import Settings
from autograder.sandbox.launch import launching

if TYPE_CHECKING:
    from autograder.grader import Grader
    from autograder.grading.key import Key

T = TypeVar("T")


def run_grader(
    settings: Settings,
    get_key: Callable[[], "Key"],
    job: Callable[["Grader"], T],
    private: Sequence[Path] = (),
    must_confine: bool = False,
) -> T:
    """Run a job that may grade any number of submissions. Student code cannot read `private`.

    With `must_confine`, UsageError is raised where this computer cannot make sure of that.

    The workers' libraries take longer to import than all the rest, so that starts first. The
    engine is imported, and the key is fetched, in the meantime.
    """
    with launching() as launcher:
        launcher.prepare(settings, private, must_confine)
        from autograder.grader import with_grader

        return with_grader(get_key(), launcher, job)
