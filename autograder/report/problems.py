"""Failed checks, gathered by their cause and put in the order in which to fix them."""

from collections import defaultdict
from dataclasses import dataclass

from autograder.common.grouping import grouped
from autograder.common.settings import FILE
from autograder.report.model import CheckReport, Failure

# A shorter call or snippet makes a better example, but below these lengths it no longer matters.
SHORT_CALL, SHORT_SNIPPET = 130, 400


@dataclass
class Problem:
    """Checks that fail for one cause, or all of a function's failures that have no known cause."""

    checks: list[CheckReport]
    is_unwritten: bool

    def __post_init__(self) -> None:
        self.example = min(self.checks, key=_as_example)  # The one that is explained in full.
        self.function = self.example.function
        self.failure = failure_of(self.example)
        self.lost = sum(check.max_score - check.score for check in self.checks)
        self.has_known_cause = bool(_cause(self.example))
        # Whether it costs points through code that the student wrote in this very function.
        self.is_own_mistake = bool(self.lost) and not (self.is_unwritten or self.failure.depends_on)


def failure_of(check: CheckReport) -> Failure:
    assert check.failure
    return check.failure


def find_problems(results: list[CheckReport], unwritten: list[str]) -> list[Problem]:
    """The problems among these results, with the one to fix first at the front."""
    failed = (check for check in results if check.failure)
    groups = grouped(failed, lambda check: _cause(check) or (check.function,))
    problems = [Problem(checks, _is_unwritten(checks[0], unwritten)) for checks in groups.values()]

    # The points that a function loses through another one count towards that other one.
    failing = {check.function for problem in problems for check in problem.checks}
    blames = {p.function: p.failure.depends_on for p in problems if p.failure.depends_on in failing}
    at_stake: dict[str, float] = defaultdict(float)
    for problem in problems:
        at_stake[_root(problem, blames)] += problem.lost
    holds_up_others = {_root(problem, blames) for problem in problems if problem.failure.depends_on}

    def priority(problem: Problem) -> tuple[float, ...]:
        """Lower comes first, so each True here moves a problem back."""
        can_wait = problem.is_unwritten and problem.function not in holds_up_others
        return (
            problem.failure.kind == "fault",  # Not the student's to fix.
            not problem.lost,
            _root(problem, blames) != problem.function,  # Another function is the cause.
            can_wait,
            0 if can_wait else -at_stake[problem.function],  # Stubs keep the handout's order.
            0 if can_wait else -problem.lost,
            not problem.has_known_cause,
        )

    return sorted(problems, key=priority)


def _cause(check: CheckReport) -> str:
    """Equal for checks that are known to fail for the same reason, and empty if none is known."""
    failure = failure_of(check)
    if failure.depends_on:
        return f"{check.function} calls {failure.depends_on}"
    if check.hint:
        return f"mistake {check.hint.mistake}"
    if check.diagnosis:
        return f"line {check.diagnosis.line}: {check.diagnosis.text}"
    return failure.cause or (check.id if check.function == FILE else "")


def _as_example(check: CheckReport) -> tuple[int, ...]:
    """Lower for a check that makes a better example of its problem."""
    failure = failure_of(check)
    return (
        check.visibility != "visible",
        failure.is_withheld,
        not failure.call,  # As for a check that was never run, for want of time.
        not check.diagnosis,
        not failure.reproduce,
        not failure.figure,
        # Inputs that are written out, and not only described, can be worked through by hand.
        "[" not in failure.call or "of shape" in failure.call,
        max(len(failure.call), SHORT_CALL),
        max(len(failure.reproduce), SHORT_SNIPPET),
    )


def _is_unwritten(check: CheckReport, unwritten: list[str]) -> bool:
    """A function with a syntax error or a misspelt name is missing too, but it has been begun."""
    failure = failure_of(check)
    if failure.kind == "missing":
        return not (failure.trace or failure.advice)
    return check.function in unwritten


def _root(problem: Problem, blames: dict[str, str]) -> str:
    """The function at the end of the chain of calls that this problem goes back to."""
    if problem.failure.depends_on not in {*blames, *blames.values()}:
        return problem.function
    function, seen = problem.failure.depends_on, {problem.function}
    while function in blames and function not in seen:
        seen.add(function)
        function = blames[function]
    return function
