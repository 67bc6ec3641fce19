"""report.html: how the class did, and what to teach again."""

import statistics
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import jinja2

from autograder.classroom.student_result import Row
from autograder.common.text import printable
from autograder.grading.key import Key

BINS = 10
K = TypeVar("K", bound=Hashable)


@dataclass
class Bar:
    label: str
    count: int


def overview(key: Key, rows: list[Row], facts: list[str], with_earlier: bool) -> bytes:
    graded = [row for row in rows if row.outcome.status == "graded"]
    scores = [row.outcome.score or 0 for row in graded]
    possible = max(row.outcome.max_score for row in rows)
    failures = Counter(check for row in graded for check in row.outcome.failed)
    pages = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
    )
    template = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    page = pages.from_string(template).render(
        settings=key.settings,
        facts=facts,
        rows=rows,
        graded=len(graded),
        possible=possible,
        mean=round(statistics.fmean(scores or [0]), 1),
        median=statistics.median(scores or [0]),
        bars=_histogram(scores, possible),
        checks=[(each, len(graded) - failures[each.id]) for each in key.checks if not each.skipped],
        known={mistake.name: mistake for mistake in key.mistakes},
        mistakes=_commonest(graded, lambda row: row.outcome.mistakes),
        behaviours=_behaviours(graded),
        needing_a_look=[row for row in rows if row.reason],
        with_earlier=with_earlier,
        changed=sorted((row for row in rows if row.change), key=lambda row: row.change),
    )
    return page.encode()


def _shown(value: object) -> object:
    if type(value) is str:  # Not Markup, which a macro has made safe already.
        return printable(value)
    return "" if value is None else f"{value:g}" if isinstance(value, float) else value


def _histogram(scores: list[float], possible: float) -> list[Bar]:
    """Each bar runs up to the next one's start. Full marks have a bar of their own."""
    counts = Counter(int(round(BINS * score / (possible or 1), 6)) for score in scores)
    starts = [f"{possible * index / BINS:.3g}" for index in range(BINS + 1)]
    return [Bar(start + "+" * (index < BINS), counts[index]) for index, start in enumerate(starts)]


def _commonest(rows: list[Row], kinds: Callable[[Row], Iterable[K]]) -> list[tuple[K, list[Row]]]:
    groups: dict[K, list[Row]] = {}
    for row in rows:
        for kind in kinds(row):
            groups.setdefault(kind, []).append(row)
    return sorted(groups.items(), key=lambda group: -len(group[1]))


def _behaviours(rows: list[Row]) -> list[tuple[object, list[Row]]]:
    examples = {
        (each.function, each.behaviour): each for row in rows for each in row.outcome.unexplained
    }
    groups = _commonest(
        rows, lambda row: [(each.function, each.behaviour) for each in row.outcome.unexplained]
    )
    return [(examples[kind], members) for kind, members in groups]
