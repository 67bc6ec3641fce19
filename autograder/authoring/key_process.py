"""The process that makes one key, as far as its task asks. key_cache.py starts it.

checks   records the checks, and proves that the reference passes their replay
key      also runs the known mistakes
audit    also grades the other solutions
"""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from autograder.authoring.assignment import answer_folders, files_in, find_assignment
from autograder.authoring.files_read import files_read
from autograder.authoring.key_cache import CachedKey
from autograder.common.errors import GraderFault, UploadError
from autograder.sandbox.launch import launching

if TYPE_CHECKING:
    from autograder.authoring.own_grades import OwnGrades
    from autograder.grader import Grader


def _run(cached: CachedKey, task: str) -> object:
    assignment = cached.assignment
    with launching() as launcher:
        launcher.prepare(assignment.settings, answer_folders(assignment.root))
        # Imported while the launcher's process imports the workers' libraries.
        from autograder.grader import with_grader

        if checks := cached.checks():
            return with_grader(checks, launcher, lambda grader: _grade(cached, grader, task))
        from autograder.authoring.record import record

        with files_read(launcher.scratch, Path.cwd()) as read:
            checks = record(assignment, launcher, cached.seed, cached.for_kit)
        known = {*files_in(assignment.suite), *files_in(assignment.solutions)}
        known.update(assignment.template_data_files().values())
        cached.note_other_files([path for path in read if path not in known])
        return with_grader(checks, launcher, lambda new: _grade(cached, new, task, is_new=True))


def _grade(cached: CachedKey, grader: "Grader", task: str, is_new: bool = False) -> object:
    from autograder.authoring.own_grades import OwnGrades

    checks, own = grader.key, OwnGrades(cached, grader)
    try:
        if is_new:
            _prove_replay(own, grader)
            cached.save_checks(checks)
        if task == "checks":
            return checks
        mistakes = own.mistakes(checks.settings.functions)
        cached.save_mistakes(checks, mistakes)
        if task == "key":
            return cached.joined(checks, mistakes)
        from autograder.authoring.samples import grade_samples

        return grade_samples(own, cached.joined(checks, mistakes), cached.for_kit)
    finally:
        own.save()


def _prove_replay(own: "OwnGrades", grader: "Grader") -> None:
    from autograder.authoring.solutions import reference_upload

    suite, recorded = grader.suite, {check.id for check in grader.key.checks}
    for name in sorted(recorded ^ suite.items.keys()):
        cause = "is lost from" if name in recorded else "cannot be taken out of"
        raise suite.fault(name, f"it {cause} the key's copy of the suite. Write it as a plain def.")
    for check in own.of_solution(reference_upload(own.assignment)):
        if check.kind:
            cause = check.cause
            if "FileNotFoundError" in cause:
                cause = "Open a data file as data_file(NAME), or read each in a @recorded function."
            raise suite.fault(check.id, f"the reference fails it on replay. {cause}")


def main(root: str, seed: str, kind: str, task: str, output: str) -> int:
    gc.set_threshold(100_000)
    try:
        result = _run(CachedKey(find_assignment(Path(root)), kind == "kit", int(seed)), task)
    except (GraderFault, UploadError) as fault:
        Path(output).write_text(str(fault), encoding="utf-8")
        return 1
    Path(output).write_bytes(msgspec.msgpack.encode(result))
    gc.freeze()  # Skips the slow garbage collection at exit.
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
