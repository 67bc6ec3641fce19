"""Recording a key. It runs as a process of its own, which key_cache.py starts."""

import ast
import gc
import math
import sys
from collections import Counter
from pathlib import Path

import hypothesis
import pytest

from autograder.authoring.assignment import Assignment, find_assignment
from autograder.authoring.declared import describe
from autograder.authoring.record_calls import RecordingAnswers
from autograder.authoring.record_cases import CaseRecorder, noting_example, noting_given
from autograder.authoring.refusals import refuse_unsound_checks
from autograder.authoring.solutions import known_mistakes, reference_upload
from autograder.authoring.strip import stripped_suite
from autograder.common.errors import GraderFault, UploadError
from autograder.feedback.known_mistakes import identifies_a_cause
from autograder.grader import Grader, with_grader
from autograder.grading.key import Key, Mistake, key_bytes
from autograder.grading.suite import Suite, with_suite
from autograder.inputs import RECIPES
from autograder.intake.upload import Upload
from autograder.sandbox.launch import Launcher, launching
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget


def record(assignment: Assignment, seed: int, for_kit: bool) -> Key:
    with launching() as launcher:
        launcher.prepare(assignment.settings)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(hypothesis, "given", noting_given)
            patch.setattr(hypothesis, "example", noting_example)
            key = with_suite(
                assignment.suite,
                lambda suite: _record_checks(assignment, suite, launcher, seed, for_kit),
            )
        # Mistakes are loaded only now, so that they cannot sway what is drawn.
        with_grader(key, launcher, lambda grader: _replay(assignment, grader))
    return key


def _record_checks(
    assignment: Assignment, suite: Suite, launcher: Launcher, seed: int, for_kit: bool
) -> Key:
    settings, answers = assignment.settings, RecordingAnswers()
    refuse_unsound_checks(suite)
    checks = sorted(
        (describe(suite, name) for name in suite.items),
        key=lambda check: (check.visibility != "visible", check.is_secret),
    )
    kept = [check for check in checks if check.visibility == "visible" or not for_kit]
    reference = _open_reference(assignment, launcher)
    for check in checks:
        recorder = answers if check in kept else RecordingAnswers()
        CaseRecorder(suite, check, reference, recorder, f"{seed} {for_kit}").record()
    reference.close()
    left_out: dict[str, float] = {}
    numbered: Counter[str] = Counter()
    functions = list(settings.functions)
    for check in checks:
        numbered[check.function] += 1
        automatic = f"{functions.index(check.function) + 1}.{numbered[check.function]}"
        check.number = check.number or automatic
        if check not in kept:
            left_out[check.function] = left_out.get(check.function, 0) + check.weight
    for function in functions:
        if not numbered[function]:
            raise GraderFault(f"{assignment.suite}: no check grades {function}.")
    return Key(
        settings=settings,
        suite=stripped_suite(suite, {check.id for check in kept}),
        checks=sorted(kept, key=lambda check: functions.index(check.function)),
        values=answers.values,
        answers=list(answers.answers.items()),
        recipes={
            answers.positions[v]: text for v, text in RECIPES.items() if v in answers.positions
        },
        parameters=_parameters(reference.upload, functions),
        left_out=left_out,
    )


def _open_reference(assignment: Assignment, launcher: Launcher) -> Program:
    reference = Program(launcher, reference_upload(assignment), assignment.settings)
    reference.open(math.inf)
    _refuse_unclean(reference, assignment.reference)
    return reference


def _refuse_unclean(program: Program, path: Path) -> None:
    for block in program.outline.broken:
        raise GraderFault(f"{path}, line {block.place.line}: {block.error}")
    for stumble in program.stumbles.values():
        cause = getattr(stumble.cause, "message", "it was stopped")
        raise GraderFault(f"{path}, line {stumble.place.line}: {cause}")


def _parameters(reference: Upload, functions: list[str]) -> dict[str, list[str]]:
    found = {
        node.name: [each.arg for each in node.args.posonlyargs + node.args.args]
        for source in reference.sources.values()
        for node in ast.parse(source.text).body
        if isinstance(node, ast.FunctionDef)
    }
    return {function: found.get(function, []) for function in functions}


def _replay(assignment: Assignment, grader: Grader) -> None:
    """Prove that the key replays, then add how each known mistake fares on it."""
    report = grader.grade(lambda: reference_upload(assignment), any_reading=True)
    for result in report.results:
        if result.failure and result.id in grader.suite.items:
            cause = f"{result.failure.summary} {result.failure.trace}"
            if "FileNotFoundError" in cause:
                cause = "Data files are not in the key: read each in a @recorded function."
            raise grader.suite.fault(result.id, f"the reference fails it on replay. {cause}")
    for known in known_mistakes(assignment):
        reading = next(iter(assignment.settings.functions[known.function].readings), "")
        traces = []
        for upload in known.variants.values():
            with grader.opened(upload) as program:
                _refuse_unclean(program, known.path)
                budget = Budget(assignment.settings.limits.function_seconds, math.inf)
                attempt = grader.scorer(program).under_reading(known.function, reading, budget)
                attempt.complete()
            for run in attempt.runs:
                if run.failure and run.failure.kind == "fault":
                    raise GraderFault(f"{run.failure.trace} (while grading {known.path.name})")
            if attempt.is_complete() and identifies_a_cause(attempt.trace()):
                traces.append(attempt.trace())
        if traces:
            grader.key.mistakes.append(Mistake(known.path.stem, known.function, known.hint, traces))


def main(root: str, seed: str, kind: str, output: str) -> int:
    gc.set_threshold(100_000)
    try:
        key = record(find_assignment(Path(root)), int(seed), for_kit=kind == "kit")
    except (GraderFault, UploadError) as fault:
        Path(output).write_text(str(fault), encoding="utf-8")
        return 1
    Path(output).write_bytes(key_bytes(key))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
