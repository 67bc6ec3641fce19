"""report.html: how the class did, and what to teach again."""

import statistics
import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import jinja2

from autograder.classroom.class_result import ClassResult
from autograder.classroom.roster import GRADESCOPE
from autograder.classroom.student_result import GRADED, Row, Unexplained
from autograder.classroom.summary import score_text, ungraded_counts, warnings
from autograder.common.grouping import grouped
from autograder.common.text import counted, printable
from autograder.grading.key import Check

BINS = 10
HARDEST = 5


@dataclass
class PassRate:
    check: Check
    passed: int
    tried: int

    @property
    def percent(self) -> int:
        """Rounded, but 100 means everyone and 0 nobody."""
        if self.passed in (0, self.tried):
            return 100 * bool(self.passed)
        return min(max(int(100 * self.passed / self.tried + 0.5), 1), 99)


@dataclass
class WrongAnswer:
    """A way of failing that several students may share, with one of them as the example."""

    example: Unexplained
    author: Row
    members: list[Row]

    @property
    def mistake_docstring(self) -> str:
        """The start of a file that would make this a known mistake."""
        hint = "Say here what went wrong and what to look at, without giving the answer."
        if self.example.diagnosis:
            hint = f"{hint} The diagnosis was: {self.example.diagnosis.text}"
        text = printable(hint).replace("\\", "\\\\").replace('"', "'")
        return textwrap.fill(f'"""{text}"""', 88, break_long_words=False)


def overview(run: ClassResult, facts: list[str]) -> bytes:
    rows = run.rows
    graded = [row for row in rows if row.outcome.status == GRADED]
    scores = [row.outcome.score or 0 for row in graded]
    failures = Counter(check for row in graded for check in row.outcome.failed)
    rates = [
        PassRate(check, len(graded) - failures[check.id], len(graded))
        for check in run.key.checks
        if graded and not check.skipped
    ]
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
    )
    page = pages.get_template("overview.html").render(
        run=run,
        settings=run.key.settings,
        facts=facts,
        warnings=warnings(run),
        graded=len(graded),
        others=ungraded_counts(rows),
        mean=round(statistics.fmean(scores or [0]), 1),
        median=statistics.median(scores or [0]),
        bars=_histogram(scores, run.max_score),
        rates=rates,
        hardest=_hardest(rates),
        known={mistake.name: mistake for mistake in run.key.mistakes},
        mistakes=_commonest_mistakes(graded),
        wrong_answers=_wrong_answers(graded),
        needing_a_look=[row for row in rows if row.reason],
        is_gradescope=run.roster.layout == GRADESCOPE,
        counted=counted,
        score_text=score_text,
    )
    return page.encode()


def _shown(value: object) -> object:
    """How the template writes each value."""
    if type(value) is str:  # Not Markup, which a macro has made safe already.
        return printable(value)
    return "" if value is None else f"{value:g}" if isinstance(value, float) else value


def _histogram(scores: list[float], possible: float) -> list[tuple[str, int]]:
    """Each bar's lowest score, and its count. The last is for full marks, or more."""
    counts = Counter(min(int(round(BINS * score / (possible or 1), 6)), BINS) for score in scores)
    return [(f"{possible * index / BINS:.3g}", counts[index]) for index in range(BINS + 1)]


def _hardest(rates: list[PassRate]) -> list[PassRate]:
    """One slip often fails several checks, so a function's checks with one rate count once."""
    failed = [rate for rate in rates if rate.passed < rate.tried]
    alike = grouped(failed, lambda rate: (rate.check.function, rate.passed))
    return sorted((each[0] for each in alike.values()), key=lambda rate: rate.passed)[:HARDEST]


def _commonest_mistakes(rows: list[Row]) -> list[tuple[str, list[Row]]]:
    names = dict.fromkeys(name for row in rows for name in row.outcome.mistakes)
    groups = [(name, [row for row in rows if name in row.outcome.mistakes]) for name in names]
    return sorted(groups, key=lambda group: -len(group[1]))


def _wrong_answers(rows: list[Row]) -> list[WrongAnswer]:
    cases = ((each, row) for row in rows for each in row.outcome.unexplained)
    answers = []
    for own in grouped(cases, lambda case: (case[0].function, case[0].behaviour)).values():
        # The best example has code and a diagnosis, and is short.
        best = min(own, key=lambda c: (not c[0].code, not c[0].diagnosis, len(c[0].code)))
        answers.append(WrongAnswer(*best, [row for _, row in own]))
    return sorted(answers, key=lambda answer: -len(answer.members))
