"""The audit's work on one key: each of the assignment's own solutions, with its grades."""

from autograder.authoring.audit_results import CheckGrade, Sample, Samples
from autograder.authoring.own_grades import FunctionGrade, OwnGrades
from autograder.authoring.solutions import as_handed_in, known_mistakes, reference_upload
from autograder.common.errors import UploadError, UsageError
from autograder.feedback.known_mistakes import identifies_a_cause, suspects
from autograder.grading.key import Key


def grade_samples(own: OwnGrades, key: Key, for_kit: bool) -> Samples:
    assignment = own.assignment
    samples = [Sample("reference", assignment.reference.name, [])]
    samples += [Sample("accepted", path.stem, []) for path in assignment.accepted()]
    samples.append(Sample("template", assignment.template.name, []))
    paths = [assignment.reference, *assignment.accepted(), assignment.template]
    for sample, path in zip(samples, paths, strict=True):
        try:
            sample.checks = own.of_solution(as_handed_in(path, assignment.settings))
        except (UploadError, UsageError) as refusal:
            sample.checks = [
                CheckGrade(check.id, 0, "refused", str(refusal)) for check in key.checks
            ]
    for known in known_mistakes(assignment):
        for variant, upload in known.variants.items():
            suffix = variant.removeprefix(known.function).replace("_", " ").strip()
            name = known.path.stem + (f" ({suffix})" if suffix else "")
            grade = own.of_mistake(known, upload)
            hints = _hints(key, known.function, grade)
            samples.append(
                Sample("mistake", name, grade.checks, known.function, known.path.stem, hints)
            )
    has_file_points = assignment.settings.file_points() and not for_kit
    file_checks = own.of_file(reference_upload(assignment)) if has_file_points else []
    return Samples(key, samples, own.exposures(), file_checks)


def _hints(key: Key, function: str, grade: FunctionGrade) -> tuple[str, str]:
    """As a student's would be found, but from the run that the key's own traces come from."""
    mistakes = [mistake for mistake in key.mistakes if mistake.function == function]
    secret = {check.id for check in key.checks if check.is_secret}

    def hint(left_out: set[str]) -> str:
        trace = {name: each for name, each in (grade.trace or {}).items() if name not in left_out}
        found = suspects(trace, mistakes) if identifies_a_cause(trace) else []
        return found[0].name if len(found) == 1 else ""

    return hint(secret), hint(set())
