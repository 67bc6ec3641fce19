"""`autograder grade`"""

import argparse

from autograder.assignment import answer_folders, find_assignment
from autograder.command import outputs_for
from autograder.errors import GraderFault, UsageError
from autograder.report.model import Report
from autograder.sandbox.launch import launching


def run(options: argparse.Namespace) -> int:
    if not options.path.exists():
        raise UsageError(f"There is no file or folder at {options.path}.")
    try:
        return _grade(options)
    except GraderFault as fault:
        return outputs_for(options).deliver(Report(title="Autograder", fault=str(fault)))


def _grade(options: argparse.Namespace) -> int:
    assignment = find_assignment(options.assignment)
    private = answer_folders(assignment.root)
    with launching(assignment.settings, private) as launcher:
        # Imported while the launcher's process imports the far heavier libraries.
        from autograder.intake.read import read_path
        from autograder.recording.cache import key_for
        from autograder.session import Session

        session = Session(
            options.path,
            lambda: read_path(options.path, assignment.settings, private),
            outputs_for(options),
        )
        return session.run(key_for(assignment), launcher, options.watch)
