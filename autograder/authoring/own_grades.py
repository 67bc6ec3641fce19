"""Grading the assignment's own solutions on one key, with each function's grade cached."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from autograder.authoring import cache
from autograder.authoring.assignment import files_in
from autograder.authoring.audit_results import CheckGrade, Exposure
from autograder.authoring.key_cache import CachedKey, Mistakes
from autograder.authoring.lookup_table import exposures_of
from autograder.authoring.solutions import KnownMistake, known_mistakes, reference_upload
from autograder.common.errors import GraderFault
from autograder.common.settings import FILE, FileChecks
from autograder.common.text import decode
from autograder.feedback.definitions import Definitions
from autograder.feedback.explain import Explainer
from autograder.feedback.known_mistakes import identifies_a_cause
from autograder.grader import Grader
from autograder.grading.case import CaseResult
from autograder.grading.key import Check, Key, Mistake, Trace
from autograder.grading.reading import ReadingResult
from autograder.grading.scorer import Scorer
from autograder.intake.upload import Upload
from autograder.report.model import Failure, Report
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget


class FunctionGrade(Struct):
    checks: list[CheckGrade]
    trace: Trace | None = None  # Of a mistake that ran every case.
    exposures: dict[str, Exposure] = field(default_factory=dict)  # Only in the "exposures" entry.


class OwnGrades:
    def __init__(self, cached: CachedKey, grader: Grader) -> None:
        self._cached, self.assignment = cached, cached.assignment
        # Only the checks' scores matter here, so nothing else that takes time is done.
        settings = replace(grader.settings, diagnosis=False, file_checks=FileChecks())
        self.key = replace(grader.key, settings=settings, mistakes=[])
        self._grader = _TracingGrader(self.key, grader.suite, grader.launcher)
        self.digests = _function_digests(cached, self.key)
        self._known: dict[str, dict[str, FunctionGrade]] = {
            function: cache.load(f"{digest}.grades", dict[str, FunctionGrade]) or {}
            for function, digest in self.digests.items()
        }
        self._unsaved: set[str] = set()

    def of_solution(self, upload: Upload) -> list[CheckGrade]:
        name = cache.digest(upload)
        grades = {each: known[name] for each, known in self._known.items() if name in known}
        if missing := [function for function in self._known if function not in grades]:
            report = self._grader.grade(lambda: upload, any_reading=True, only=_only(missing))
            for function in missing:
                grades[function] = self._note(function, name, _grade_in(report, function))
        return [check for function in self._known for check in grades[function].checks]

    def of_mistake(self, mistake: KnownMistake, upload: Upload) -> FunctionGrade:
        """Only its own function is graded, so it may well break the functions that call it."""
        name, function = cache.digest(upload), mistake.function
        if name in self._known[function]:
            return self._known[function][name]
        grade = self._grader.grade_mistake(mistake, upload)
        for check in grade.checks:
            if check.kind == "fault":
                raise GraderFault(f"{check.cause} (while grading {mistake.path.name})")
        return self._note(function, name, grade)

    def mistakes(self, functions: Iterable[str]) -> Mistakes:
        """What a key needs to recognise the known mistakes of these functions."""
        found: Mistakes = {function: [] for function in functions}
        for known in known_mistakes(self.assignment) if found else []:
            if known.function in found:
                grades = [self.of_mistake(known, upload) for upload in known.variants.values()]
                if traces := [g.trace for g in grades if g.trace and identifies_a_cause(g.trace)]:
                    mistake = Mistake(known.path.stem, known.function, known.hint, traces)
                    found[known.function].append(mistake)
        return found

    def of_file(self, upload: Upload) -> list[CheckGrade]:
        """Its grades on the file checks, such as style. They are cached with the first function."""
        name, function = f"file {cache.digest(upload)}", next(iter(self._known))
        if name in self._known[function]:
            return self._known[function][name].checks
        settings = replace(self.key.settings, file_checks=self.assignment.settings.file_checks)
        key = replace(self.key, settings=settings)
        report = Grader(key, self._grader.suite, self._grader.launcher).grade(lambda: upload, True)
        return self._note(function, name, _grade_in(report, FILE)).checks

    def exposures(self) -> dict[str, Exposure]:
        reference = reference_upload(self.assignment)
        if missing := [each for each, known in self._known.items() if "exposures" not in known]:
            measured = exposures_of(self._grader, reference, _only(missing), self._cached.for_kit)
            for function in missing:
                own = {c.id: measured[c.id] for c in self.key.checks if c.function == function}
                self._note(function, "exposures", FunctionGrade([], exposures=own))
        entries = [known["exposures"].exposures for known in self._known.values()]
        return {check: exposure for entry in entries for check, exposure in entry.items()}

    def save(self) -> None:
        while self._unsaved:
            function = self._unsaved.pop()
            self._cached.save(f"{self.digests[function]}.grades", self._known[function])

    def _note(self, function: str, name: str, grade: FunctionGrade) -> FunctionGrade:
        if not any(check.kind == "fault" for check in grade.checks):
            self._known[function][name] = grade
            self._unsaved.add(function)
        return grade


def _only(functions: list[str]) -> str:
    """The one function to grade, or "" for all: one run of all is quicker than several runs."""
    return functions[0] if len(functions) == 1 else ""


def _grade_in(report: Report, function: str) -> FunctionGrade:
    if report.fault:  # The machine's trouble, and not the solution's.
        raise GraderFault(report.fault)
    checks = []
    for result in (result for result in report.results if result.function == function):
        check = CheckGrade(result.id, result.score)
        if failure := result.failure:
            check.kind = "refused" if report.refusal else failure.kind
            check.cause = report.refusal or f"{failure.summary} {failure.trace}".strip()
        checks.append(check)
    return FunctionGrade(checks)


def refuse_unclean(program: Program, path: Path) -> None:
    """In the reference and the mistakes, every top-level statement must parse and run."""
    for block in program.outline.broken:
        raise GraderFault(f"{path}, line {block.place.line}: {block.error}")
    for stumble in program.stumbles.values():
        cause = getattr(stumble.cause, "message", "it was stopped")
        raise GraderFault(f"{path}, line {stumble.place.line}: {cause}")


class _BriefExplainer(Explainer):
    """Nobody reads a known mistake's feedback, and writing it takes time."""

    def failure(self, check: Check, tried: CaseResult) -> Failure:
        return Failure("wrong", "")


