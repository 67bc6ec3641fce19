"""Examining one failing part under one reading, by each method in turn."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from autograder.feedback.diagnosis.relations import MAX_CASES_COMPARED, Compared, compared, relation
from autograder.feedback.diagnosis.repairs import EFFORT_FOR_ONE_EDIT, Edits, Search
from autograder.feedback.diagnosis.reruns import GaveUp, Reruns, VisibleCase, Watched
from autograder.feedback.diagnosis.sentences import Sentences
from autograder.feedback.diagnosis.two_slips import TwoSlips
from autograder.grading.case import CaseResult
from autograder.grading.key import Mistake, Symptom
from autograder.grading.symptoms import PASSED
from autograder.report.model import Diagnosis
from autograder.worker.edit import LIKELY

MAX_CASES_WATCHED = 10
MAX_EARLIER_CASES = 3
EFFORT_FOR_WATCHING = 100_000
EFFORT_FOR_ALL_CASES = 1_500_000  # Methods that run every case are left out if that takes more.
# However slow the part is, this many single edits are tried, unless they take this much effort.
MIN_EDITS, MAX_EFFORT = 80, 4_000_000
_STATE_SLIPS = ("shared state", "shared default", "class variable")


@dataclass
class Findings:
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)  # By check.
    repair: Edits = ()  # With these edits, every visible case passes.
    worker: int = 0  # The only worker that knows those edits.
    depends_on: str = ""  # The other part whose fault it is.
    # For a check that fails only after an earlier call: that call's case, and then its own.
    sequences: dict[str, tuple[CaseResult, CaseResult]] = field(default_factory=dict)


@dataclass
class _AllCases:
    """How every visible case goes with no edit."""

    symptoms: dict[VisibleCase, Symptom] = field(default_factory=dict)
    comparisons: list[Compared | None] = field(default_factory=list)  # Of the wrong values.
    # Whether it passed, and its number of arguments: None unless it is one call of the part.
    calls: set[tuple[bool, int | None]] = field(default_factory=set)

    def fails_only_by_default(self) -> bool:
        """Whether every call that fails has fewer arguments than every call that passes."""
        passed = [count for passes, count in self.calls if passes and count is not None]
        failed = [count for passes, count in self.calls if not passes]
        return bool(passed and failed) and all(n is not None and n < min(passed) for n in failed)


class Examination:
    def __init__(self, reruns: Reruns, mistakes: list[Mistake]) -> None:
        """Watch the first failing case of each check, and ask for edits to the lines that ran."""
        self.reruns, self.mistakes = reruns, mistakes
        self.sentences = Sentences(reruns.program, reruns.part, reruns.checks)
        self.findings = Findings(worker=reruns.worker)
        self.first_failures = reruns.first_failures()
        watched: list[Watched] = []
        for case in list(self.first_failures)[:MAX_CASES_WATCHED]:
            # The first is not counted: a library does work on its first call that it never repeats.
            if sum(each.review.work for each in watched[1:]) < EFFORT_FOR_WATCHING:
                watched.append(reruns.watch(case))
        self.failing = sorted((w for w in watched if w.symptom != PASSED), key=lambda w: w.effort)
        for each in watched:
            if each.symptom == PASSED:
                self._look_for_an_earlier_call(each.case)
        self.varies = False
        if self.failing and not self.failing[0].review.endless:
            # Watch the quickest case again, to measure its work now that the libraries are warm.
            first = self.failing[0] = reruns.watch(self.failing[0].case)
            reruns.work_per_case = first.review.work
            self.varies = reruns.run(first.case)[1] != first.symptom
        self.suggested = reruns.suggestions()

    def search(self, given: Edits = ()) -> Search:
        cases = [*(each.case for each in self.failing), *self.first_failures]
        return Search(self.reruns, cases, given)

    def by_editing(self, given: Edits, is_brief: bool) -> bool:
        """Whether edits explain anything. Those in `given` repair the parts that this one calls.

        If `is_brief`, only the likeliest edits are tried, one at a time.
        """
        search, findings = self.search(given), self.findings
        if is_brief:
            self.suggested.edits = [edit for edit in self.suggested.edits if edit.rank == LIKELY]
        with suppress(GaveUp):
            if self.failing:
                self._find_one_edit(search)
            if findings.sequences and not findings.diagnoses:
                self._find_shared_state(search)
            if self.failing and not (findings.diagnoses or is_brief or given):
                self._find_two_slips(search)
        return bool(findings.diagnoses)

    def by_observing(self) -> None:
        """Describe what was seen, for each check that has no diagnosis yet."""
        diagnoses, sentences = self.findings.diagnoses, self.sentences
        for each in self.failing:
            # Checks that fail in the same way get the same words, so the report shows them once.
            example = next(other for other in self.failing if _way_of(other) == _way_of(each))
            was_stopped = self.first_failures[each.case].kind == "stopped"
            if diagnosis := sentences.of_one_case(example, was_stopped):
                diagnoses.setdefault(each.case.check_id, diagnosis)
        wrong = {each.case.check_id for each in self.failing if each.symptom.kind == "wrong"}
        if (undiagnosed := wrong - diagnoses.keys()) and (diagnosis := self._of_wrong_values()):
            diagnoses |= dict.fromkeys(undiagnosed, diagnosis)

    def _look_for_an_earlier_call(self, case: VisibleCase) -> None:
        """The case passes by itself, though it failed among the others."""
        position = self.reruns.cases.index(case)
        previous = self.reruns.cases[:position][-MAX_EARLIER_CASES:]
        for earlier in (case, *reversed(previous)):
            self.reruns.apply(watches=True)
            before, _ = self.reruns.run(earlier)
            after, symptom = self.reruns.run(case)
            if symptom != PASSED:
                self.findings.sequences[case.check_id] = before, after
                return

    def _find_one_edit(self, search: Search) -> None:
        search.allow(max(EFFORT_FOR_ONE_EDIT, min(MIN_EDITS * self.failing[0].effort, MAX_EFFORT)))
        if found := search.repairs(self.suggested.edits):
            self.findings.repair = [*search.given, found[0]]
            self._diagnose(self.sentences.of_repairs([e.slip for e in found], self.failing[0]))

    def _find_shared_state(self, search: Search) -> None:
        search.allow(EFFORT_FOR_ONE_EDIT)
        found = search.repairs([e for e in self.suggested.edits if e.slip.kind in _STATE_SLIPS])
        slips = [edit.slip for edit in found]
        slips = slips or [fact for fact in self.suggested.facts if fact.kind in _STATE_SLIPS]
        diagnosis = self.sentences.of_state(slips)
        self.findings.repair = [*search.given, found[0]] if found else ()
        self.findings.diagnoses = dict.fromkeys(self.findings.sequences, diagnosis)

    def _find_two_slips(self, search: Search) -> None:
        if search.has_few_cases or self.failing[0].review.endless or not self._all_cases.symptoms:
            return
        passing = [case for case, symptom in self._all_cases.symptoms.items() if symptom == PASSED]
        slips = TwoSlips(search, self.failing[0], passing)
        if found := slips.edit_and_mistake(self.mistakes):
            self._diagnose(self.sentences.of_edit_and_mistake(found[0].slip, found[1]))
        elif pair := slips.pair(self.suggested.edits):
            self.findings.repair = pair
            self._diagnose(self.sentences.of_pair(pair[0].slip, pair[1].slip))
        elif len({edit.slip.place for edit in slips.partial_repairs}) == 1:
            edit, failing = next(iter(slips.partial_repairs.items()))
            unfixed = [case.check_id for case in failing]
            self._diagnose(self.sentences.of_partial_repair(edit.slip), but_for=unfixed)

    def _diagnose(self, diagnosis: Diagnosis | None, but_for: Container[str] = ()) -> None:
        """Give it to every failed check."""
        for case in self.first_failures:
            if diagnosis and case.check_id not in but_for:
                self.findings.diagnoses[case.check_id] = diagnosis

    def _of_wrong_values(self) -> Diagnosis | None:
        related = ""
        with suppress(GaveUp):
            cases = self._all_cases
            if cases.fails_only_by_default() and (diagnosis := self.sentences.of_default()):
                return diagnosis
            are_all_wrong = all(each.kind == "wrong" for each in cases.symptoms.values())
            related = relation(cases.comparisons, are_all_wrong)
        return self.sentences.of_facts(self.suggested.facts, related, self.varies)

    @cached_property
    def _all_cases(self) -> _AllCases:
        """Empty, if running them all would take too much effort."""
        found = _AllCases()
        if len(self.reruns.cases) * self.failing[0].effort < EFFORT_FOR_ALL_CASES:
            self.reruns.apply()
            for case in self.reruns.cases:
                result, symptom = self.reruns.run(case)
                found.symptoms[case] = symptom
                found.calls.add((symptom == PASSED, _argument_count(result, self.reruns.part)))
                if symptom.kind == "wrong" and len(found.comparisons) < MAX_CASES_COMPARED:
                    found.comparisons.append(compared(result))
        return found


def _argument_count(result: CaseResult, part: str) -> int | None:
    match result.calls:
        case [call] if call.label == part:
            return len(call.args) + len(call.kwargs)
    return None


def _way_of(failing: Watched) -> object:
    """Equal for cases that fail in the same way, at the same line."""
    review = failing.review
    place = review.raised and review.raised.place
    error = failing.symptom.form if place else ""
    return failing.symptom.kind, error, place, review.endless, review.ending
