"""What the feedback says, as blocks that each medium arranges and draws in its own way."""

from autograder.common.grouping import grouped
from autograder.common.settings import FILE
from autograder.common.text import clip, counted, listing
from autograder.report.blocks import Block, Code, Row, Scores, Snippet, Text, Tone
from autograder.report.model import CheckReport, Diagnosis, Report, total
from autograder.report.problems import Problem, failure_of, find_problems

MAX_NAMES_LISTED = 8


def points(earned: float, possible: float) -> str:
    return f"{round(earned, 3):g} / {round(possible, 3):g}"


def function_title(function: str) -> str:
    return "your file" if function == FILE else function


def some_of(names: list[str]) -> str:
    """The names in a sentence, with the end of a long list only counted."""
    if len(names) > MAX_NAMES_LISTED:
        names = [*names[: MAX_NAMES_LISTED - 1], f"{len(names) - MAX_NAMES_LISTED + 1} more"]
    return listing(names)


def printed_output(result: CheckReport) -> list[Block]:
    return [Code("Your code printed", result.printed.rstrip())] if result.printed.strip() else []


class Layout:
    """One reader's view of a Report. Nothing in it depends on a check that they may not see."""

    def __init__(
        self, report: Report, show_hidden: bool = False, also_visible: str = "visible"
    ) -> None:
        self.report = report
        self.was_graded = not (report.refusal or report.fault)
        self.shown: list[CheckReport] = []
        self.pending = dict(report.left_out)  # By function, the points of checks not shown.
        for each in report.results:
            if show_hidden or each.visibility in ("visible", also_visible):
                self.shown.append(each)
            else:
                self.pending[each.function] = self.pending.get(each.function, 0) + each.max_score
        self.problems = find_problems(self.shown, report.unwritten) if self.was_graded else []
        self._problem_of = {each.id: p for p in self.problems for each in p.checks}
        # The problem to fix first: the first that costs points.
        self.first_problem = next((problem for problem in self.problems if problem.lost), None)

    def sections(self) -> dict[str, list[CheckReport]]:
        """The checks to show for each function. A function may have only pending ones."""
        if not self.was_graded:
            return {}
        functions = [*self.report.by_function(), *self.pending]
        sections: dict[str, list[CheckReport]] = {function: [] for function in functions}
        for result in self.shown:
            sections[result.function].append(result)
        return sections

    def why_not_graded(self) -> list[Block]:
        if self.report.fault:
            text = "The grader could not run. This is not your fault: please tell your instructor."
            return [Text(text, "bad"), Code("Cause", self.report.fault)]
        if self.report.refusal:
            if self.report.has_no_work:  # Not an error: a group's work may be under another name.
                return [Text(self.report.refusal)]
            return [Text(self.report.refusal, "bad", "Nothing could be graded")]
        return []

    def score(self) -> list[Text]:
        """The score, and then the adjustments that went into it."""
        report, (earned, possible) = self.report, total(self.shown)
        reasons = [Text(each.reason, label="Adjustment") for each in report.adjustments]
        if report.fault or (report.has_no_work and not reasons):
            return reasons
        final_tone: Tone = "good" if report.score >= report.max_score else "bad"
        final = Text(points(report.score, report.max_score), final_tone, "Score")
        if report.has_no_work or not (reasons or self.pending or report.only):
            return [final, *reasons]
        tone: Tone = "good" if earned >= possible else "bad"
        text = points(earned, possible)
        if self.pending:
            waiting = counted(round(sum(self.pending.values()), 6), "more point")
            text += f" on the visible checks, with {waiting} pending"
        if report.only:
            return [Text(f"{text}. The rest was not graded.", tone, f"{report.only} only")]
        if self.pending:  # An adjustment's points could give away the hidden checks' score.
            return [Text(text, tone, "Subtotal"), *reasons]
        steps = [Text(f"{a.points:+g}. {a.reason}", label="Adjustment") for a in report.adjustments]
        return [final, Text(text, label="Checks"), *steps]

    def all_passed(self) -> list[Text]:
        if self.problems or not (self.was_graded and self.shown):
            return []
        kind = "visible check" if self.pending else "check"
        which = f"All {len(self.shown)} {kind}s" if len(self.shown) > 1 else f"The {kind}"
        whose = f" of {self.report.only}" if self.report.only else ""
        return [Text(f"{which}{whose} passed.", "good")]

    def table(self) -> Scores:
        return Scores([self._row(name, results) for name, results in self.sections().items()])

    def notes(self) -> list[Text]:
        return [Text(note, label="Note") for note in self.report.notes]

    def files(self) -> list[Text]:
        report = self.report
        graded = [Text(report.file, "quiet", "File graded")] if report.file else []
        return graded + ([Text(listing(report.hand_in), label="Hand in")] if report.hand_in else [])

    def next_step(self) -> Text:
        report, first = self.report, self.first_problem
        if report.fault:
            step = "show this to your instructor."
        elif report.refusal:
            step = "put that right, and check again."
        elif first and first.failure.kind == "fault":
            step = "tell your instructor about the broken check."
        elif first:
            verb = "write" if first.is_unwritten else "fix"
            function = first.failure.depends_on or first.function
            step = f"{verb} {function_title(function)}, and check again."
        elif report.only:
            step = "check the whole assignment."
        elif self.problems:
            when = " before you hand in" if report.hand_in else ""
            step = f"this costs no points, but fix it{when}. {self.problems[0].failure.summary}"
        else:
            step = "hand in your work." if report.hand_in else "nothing is left to fix."
        return Text(step, label="Next")

    def first_problem_title(self) -> Text:
        assert self.first_problem
        check = self.first_problem.example
        where = f"{function_title(check.function)}, check {check.number}"
        is_fault = self.first_problem.failure.kind == "fault"
        label = "Tell your instructor" if is_fault else "Fix this first"
        return Text(f"{where} ({check.title})", "bad", label)

    def details(self, result: CheckReport) -> list[Block]:
        """What to say of one check. A cause that several share is given only with the example."""
        if result.failure is None:
            return [Text(result.skipped, "quiet", "Skipped")] if result.skipped else []
        if not self.was_graded:
            return [Text(clip(self.report.refusal or self.report.fault, 300), label="Not run")]
        failure, problem = result.failure, self._problem_of[result.id]
        is_example = problem.example is result
        is_repeat = problem.has_known_cause and not is_example
        blocks: list[Block] = [Text(failure.summary)]
        if is_repeat:
            blocks.append(Text(f"Same cause as check {problem.example.number}.", "quiet"))
            if result.diagnosis != problem.example.diagnosis:
                blocks += _faulty_line(result.diagnosis)
        else:
            blocks += cause_of(result)
        difference = _first_difference(failure.expected, failure.returned)
        evidence = [
            Code("Call", failure.call, focus=len(failure.call)),
            Code("Expected", failure.expected, focus=difference),
            Code("Got", failure.returned, focus=difference),
        ]
        if not (is_repeat and failure.trace == problem.failure.trace):
            evidence.append(Code("Details", failure.trace, focus=len(failure.trace)))
        if not is_repeat:
            evidence.append(Code("Your code printed", failure.printed))
        blocks += [each for each in evidence if each.text]
        if failure.figure and is_example:
            blocks.append(failure.figure)
        if failure.reproduce and not is_repeat:
            blocks.append(Snippet("To try it, paste this below your functions", failure.reproduce))
        return blocks

    def _row(self, function: str, results: list[CheckReport]) -> Row:
        problems = [self._problem_of[result.id] for result in results if result.failure]
        blamed = {problem.failure.depends_on for problem in problems}
        if not problems:
            remark = "passed"
        elif all(problem.is_unwritten for problem in problems):
            remark = "not written yet"
        elif len(blamed) == 1 and all(blamed):
            remark = f"fails because of {blamed.pop()}"
        else:
            remark = f"{len(problems)} of {counted(len(results), 'check')} failed"
        if function in self.pending:
            waiting = f"{counted(round(self.pending[function], 6), 'point')} pending"
            remark = f"{remark}, {waiting}" if results else waiting
        earned, possible = total(results)
        tone: Tone = "bad" if earned < possible else "hint" if problems else "good"
        score = points(earned, possible) if possible else ""
        return Row(function, score, remark, tone if results else "quiet")


