"""What the feedback says and in which order, as blocks that each medium draws in its own way."""

from dataclasses import dataclass
from typing import Literal, get_args, get_type_hints

from autograder.common.settings import FILE
from autograder.common.text import clip, counted, printable
from autograder.report.model import CheckReport, Failure, Figure, Report, total

Tone = Literal["plain", "good", "bad", "hint", "quiet"]
_URGENCY = get_args(get_type_hints(Failure)["kind"])


@dataclass
class Text:
    text: str
    tone: Tone = "plain"
    label: str = ""

    def __post_init__(self) -> None:
        self.text = clip(" ".join(printable(self.text).split()), 3000)


@dataclass
class Code:
    label: str
    text: str
    is_for_pasting: bool = False

    def __post_init__(self) -> None:
        self.text = clip(printable(self.text), 9000 if self.is_for_pasting else 4000)


@dataclass
class Scores:
    rows: list[tuple[str, str, str, Tone]]  # A function, its points, and a remark.


Block = Text | Code | Scores | Figure


def points(earned: float, possible: float) -> str:
    return f"{earned:g} / {possible:g}"


def function_title(function: str) -> str:
    return "your file" if function == FILE else function


class Layout:
    def __init__(self, report: Report, show_hidden: bool = False) -> None:
        self.report = report
        self.shown = [r for r in report.results if show_hidden or r.visibility == "visible"]
        self.pending = dict(report.left_out)
        for result in report.results:
            if not show_hidden and result.visibility != "visible":
                self.pending[result.function] = (
                    self.pending.get(result.function, 0) + result.max_score
                )

    def sections(self) -> dict[str, list[CheckReport]]:
        if self.report.refusal or self.report.fault:
            return {}
        functions = dict.fromkeys(result.function for result in self.shown)
        return {name: [r for r in self.shown if r.function == name] for name in functions}

    def summary(self) -> list[Block]:
        report = self.report
        if report.fault:
            apology = (
                "The grader could not run. This is not your fault: please tell your instructor."
            )
            rules = [Text(each.reason, label="Adjustment") for each in report.adjustments]
            return [Text(apology, "bad"), Code("Cause", report.fault), *rules]
        blocks: list[Block] = [*self._score()]
        if report.refusal:
            return [*blocks, Text(report.refusal, "bad", "Nothing could be graded")]
        blocks.append(Scores([self._row(function) for function in self._functions()]))
        blocks += self._fix_first()
        blocks += [Text(note, label="Note") for note in report.notes]
        return [*blocks, Text(report.file, "quiet", "File graded")]

    def details(self, result: CheckReport) -> list[Block]:
        failure = result.failure
        if failure is None:
            return [Text(result.skipped, "quiet", "Skipped")] if result.skipped else []
        if reason := self.report.refusal or self.report.fault:
            return [Text(clip(reason, 300), label="Not run")]
        # A check is shown along with those of its own visibility, and never before visible ones.
        earlier = [
            other
            for other in self.report.results[: self.report.results.index(result)]
            if other.failure and other.visibility in ("visible", result.visibility)
        ]
        same = next((other for other in earlier if _cause(other) == _cause(result)), None)
        if same and not result.hint:
            return [Text(f"{failure.summary} See check {same.number}.")]
        siblings = [r.failure for r in earlier if r.failure and r.function == result.function]
        blocks: list[Block] = [Text(failure.summary)]
        if same:
            blocks.append(Text(f"Same cause as check {same.number}.", "quiet"))
        elif result.hint:
            blocks.append(Text(result.hint.text, "hint", "Hint"))
        elif failure.advice:
            blocks.append(Text(failure.advice, "hint"))
        evidence = {"Call": failure.call, "Expected": failure.expected, "Got": failure.returned}
        evidence |= {"Details": failure.trace, "Your code printed": "" if same else failure.printed}
        blocks += [Code(label, text) for label, text in evidence.items() if text]
        if failure.figure and not any(sibling.figure for sibling in siblings):
            blocks.append(failure.figure)
        if failure.reproduce and (failure.is_property or not siblings):
            case = "the smallest failing case" if failure.is_property else "this call"
            label = f"To try {case}, paste this below your functions"
            blocks.append(Code(label, failure.reproduce, is_for_pasting=True))
        return blocks

    def _functions(self) -> list[str]:
        return list(dict.fromkeys([*self.report.by_function(), *self.pending]))

    def _score(self) -> list[Text]:
        report, (earned, possible) = self.report, total(self.shown)
        tone: Tone = "good" if earned >= possible else "bad"
        if self.pending:
            waiting = counted(round(sum(self.pending.values()), 6), "more point")
            text = f"{points(earned, possible)} on the visible checks, with {waiting} pending"
            rules = [Text(each.reason, label="Adjustment") for each in report.adjustments]
            return [Text(text, tone, "Subtotal"), *rules]
        lines = [Text(points(report.score, possible), tone, "Score")]
        if report.adjustments:
            lines.append(Text(points(earned, possible), label="Checks"))
        return lines + [
            Text(f"{a.points:+g}. {a.reason}", label="Adjustment") for a in report.adjustments
        ]

    def _row(self, function: str) -> tuple[str, str, str, Tone]:
        results = [result for result in self.shown if result.function == function]
        failed = sum(result.failure is not None for result in results)
        remark = f"{failed} of {counted(len(results), 'check')} failed" if failed else "passed"
        if function in self.pending:
            waiting = f"{counted(round(self.pending[function], 6), 'point')} pending"
            remark = f"{remark}, {waiting}" if results else waiting
        earned, possible = total(results)
        tone: Tone = "bad" if earned < possible else "hint" if failed else "good"
        return function_title(function), points(earned, possible) if possible else "", remark, tone

    def _fix_first(self) -> list[Text]:
        """The most basic fault first; among equals, one with a hint, then the costliest."""
        failed = [(r, r.failure) for r in self.shown if r.failure and r.score < r.max_score]
        if not failed:
            return []

        def priority(entry: tuple[CheckReport, Failure]) -> tuple[int, bool, float]:
            result, failure = entry
            lost = sum(r.max_score - r.score for r, _ in failed if r.function == result.function)
            return _URGENCY.index(failure.kind), result.hint is None, -lost

        result, failure = min(failed, key=priority)
        where = f"{function_title(result.function)}, check {result.number}"
        what = "Its hint names the likely cause." if result.hint else ""
        return [Text(f"{where}. {failure.summary} {what}", "hint", "Fix this first")]


def _cause(result: CheckReport) -> str:
    if result.hint:
        return result.hint.mistake
    return (result.failure and result.failure.cause) or result.id


def changes(before: Report | None, after: Report, show_hidden: bool) -> list[Block]:
    """The standing after a save, for the foot of a report that may be several screens long."""
    shown = Layout(after, show_hidden).shown
    score = points(*total(shown))
    if before is None:
        return [Text(score, label="Now")]
    earlier = Layout(before, show_hidden).shown
    blocks: list[Block] = [Text(f"{score}, was {total(earlier)[0]:g}", label="Now")]
    flipped = [new for old, new in zip(earlier, shown, strict=True) if old.score != new.score]
    for label, tone, results in (
        ("Fixed", "good", [result for result in flipped if not result.failure]),
        ("Failing", "bad", [result for result in flipped if result.failure]),
    ):
        functions = dict.fromkeys(result.function for result in results)
        checks = [
            f"{function_title(name)} ({', '.join(r.number for r in results if r.function == name)})"
            for name in functions
        ]
        blocks += [Text(", ".join(checks), tone, label)] if checks else []  # type: ignore[arg-type]
    return blocks if flipped else [*blocks, Text("No check's result changed.", "quiet")]