class _TracingScorer(Scorer):
    """Runs the first reading on every case, and not only up to each check's first failure."""

    first: ReadingResult | None = None

    def under_reading(self, function: str, reading: str, budget: Budget) -> ReadingResult:
        result = super().under_reading(function, reading, budget)
        if not self.first:
            result.complete()
            self.first = result
        return result


class _TracingGrader(Grader):
    _mistake: KnownMistake | None = None
    _scorer: _TracingScorer | None = None
    _breaks_a_rule = False

    def grade_mistake(self, mistake: KnownMistake, upload: Upload) -> FunctionGrade:
        self._mistake, self._scorer, self._breaks_a_rule = mistake, None, False
        try:
            report = self.grade(lambda: upload, any_reading=True, only=mistake.function)
        finally:
            self._mistake = None
        grade = _grade_in(report, mistake.function)
        if self._breaks_a_rule:
            return FunctionGrade([replace(check, kind="forbidden") for check in grade.checks])
        first = self._scorer.first if self._scorer else None
        return replace(grade, trace=first.trace() if first and first.is_complete() else None)

    def scorer(self, program: Program) -> Scorer:
        scorer = super().scorer(program)
        if not self._mistake:
            return scorer
        if not self.settings.functions[self._mistake.function].script:
            refuse_unclean(program, self._mistake.path)
        self._breaks_a_rule = bool(Definitions(program).breach(self._mistake.function))
        self._scorer = _TracingScorer(**vars(scorer))
        self._scorer.explainer = _BriefExplainer(self.key, self.answers, program)
        return self._scorer


def _function_digests(cached: CachedKey, key: Key) -> dict[str, str]:
    """For each function, a digest of all that can change a grade for it.

    That is the whole suite, less the other functions' checks. A file that holds only such checks
    is left out too, helpers and all, unless another file names it.
    """
    suite = cached.assignment.suite
    contents = {path.relative_to(suite).as_posix(): path.read_bytes() for path in files_in(suite)}
    data = cache.digest({name: each for name, each in contents.items() if not name.endswith(".py")})
    texts = {name: decode(each) for name, each in contents.items() if name.endswith(".py")}
    graded: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for check in key.checks:
        file, name, *_ = check.id.partition("[")[0].split("::")
        graded[file][name].add(check.function)
    digests, shared = {}, (cached.basis, cached.other_files, data)
    for function in key.settings.functions:
        checks = [check for check in key.checks if check.function == function]
        cases = [key.values[at] for each in checks for c in each.cases for at in c.values.values()]
        sources = {
            file: _relevant_part(file, texts, graded[file], function) for file in sorted(texts)
        }
        ids = [check.id for check in checks]
        digests[function] = cache.digest(shared, function, sources, ids, cases)
    return digests


def _relevant_part(
    file: str, texts: dict[str, str], graded: dict[str, set[str]], function: str
) -> str:
    """`graded` has the functions that each check, or class of checks, in the file grades."""
    stem = Path(file).stem
    elsewhere = [text for name, text in texts.items() if name != file]
    if not graded or any(stem in text for text in elsewhere):
        return texts[file]
    if not any(function in functions for functions in graded.values()):
        return ""
    # A check that is named again, as a base class for one, may serve this function as well.
    others = {
        name
        for name, functions in graded.items()
        if function not in functions and len(re.findall(rf"\b{name}\b", texts[file])) == 1
    }
    statements = ast.parse(texts[file]).body
    return "".join(ast.dump(each) for each in statements if getattr(each, "name", "") not in others)
