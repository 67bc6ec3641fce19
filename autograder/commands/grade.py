"""`autograder grade`"""

import argparse

from autograder.command import outputs_for
from autograder.errors import GraderFault, UsageError
from autograder.sandbox.launch import launching


def run(options: argparse.Namespace) -> int:
    if not options.path.exists():
        raise UsageError(f"There is no file or folder at {options.path}.")
    try:
        return _grade(options)
    except GraderFault as fault:
        from autograder.report.model import Report

        return outputs_for(options).deliver(Report(title="Autograder", fault=str(fault)))


def _grade(options: argparse.Namespace) -> int:
    with launching() as launcher:
        # These imports overlap those of the launcher's process, which are far heavier.
        from autograder.assignment import answer_folders, find_assignment

        assignment = find_assignment(options.assignment)
        private = answer_folders(assignment.root)
        launcher.prepare(assignment.settings, private)

        from autograder.intake.read import read_path
        from autograder.recording.cache import key_for
        from autograder.session import Session

        session = Session(
            options.path,
            lambda: read_path(options.path, assignment.settings, private),
            outputs_for(options),
        )
        return session.run(key_for(assignment), launcher, options.watch)
