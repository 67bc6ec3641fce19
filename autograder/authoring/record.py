"""Recording a key. It runs as a process of its own, which key_cache.py starts."""

import ast
import gc
import math
import re
import sys
from collections import Counter
from pathlib import Path

import hypothesis
import pytest
from msgspec.structs import replace

from autograder.authoring.assignment import Assignment, find_assignment
from autograder.authoring.declared import describe
from autograder.authoring.record_calls import RecordingAnswers
from autograder.authoring.record_cases import (
    CaseRecorder,
    default_to_few_cases,
    noting_example,
    noting_given,
)
from autograder.authoring.refusals import refuse_unsound_checks
from autograder.authoring.solutions import known_mistakes, reference_upload
from autograder.authoring.strip import stripped_suite
from autograder.common.errors import GraderFault, UploadError
from autograder.feedback.known_mistakes import identifies_a_cause
from autograder.grader import Grader, with_grader
from autograder.grading.answers import Answers
from autograder.grading.calls import CallContext
from autograder.grading.exceptions import NoResult
from autograder.grading.key import Allowance, Key, Mistake, key_bytes
from autograder.grading.solution import Kinds, action
from autograder.grading.suite import Suite, with_suite
from autograder.inputs import RECIPES
from autograder.intake.upload import Upload
from autograder.sandbox.launch import Launcher, launching
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget
from autograder.worker.parse import parse


def record(assignment: Assignment, seed: int, for_kit: bool) -> Key:
    with launching() as launcher:
        launcher.prepare(assignment.settings)
        # One plays the student. Each has a worker of its own, so neither can disturb the other.
        references = _open_reference(assignment, launcher), _open_reference(assignment, launcher)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(hypothesis, "given", noting_given)
            patch.setattr(hypothesis, "example", noting_example)
            default_to_few_cases()
            key = with_suite(
                assignment.suite,
                assignment.settings,
                _kinds_of_names(references[1]),
                lambda suite: _record_checks(assignment, suite, references, seed, for_kit),
            )
        for reference in references:
            reference.close()
        # Mistakes are loaded only now, so that they cannot sway what is drawn.
        with_grader(key, launcher, lambda grader: _replay(assignment, grader))
    return key


def _record_checks(
    assignment: Assignment,
    suite: Suite,
    references: tuple[Program, Program],
    seed: int,
    for_kit: bool,
) -> Key:
    settings, provided = assignment.settings, references[0].upload.provided
    answers, unkept = (RecordingAnswers(assignment.suite / "data", provided) for _ in range(2))
    refuse_unsound_checks(suite)
    checks = sorted(
        (describe(suite, name) for name in suite.items),
        key=lambda check: (check.visibility != "visible", check.is_secret),
    )
    kept = [check for check in checks if check.visibility == "visible" or not for_kit]
    for check in checks:
        recorder = answers if check in kept else unkept
        CaseRecorder(suite, check, references, recorder, f"{seed} {for_kit}").record()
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
    source = stripped_suite(suite, {check.id for check in kept})
    # Of the reference's names, the key holds only those that its checks mention.
    words = {*functions, *re.findall(r"\w+", " ".join(source.values()))}
    return Key(
        settings=replace(
            settings, preload=list(dict.fromkeys([*settings.preload, *sorted(answers.modules)]))
        ),
        suite=source,
        checks=sorted(kept, key=lambda check: functions.index(check.function)),
        values=answers.values,
        answers=list(answers.answers.items()),
        recipes={
            answers.positions[v]: text for v, text in RECIPES.items() if v in answers.positions
        },
        parameters=_parameters(references[0].upload, words),
        provided=provided,
        files=answers.files,
        allowance=answers.allowance,
        kinds={
            module: {name: kind for name, kind in kinds.items() if name in words}
            for module, kinds in suite.kinds.items()
        },
        left_out=left_out,
    )


def _open_reference(assignment: Assignment, launcher: Launcher) -> Program:
    upload = replace(reference_upload(assignment), provided=assignment.template_data())
    reference = Program(launcher, upload, assignment.settings)
    reference.open()
    reference.run_budget.seconds = math.inf  # It serves every check, and so more than one run.
    _refuse_unclean(reference, assignment.reference)
    for part, (rule, place) in reference.outline.breaches.items():
        path = assignment.solutions / place.file
        raise GraderFault(f"{path}, line {place.line}: {part} uses {rule}, which it must not.")
    return reference


def _kinds_of_names(reference: Program) -> Kinds:
    """A module that holds only a script is not run for this."""
    settings = reference.settings
    context = CallContext(reference, Answers([], [], {}, Allowance()), Budget(math.inf), {})
    context.begin_case("", "")
    kinds: Kinds = {part.module or settings.module: {} for part in settings.functions.values()}
    for name, part in settings.functions.items():
        module = part.module or settings.module
        if not part.script and name not in kinds[module]:
            try:
                kinds[module] = context.student.call("", action("kinds_of_names"), (module,)).result
            except NoResult:
                raise GraderFault(f"reference_solution has no {module}.py for {name}.") from None
    return kinds


def _refuse_unclean(program: Program, path: Path) -> None:
    for block in program.outline.broken:
        raise GraderFault(f"{path}, line {block.place.line}: {block.error}")
    for stumble in program.stumbles.values():
        cause = getattr(stumble.cause, "message", "it was stopped")
        raise GraderFault(f"{path}, line {stumble.place.line}: {cause}")


def _parameters(reference: Upload, wanted: set[str]) -> dict[str, list[str]]:
    """Of functions and classes by name, and of methods as ".name()"."""

    def names(function: ast.FunctionDef) -> list[str]:
        return [each.arg for each in function.args.posonlyargs + function.args.args]

    found = {}
    for file, source in reference.sources.items():
        for node in parse(file, source).statements:
            if isinstance(node, ast.FunctionDef) and node.name in wanted:
                found[node.name] = names(node)
            elif isinstance(node, ast.ClassDef) and node.name in wanted:
                for method in node.body:
                    if isinstance(method, ast.FunctionDef) and method.name in (*wanted, "__init__"):
                        label = node.name if method.name == "__init__" else f".{method.name}()"
                        found[label] = [
                            name for name in names(method) if name not in ("self", "cls")
                        ]
    return found


def _replay(assignment: Assignment, grader: Grader) -> None:
    """Prove that the key replays, then add how each known mistake fares on it."""
    report = grader.grade(lambda: reference_upload(assignment), any_reading=True)
    for result in report.results:
        if result.failure and result.id in grader.suite.items:
            cause = f"{result.failure.summary} {result.failure.trace}"
            if "FileNotFoundError" in cause:
                cause = "Open a data file as data_file(NAME), or read each in a @recorded function."
            raise grader.suite.fault(result.id, f"the reference fails it on replay. {cause}")
    for known in known_mistakes(assignment):
        reading = next(iter(assignment.settings.functions[known.function].readings), "")
        traces = []
        for upload in known.variants.values():
            with grader.opened(upload) as program:
                _refuse_unclean(program, known.path)
                budget = Budget(assignment.settings.limits.function_seconds)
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
