"""Recording a key's checks, with their cases and answers but no known mistakes yet."""

import ast
import math
import re
from collections import Counter

import hypothesis
import pytest
from hypothesis.internal.conjecture import providers
from msgspec.structs import replace

from autograder.authoring.assignment import Assignment
from autograder.authoring.declared import describe
from autograder.authoring.leaks import refuse_leaks
from autograder.authoring.own_grades import refuse_unclean
from autograder.authoring.record_calls import RecordingAnswers
from autograder.authoring.record_cases import (
    CaseRecorder,
    default_to_few_cases,
    noting_example,
    noting_given,
)
from autograder.authoring.refusals import refuse_unsound_checks
from autograder.authoring.solutions import reference_upload
from autograder.authoring.strip import stripped_suite
from autograder.common.errors import GraderFault
from autograder.common.text import decode
from autograder.grading.answers import Answers
from autograder.grading.calls import CallContext
from autograder.grading.exceptions import NoResult
from autograder.grading.key import Allowance, Key, key_bytes, read_key
from autograder.grading.solution import Kinds, action
from autograder.grading.suite import Suite, with_suite
from autograder.inputs import RECIPES
from autograder.intake.upload import Source, Upload
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget
from autograder.worker import preload
from autograder.worker.parse import parse
from autograder.worker.signatures import dictated_by


def record(assignment: Assignment, launcher: Launcher, seed: int, for_kit: bool) -> Key:
    _import_ahead(assignment)
    # One plays the student. Each has a worker of its own, so neither can disturb the other.
    references = _open_reference(assignment, launcher), _open_reference(assignment, launcher)
    with pytest.MonkeyPatch.context() as patch, preload.deferring():
        patch.setattr(hypothesis, "given", noting_given)
        patch.setattr(hypothesis, "example", noting_example)
        # Hypothesis also draws the constants in any source that is loaded. Without them, a check's
        # cases stay the same when other code is edited.
        patch.setattr(providers, "_get_local_constants", lambda: providers._local_constants, False)
        default_to_few_cases()
        key = with_suite(
            assignment.suite,
            assignment.settings,
            _kinds_of_names(references[1]),
            lambda suite: _record_checks(assignment, suite, references, seed, for_kit),
        )
    for reference in references:
        reference.close()
    return read_key(key_bytes(key))  # As it will be read: a weight of 5, for one, is then 5.0.


def _import_ahead(assignment: Assignment) -> None:
    """Import the suite's slow libraries now, while the launcher is busy importing the workers'."""
    texts = (decode(path.read_bytes()) for path in assignment.suite.glob("*.py"))
    used = Source("\n".join(texts)).imported_names()
    preload.attempt([name for name in assignment.settings.preload if name.split(".")[0] in used])


def _record_checks(
    assignment: Assignment,
    suite: Suite,
    references: tuple[Program, Program],
    seed: int,
    for_kit: bool,
) -> Key:
    settings, provided = assignment.settings, references[0].upload.provided
    data, memory_mb = assignment.suite / "data", settings.limits.memory_mb
    # The second takes the answers to the checks that this key leaves out.
    answers, unkept = (RecordingAnswers(data, provided, memory_mb) for _ in range(2))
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
    if for_kit:
        refuse_leaks(suite, {check.id for check in kept})
    # Of the reference's names, the key holds only those that its checks mention.
    words = {*functions, *re.findall(r"\w+", " ".join(source.values()))}
    template = [
        Source(decode(path.read_bytes()))
        for name, path in assignment.template_files().items()
        if name.endswith(".py")
    ]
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
        signatures=dictated_by([*references[0].upload.sources.values(), *template], settings),
        left_out=left_out,
    )


def _open_reference(assignment: Assignment, launcher: Launcher) -> Program:
    upload = replace(reference_upload(assignment), provided=assignment.template_data())
    reference = Program(launcher, upload, assignment.settings)
    reference.open()
    reference.run_budget.seconds = math.inf  # It serves every check, and so more than one run.
    refuse_unclean(reference, assignment.reference)
    for part, (rule, place) in reference.outline.breaches.items():
        path = assignment.solutions / place.file
        raise GraderFault(f"{path}, line {place.line}: {part} uses {rule}, which it must not.")
    return reference


def _kinds_of_names(reference: Program) -> Kinds:
    """A module that holds only a script is not run for this."""
    settings = reference.settings
    context = CallContext(reference, Answers([], [], {}, Allowance()), Budget(math.inf), {})
    context.begin_case("", "")
    kinds: Kinds = {settings.module_of(part): {} for part in settings.functions}
    for name, part in settings.functions.items():
        module = settings.module_of(name)
        if not part.script and name not in kinds[module]:
            try:
                kinds[module] = context.student.call("", action("kinds_of_names"), (module,)).result
            except NoResult:
                raise GraderFault(f"reference_solution has no {module}.py for {name}.") from None
    return kinds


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
