"""A diagnosis in words.

Student code can forge a worker's replies. So a line or a name from one is used only if the upload
has it. A method returns None if it has nothing to say that passes that test.
"""

import re

from autograder.common.text import clip, listing, printable
from autograder.feedback import wording
from autograder.feedback.diagnosis.reruns import Watched
from autograder.feedback.diagnosis.slips import FACTS, SLIPS
from autograder.grading.forms import Mismatch
from autograder.grading.key import Check, Mistake
from autograder.report.model import Diagnosis
from autograder.sandbox.program import Program
from autograder.worker.diagnosis_messages import ErrorNotes, Slip
from autograder.worker.messages import Place

MAX_LINES_NAMED = 3


class Sentences:
    def __init__(self, program: Program, part: str, checks: dict[str, Check]) -> None:
        self.upload, self.main = program.upload, program.outline.main
        self.definitions = program.outline.definitions
        self.part, self.spelled, self.checks = part, program.outline.spelled[part], checks

    def of_repairs(self, slips: list[Slip], example: Watched) -> Diagnosis | None:
        """Each of these edits, on a line of its own, is a whole repair."""
        texts = list(dict.fromkeys(map(self._words, slips)))
        if not all(texts) or len(slips) > MAX_LINES_NAMED:
            return None
        passes = f"makes every visible check of {self.part} pass"
        notes = example.review.raised if example.symptom.kind == "raised" else None
        more = self._meant(notes) + self._values(notes, example) if notes else ""
        if len(slips) == 1:
            # These are repaired by adding a line, and not by changing the one that is named.
            is_here = slips[0].kind not in ("empty input", "no return", "changes input")
            how = "A small change to this line" if is_here else "Seeing to that"
            return self._at(slips[0].place, slips[0].kind, f"{texts[0]} {how} {passes}.{more}")
        places = sorted((slip.place for slip in slips), key=lambda place: (place.file, place.line))
        shared = f"{texts[0]} " if len(texts) == 1 else ""
        lines = "; ".join(map(self._where, places))
        text = f"{shared}A small change to any one of these lines {passes}: {lines}.{more}"
        return Diagnosis("several lines", text)

    def of_pair(self, first: Slip, second: Slip) -> Diagnosis | None:
        if not (self._words(first) and self._words(second)):
            return None
        second_words = f"{self._words(second)} " if second.kind != first.kind else ""
        where = (
            "on the same line" if second.place == first.place else f"in {self._where(second.place)}"
        )
        text = (
            f"There seem to be two slips. {self._words(first)} The other is {where}. "
            f"{second_words}Putting both right makes every visible check of {self.part} pass."
        )
        return self._at(first.place, "two slips", text)

    def of_edit_and_mistake(self, slip: Slip, mistake: Mistake) -> Diagnosis | None:
        text = (
            f"There seem to be two slips. {self._words(slip)} With that line changed, {self.part} "
            f"behaves like a known mistake, whose hint is this: {mistake.hint}"
        )
        return self._at(slip.place, "two slips", text) if self._words(slip) else None

    def of_partial_repair(self, slip: Slip) -> Diagnosis | None:
        text = (
            f"{self._words(slip)} A small change to this line makes this check pass, though "
            f"{self.part} has another fault too."
        )
        return self._at(slip.place, slip.kind, text) if self._words(slip) else None

    def of_state(self, slips: list[Slip]) -> Diagnosis:
        text = (
            "This call is right by itself, but goes wrong after an earlier one, so something is "
            "carried over from call to call."
        )
        if len(slips) == 1 and (words := self._words(slips[0])):
            return self._at(slips[0].place, "earlier call", f"{text} {words}")
        return Diagnosis("earlier call", text)

    def of_default(self) -> Diagnosis | None:
        text = "It goes wrong only when an argument is left out, so check that one's default."
        places = [place for name, place, _ in self.definitions if name == self.spelled]
        return self._at(places[-1], "default", text) if places else None

    def of_call_to(self, other: str) -> Diagnosis:
        text = f"{self.part} calls {other}, which fails checks of its own. Fix that first."
        return Diagnosis("calls a failing part", text)

    def of_one_case(self, watched: Watched, was_stopped: bool) -> Diagnosis | None:
        """What can be said of an endless loop, an exception or a None, with no repair at hand."""
        review = watched.review
        if review.endless:
            if not (was_stopped and self._exists(review.endless)):
                return None
            text = (
                "This kept repeating, many thousands of times, until it was stopped. Check that "
                "each round brings it nearer to its end."
            )
            return self._at(review.endless, "endless loop", text)
        if watched.symptom.kind == "raised" and review.raised and self._exists(review.raised.place):
            return self._of_exception(review.raised, watched)
        slip = review.ending
        if slip and slip.kind == "result form":
            is_relevant = _lacks_parts(watched) and slip.name == self.spelled
        else:
            is_relevant = watched.symptom.kind in ("none", "printed")
        if slip and is_relevant and (words := self._words(slip, FACTS)):
            return self._at(slip.place, slip.kind, f"In {self._check_of(watched)}, {words}")
        return None

    def of_facts(self, facts: list[Slip], relation: str, varies: bool) -> Diagnosis | None:
        for fact in facts:
            if words := self._words(fact, FACTS):
                return self._at(fact.place, fact.kind, f"{words} {relation}".strip())
        if varies:
            text = (
                "The same call, made twice, went differently. Look for a random choice with no "
                "seed, or for a value that is carried over from call to call."
            )
            return Diagnosis("varies", text)
        return Diagnosis("relation", relation) if relation else None

    def _of_exception(self, notes: ErrorNotes, watched: Watched) -> Diagnosis | None:
        meant, values = self._meant(notes), self._values(notes, watched)
        if meant:
            return self._at(notes.place, "misspelt", f"{meant}{values}".strip())
        if notes.is_at_fault:
            text = "This line cannot run with the values that it meets."
            if watched.symptom.form in ("NameError", "UnboundLocalError"):
                text = "This line uses a name that has not been given a value when the line runs."
            elif wording.line_at(self.upload, notes.place).startswith("def ") and not values:
                text = "The call does not fit these parameters. Check their names and defaults."
            return self._at(notes.place, "exception", text + values)
        text = f"{values} The slip is in that line, or in an earlier one that led to those values."
        return Diagnosis("exception", text.strip()) if values else None

    def _meant(self, notes: ErrorNotes) -> str:
        if not (notes.meant and self._is_own(notes.unknown, notes.place)):
            return ""
        return f" There is no {notes.unknown} here. Did you mean {_one_line(notes.meant)}?"

    def _values(self, notes: ErrorNotes, watched: Watched) -> str:
        values = [
            f"{name} was {_one_line(description)}"
            for name, description in notes.values
            if self._is_own(name, notes.place)
        ]
        if not values:
            return ""
        where = self._where(notes.place)
        return f" At the error in {self._check_of(watched)} ({where}), {listing(values)}."

    def _check_of(self, watched: Watched) -> str:
        return f"check {self.checks[watched.case.check_id].number}"

    def _words(self, slip: Slip, table: dict[str, str] = SLIPS) -> str:
        """The sentence for a slip, or "" if its kind, line or name does not exist."""
        words = table.get(slip.kind, "") if self._exists(slip.place) else ""
        if "{name}" in words and not self._is_own(slip.name, slip.place):
            return ""
        return words.format(name=slip.name)

    def _exists(self, place: Place) -> bool:
        return place.file in self.upload.sources and bool(wording.line_at(self.upload, place))

    def _is_own(self, name: str, place: Place) -> bool:
        if not (name and name.isprintable() and self._exists(place)):
            return False
        return _without_layout(name) in _without_layout(self.upload.sources[place.file].text)

    def _where(self, place: Place) -> str:
        return wording.where(self.upload, place)

    def _at(self, place: Place, kind: str, text: str) -> Diagnosis:
        line = place.line if place.file == self.main else None
        if line is None:  # A report points only to lines of the graded file.
            text = f"Look at {self._where(place)}. {text}"
        code = clip(printable(wording.line_at(self.upload, place)), 200)
        return Diagnosis(kind, text, line, code, self._where(place))


def _lacks_parts(watched: Watched) -> bool:
    """Whether the check expected several values, and the call returned a different number."""
    error, call = watched.result.error, watched.result.call
    if not (isinstance(error, Mismatch) and call and error.what == "the result"):
        return False
    is_miscounted = re.search(r"should be \d+ values \(", str(error)) is not None  # By unpack().
    return error.actual is call.result and is_miscounted


def _without_layout(code: str) -> str:
    """The worker writes `a[i+1]` as `a[i + 1]`, and may change quotes and drop brackets."""
    return re.sub(r"[\s()'\"]", "", code)


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
