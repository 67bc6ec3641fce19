"""For `grade`: a key whose known mistakes are run only once a submission could need them."""

from collections.abc import Callable

from autograder.authoring.key_cache import CachedKey
from autograder.grader import Grader
from autograder.intake.upload import Upload
from autograder.report.model import Report


class LazyGrader(Grader):
    """Reports as if the key were whole. Running every mistake would double the first wait."""

    def __init__(self, cached: CachedKey, grader: Grader) -> None:
        """`grader` has the key's recorded checks."""
        checks = grader.key
        self._cached, self._checks, self._mistakes = cached, checks, cached.mistakes(checks)
        super().__init__(cached.joined(checks, self._mistakes), grader.suite, grader.launcher)

    def grade(
        self, read: Callable[[], Upload], any_reading: bool = False, only: str = ""
    ) -> Report:
        report = super().grade(read, any_reading, only)
        needed = (_may_have_hints(report) & self.settings.functions.keys()) - self._mistakes.keys()
        if report.fault or report.refusal or not needed:
            return report
        from autograder.authoring.own_grades import OwnGrades

        own = OwnGrades(self._cached, self)
        added = own.mistakes(needed)
        own.save()
        self._mistakes |= added
        self._cached.save_mistakes(self._checks, self._mistakes)
        self.key = self._cached.joined(self._checks, self._mistakes)
        return super().grade(read, any_reading, only) if any(added.values()) else report


def _may_have_hints(report: Report) -> set[str]:
    """The wrong functions, less those that are unwritten or were stopped: no mistake fits them."""
    wrong, stopped = set[str](), set[str]()
    for result in report.results:
        if result.failure:
            is_stopped = result.failure.kind == "stopped" and result.visibility == "visible"
            (stopped if is_stopped else wrong).add(result.function)
    return wrong - stopped - set(report.unwritten)