def cause_of(result: CheckReport) -> list[Block]:
    """What is known of why a check failed, and of where to look."""
    failure, diagnosis = failure_of(result), result.diagnosis
    blocks: list[Block] = []
    if other := failure.depends_on:
        text = f"{result.function} calls {other}, and fails because of {other}'s fault."
        blocks.append(Text(f"{text} Fix {other} first.", "hint"))
    if result.hint:
        return [*blocks, Text(result.hint.text, "hint", "Hint"), *_faulty_line(diagnosis)]
    if diagnosis:
        blocks += [Text(diagnosis.text, "hint", "Likely cause"), *_faulty_line(diagnosis)]
    if failure.advice:
        blocks.append(Text(failure.advice, "plain" if blocks else "hint"))
    return blocks


def in_brief(problem: Problem) -> list[Block]:
    """A problem in a few lines, without its evidence."""
    more = f" and {len(problem.checks) - 1} more" if len(problem.checks) > 1 else ""
    label = f"{function_title(problem.function)}, check {problem.example.number}{more}"
    return [Text(problem.failure.summary, label=label), *cause_of(problem.example)]


def _first_difference(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _faulty_line(diagnosis: Diagnosis | None) -> list[Block]:
    if not diagnosis or diagnosis.line is None:
        return []
    label = f"Look at {diagnosis.place or f'line {diagnosis.line}'}"
    return [Code(label, diagnosis.code.strip()) if diagnosis.code else Text(f"{label}.", "hint")]


def changes(before: Report | None, after: Report, show_hidden: bool) -> list[Text]:
    """For --watch: how the score and the checks differ from the last save's."""
    shown = Layout(after, show_hidden).shown
    score = points(*total(shown))
    label = f"Now ({after.only} only)" if after.only else "Now"
    if before is None:
        return [Text(score, label=label)]
    earlier = Layout(before, show_hidden).shown
    blocks = [Text(f"{score}, was {round(total(earlier)[0], 3):g}", label=label)]
    scores = {result.id: result.score for result in earlier}
    flipped = [result for result in shown if scores.get(result.id) != result.score]
    if fixed := [result for result in flipped if not result.failure]:
        blocks.append(Text(_by_function(fixed), "good", "Fixed"))
    if failing := [result for result in flipped if result.failure]:
        blocks.append(Text(_by_function(failing), "bad", "Failing"))
    return blocks if flipped else [*blocks, Text("No check's result changed.", "quiet")]


def _by_function(results: list[CheckReport]) -> str:
    groups = grouped(results, lambda result: function_title(result.function))
    if len(groups) > 2:
        return f"{counted(len(results), 'check')} of {some_of(list(groups))}"
    return ", ".join(f"{name} ({some_of([r.number for r in own])})" for name, own in groups.items())
