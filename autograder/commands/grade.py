"""`autograder grade`"""

import argparse
from functools import cache
from typing import TYPE_CHECKING

from autograder.authoring.assignment import find_assignment
from autograder.common.errors import GraderFault, UsageError
from autograder.deploy.command_line import outputs_for
from autograder.deploy.startup import run_grader

if TYPE_CHECKING:
    from autograder.authoring.key_cache import CachedKey
    from autograder.grader import Grader


def run(options: argparse.Namespace) -> int:
    if not options.path.exists():
        raise UsageError(f"There is no file or folder at {options.path}.")
    try:
        return _grade(options)
    except GraderFault as fault:
        from autograder.report.model import Report

        return outputs_for(options).deliver(Report(title="Autograder", fault=str(fault)))


def _grade(options: argparse.Namespace) -> int:
    assignment = find_assignment(options.assignment)
    path = options.path

    # These two import what they need late, while the workers' far heavier libraries load.
    @cache
    def cached_key() -> "CachedKey":
        from autograder.authoring.key_cache import CachedKey

        return CachedKey(assignment)

    def job(grader: "Grader") -> int:
        from autograder.authoring.lazy_mistakes import LazyGrader
        from autograder.deploy.session import Session

        session = Session(path, lambda: assignment.read(path), outputs_for(options))
        return session.run(LazyGrader(cached_key(), grader), options.watch)

    return run_grader(
        assignment.settings,
        lambda: cached_key().recorded_checks(),
        job,
        assignment.private_from(path),
        must_confine=not (options.trust or assignment.owns(path)),
    )
