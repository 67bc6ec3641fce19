"""Examining one failing part under one reading, by each method in turn."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from autograder.feedback.diagnosis import repairs
from autograder.feedback.diagnosis.relations import MAX_CASES_COMPARED, Compared, compared, relation
from autograder.feedback.diagnosis.repairs import Edits, Search
from autograder.feedback.diagnosis.reruns import GaveUp, Reruns, VisibleCase, Watched
from autograder.feedback.diagnosis.sentences import Sentences
from autograder.grading.case import CaseResult
from autograder.grading.key import Mistake, Symptom
from autograder.grading.symptoms import PASSED
from autograder.report.model import Diagnosis
from autograder.worker.diagnosis_messages import Suggestion
from autograder.worker.edit import LIKELY, UNLIKELY

MAX_WATCHED = 10
EFFORT_FOR_WATCHING = 100_000
EFFORT_FOR_ALL_CASES = 1_500_000  # Methods that run every case are left out if that takes more.
MIN_CASES_MENDED = 2
_STATE_SLIPS = ("shared state", "shared default", "class variable")


@dataclass
class Findings:
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)  # By check.
    repair: Edits = ()  # With these edits, every visible case passes.
    depends_on: str = ""
    # For a check that fails only after an earlier call: that call's case, and then its own.
    sequences: dict[str, tuple[CaseResult, CaseResult]] = field(default_factory=dict)


class Examination:
    def __init__(self, reruns: Reruns, graded: list[str], mistakes: list[Mistake]) -> None:
        """Watches the first failing case of each check."""
        self.reruns, self.mistakes = reruns, mistakes
        self.others = [part for part in graded if part != reruns.part]
        self.sentences = Sentences(reruns.program, reruns.part, reruns.checks)
        self.findings = Findings()
        self.first_failures = list(self._first_failures())
        watched: list[Watched] = []
        for case in self.first_failures[:MAX_WATCHED]:
            if sum(each.review.work for each in watched[1:]) < EFFORT_FOR_WATCHING:
                watched.append(reruns.watch(case))
        self.failing = sorted((w for w in watched if w.symptom != PASSED), key=lambda w: w.effort)
        for each in watched:
            if each.symptom == PASSED:
                self._look_for_an_earlier_call(each.case)
        self._argument_counts: dict[VisibleCase, int] = {}
        self.varies = False
        if self.failing and not self.failing[0].review.endless:
            # Once more, since the first call of a library does work that later ones do not.
            first = self.failing[0] = reruns.watch(self.failing[0].case)
            reruns.work_per_case = first.review.work
            self.varies = reruns.run(first.case)[1] != first.symptom
        self.suggested = reruns.suggestions(self.others)

    def _first_failures(self) -> Iterator[VisibleCase]:
        for run in self.reruns.reading.runs:
            failed = (index for index, symptom in enumerate(run.symptoms) if symptom != PASSED)
            if run.check.id in self.reruns.checks:
                yield from (VisibleCase(run.check.id, index) for index in islice(failed, 1))

    def _look_for_an_earlier_call(self, case: VisibleCase) -> None:
        """The case passes by itself, though it failed among the others."""
        position = self.reruns.cases.index(case)
        for earlier in (case, *reversed(self.reruns.cases[max(position - 3, 0) : position])):
            self.reruns.apply(watches=True)
            before, (after, symptom) = self.reruns.run(earlier)[0], self.reruns.run(case)
            if symptom != PASSED:
                self.findings.sequences[case.check_id] = before, after
                return

    def search(self, given: Edits = ()) -> Search:
        cases = [each.case for each in self.failing] + self.first_failures
        return Search(self.reruns, cases, given)

    def by_editing(self, given: Edits, is_brief: bool) -> bool:
        """Tells whether edits explained anything. `given` repair the parts that this one calls.

        If `is_brief`, only the likeliest edits are tried, one at a time.
        """
        search = self.search(given)
        if is_brief:
            self.suggested.edits = [edit for edit in self.suggested.edits if edit.rank == LIKELY]
        methods: list[Callable[[Search], None]] = [self._state] if self.findings.sequences else []
        if self.failing:
            methods = [self._one_edit, *methods, *([] if is_brief else [self._two_slips])]
        with suppress(GaveUp):
            for method in methods:
                if not self.findings.diagnoses:
                    method(search)
        return bool(self.findings.diagnoses)

    def by_observing(self) -> None:
        """For each check that has no diagnosis yet, the first of these that has anything to say."""
        diagnoses, sentences, facts = self.findings.diagnoses, self.sentences, self.suggested.facts
        for each in self.failing:
            alike = next(other for other in self.failing if _fail_alike(each, other))
            if diagnosis := sentences.of_one_case(alike, self._was_stopped(each.case)):
                diagnoses.setdefault(each.case.check_id, diagnosis)
        wrong = [each for each in self.failing if each.symptom.kind == "wrong"]
        if all(each.case.check_id in diagnoses for each in wrong):
            return
        related, diagnosis = "", None
        with suppress(GaveUp):
            diagnosis = sentences.of_default() if self._fails_only_by_default() else None
            related = self._relation()
        diagnosis = diagnosis or sentences.of_facts(facts, related, self.varies)
        for each in wrong if diagnosis else []:
            diagnoses.setdefault(each.case.check_id, diagnosis)  # type: ignore[arg-type]

    def _was_stopped(self, case: VisibleCase) -> bool:
        run = next(run for run in self.reruns.reading.runs if run.check.id == case.check_id)
        return run.symptoms[case.index].kind == "stopped"

    def _tell_all(self, diagnosis: Diagnosis | None) -> None:
        if diagnosis:
            self.findings.diagnoses = {case.check_id: diagnosis for case in self.first_failures}

    def _state(self, search: Search) -> None:
        search.allow(repairs.EFFORT_FOR_ONE_EDIT)
        found = search.repairs([e for e in self.suggested.edits if e.slip.kind in _STATE_SLIPS])
        slips = [edit.slip for edit in found]
        slips = slips or [fact for fact in self.suggested.facts if fact.kind in _STATE_SLIPS]
        diagnosis = self.sentences.of_state(slips)
        self.findings.repair = [*search.given, *found[:1]] if found else ()
        self.findings.diagnoses = dict.fromkeys(self.findings.sequences, diagnosis)

    def _one_edit(self, search: Search) -> None:
        least = min(repairs.LEAST_EDITS * self.failing[0].effort, repairs.MOST_EFFORT)
        search.allow(max(repairs.EFFORT_FOR_ONE_EDIT, least))
        if found := search.repairs(self.suggested.edits):
            self.findings.repair = [*search.given, found[0]]
            self._tell_all(self.sentences.of_repairs([e.slip for e in found], self.failing[0]))

    def _two_slips(self, search: Search) -> None:
        has_few_cases = len(self.reruns.cases) < repairs.CASES_FOR_ANY_EDIT
        if has_few_cases or search.given or self.failing[0].review.endless or not self._unedited[0]:
            return
        passing = [case for case, symptom in self._unedited[0].items() if symptom == PASSED]
        before = self.failing[0].symptom
        search.allow(repairs.EFFORT_FOR_TWO_EDITS)
        match search.known_mistakes(self.mistakes, before, passing):
            case [(edit, mistake)]:
                self._tell_all(self.sentences.of_edit_and_mistake(edit.slip, mistake))
                return
        search.allow(repairs.EFFORT_FOR_TWO_EDITS)
        partial: dict[Suggestion, list[VisibleCase]] = {}  # With the cases that still fail.
        for edit, trace in search.improvements(passing):
            left = [
                each for each in self.reruns.cases if trace[each.check_id][each.index] != PASSED
            ]
            if left and (second := self._second_edit(edit, left)):
                self._tell_pair([edit, second])
                return
            mended = len(self.reruns.cases) - len(passing) - len(left)
            if (
                repairs.is_gentle(edit)
                and mended >= MIN_CASES_MENDED
                and set(left).isdisjoint(passing)
            ):
                partial[edit] = left
        search.allow(repairs.EFFORT_FOR_TWO_EDITS // 2)
        if pair := search.blind_pair(before) or self._nearing_pair(search):
            self._tell_pair(pair)
        elif len({edit.slip.place for edit in partial}) == 1:
            self._tell_mended_checks(*next(iter(partial.items())))

    def _nearing_pair(self, search: Search) -> Edits:
        first = self.failing[0]
        search.allow(max(repairs.EFFORT_FOR_TWO_EDITS, repairs.LEAST_PAIRS * first.effort))
        return search.nearing_pair(first.symptom, self.suggested.edits)

    def _tell_mended_checks(self, edit: Suggestion, left: list[VisibleCase]) -> None:
        mended = {case.check_id for case in self.first_failures} - {case.check_id for case in left}
        if diagnosis := self.sentences.of_partial_repair(edit.slip):
            self.findings.diagnoses = dict.fromkeys(mended, diagnosis)

    def _second_edit(self, first: Suggestion, left: list[VisibleCase]) -> Suggestion | None:
        self.reruns.watch(left[0], [first])
        edits = self.reruns.suggestions(self.others).edits
        search = Search(self.reruns, left, [first])
        search.allow(repairs.EFFORT_FOR_TWO_EDITS)
        found = search.repairs(
            [e for e in edits if e.rank < UNLIKELY or e.slip.kind == "empty input"]
        )
        return found[0] if len(found) == 1 else None

    def _tell_pair(self, pair: Edits) -> None:
        self.findings.repair = pair
        self._tell_all(self.sentences.of_pair(pair[0].slip, pair[1].slip))

    def _fails_only_by_default(self) -> bool:
        """Whether every case with all the arguments passes, and every one with fewer fails."""
        counts: dict[bool, set[int]] = {True: set(), False: set()}
        for case, symptom in self._unedited[0].items():
            counts[symptom == PASSED].add(self._argument_counts[case])
        passed, failed = counts[True], counts[False]
        return (
            bool(passed and failed)
            and min(failed) >= 0
            and max(failed) < min(passed - {-1}, default=0)
        )

    def _relation(self) -> str:
        symptoms, comparisons = self._unedited
        return relation(comparisons, any(each.kind != "wrong" for each in symptoms.values()))

    @cached_property
    def _unedited(self) -> tuple[dict[VisibleCase, Symptom], list[Compared | None]]:
        """How every case goes, and what the wrong ones compared. Nothing, if that is too slow."""
        symptoms, comparisons = {}, list[Compared | None]()
        if len(self.reruns.cases) * self.failing[0].effort < EFFORT_FOR_ALL_CASES:
            self.reruns.apply()
            for case in self.reruns.cases:
                result, symptoms[case] = self.reruns.run(case)
                self._argument_counts[case] = _argument_count(result, self.reruns.part)
                if symptoms[case].kind == "wrong" and len(comparisons) < MAX_CASES_COMPARED:
                    comparisons.append(compared(result))
        return symptoms, comparisons


def _argument_count(result: CaseResult, part: str) -> int:
    """Of a case that is one call of the part, and otherwise -1."""
    match result.calls:
        case [call] if call.label == part:
            return len(call.args) + len(call.kwargs)
    return -1


def _fail_alike(one: Watched, other: Watched) -> bool:
    def way(each: Watched) -> object:
        review = each.review
        place = review.raised and review.raised.place
        error = each.symptom.form if place else ""
        return each.symptom.kind, error, place, review.endless, review.ending

    return way(one) == way(other)
