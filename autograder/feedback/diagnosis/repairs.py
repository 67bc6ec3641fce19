"""Searching for the edits that make a part pass its visible cases."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, groupby

from autograder.feedback.diagnosis.relations import compared, distance
from autograder.feedback.diagnosis.reruns import Reruns, VisibleCase
from autograder.feedback.known_mistakes import agrees, is_distinctive
from autograder.grading.case import CaseResult
from autograder.grading.key import Mistake, Symptom, Trace
from autograder.grading.symptoms import PASSED
from autograder.worker.diagnosis_messages import Suggestion
from autograder.worker.edit import LIKELY, UNLIKELY
from autograder.worker.messages import Place

Edits = Sequence[Suggestion]

EFFORT_FOR_ONE_EDIT = 250_000
EFFORT_FOR_TWO_EDITS = 80_000  # For each way of looking for them.
# However slow the part is, this many edits are tried, unless they would take this much effort.
LEAST_EDITS, MOST_EFFORT = 80, 4_000_000
MAX_FIRST_EDITS = 2
MAX_NEAREST = 40
LEAST_PAIRS = 20
SAMPLE = 4  # The first of two edits is judged on this many passing cases, and as many failing.
# With fewer cases than this, an unlikely edit could pass them all by luck.
CASES_FOR_ANY_EDIT = 4
# These change little of what the code does. Others, such as a different function, can mend a few
# cases by luck, or turn anything into a known mistake. So less than a whole repair is not enough.
_GENTLE = {
    *("boundary", "off by one", "start", "index", "empty test", "lone operand", "test in loop"),
    *("in place", "option", "power", "brackets", "shape", "orientation", "one round", "no break"),
    *("early return", "discarded", "not called", "shared state", "shared default", "no self"),
}
# These can finish a value that is one simple step from the right one.
_LAST_STEPS = {"complement", "power", "sign", "order", "orientation", "shape"}
_NEW_USES = {"missing term", "unused parameter"}


def is_gentle(edit: Suggestion) -> bool:
    return edit.rank == LIKELY and edit.slip.kind in _GENTLE


@dataclass
class Probed:
    edit: Suggestion
    symptom: Symptom  # On the first case tried.
    result: CaseResult


class Search:
    def __init__(self, reruns: Reruns, failing: list[VisibleCase], given: Edits = ()) -> None:
        """`failing` starts with the smallest. The edits in `given` are made in every attempt."""
        self.reruns, self.probe, self.given = reruns, failing[0], list(given)
        self.failing = list(dict.fromkeys(failing))
        self.order = list(dict.fromkeys([*failing, *reruns.cases]))
        self.probed: list[Probed] = []
        self._limit = reruns.effort

    def allow(self, effort: int) -> None:
        self._limit = self.reruns.effort + effort

    @property
    def is_spent(self) -> bool:
        return self.reruns.effort >= self._limit

    def repairs(self, edits: Edits) -> list[Suggestion]:
        """One edit for each line that can be repaired, of the likeliest rank that has any."""
        found: dict[Place, Suggestion] = {}
        for rank, alike in groupby(edits, lambda edit: edit.rank):
            if found or (rank and len(self.order) < CASES_FOR_ANY_EDIT):
                break
            for edit in alike:
                if self.is_spent and not found:
                    return []
                if edit.slip.place not in found and self._is_repair(edit):
                    found[edit.slip.place] = edit
                    self.allow(EFFORT_FOR_ONE_EDIT // 3)  # To see whether another line will do.
                elif self.is_spent:
                    break
        return list(found.values())

    def passes_all(self, edits: Edits) -> bool:
        return self.reruns.apply([*self.given, *edits]) and self._passes(self.order)

    def improvements(self, passing: list[VisibleCase]) -> Iterator[tuple[Suggestion, Trace]]:
        """The edits that make the first case pass, and most others: the best first.

        One may well break a case in which two slips cancelled out.
        """
        sample = passing[:: 1 + len(passing) // SAMPLE] + self.failing[1 : SAMPLE + 1]
        passed: dict[Suggestion, int] = {}
        for each in self.probed:
            is_hopeful = each.symptom == PASSED and each.edit.rank < UNLIKELY and not self.is_spent
            if is_hopeful and self.reruns.apply([*self.given, each.edit]):
                passed[each.edit] = sum(map(self.reruns.passes, sample))
        ranked = sorted(passed, key=lambda edit: (-passed[edit] - 2 * is_gentle(edit), edit.rank))
        for edit in ranked[:MAX_FIRST_EDITS]:
            trace = self._trace([edit])
            if sum(symptoms.count(PASSED) for symptoms in trace.values()) > len(passing):
                yield edit, trace

    def known_mistakes(
        self, mistakes: list[Mistake], before: Symptom, passing: list[VisibleCase]
    ) -> list[tuple[Suggestion, Mistake]]:
        """The likely edits that break nothing, and after which the part is a known mistake."""
        found: dict[tuple[Place, str], tuple[Suggestion, Mistake]] = {}
        for each in self.probed:
            edit = each.edit
            if self.is_spent or not (is_gentle(edit) or each.symptom == before):
                continue
            suspects = [
                (mistake, variant)
                for mistake in mistakes
                for variant in mistake.variants
                if (edit.slip.place, mistake.name) not in found
                and is_distinctive({check: variant[check] for check in self.reruns.checks})
                and self._agrees(self.probe, each.symptom, variant)
            ]
            if suspects and self.reruns.apply([*self.given, edit]):
                matched = self._still_suspected(suspects, passing)
                found |= {(edit.slip.place, mistake.name): (edit, mistake) for mistake in matched}
        return list(found.values())

    def _still_suspected(
        self, suspects: list[tuple[Mistake, Trace]], passing: list[VisibleCase]
    ) -> list[Mistake]:
        def leaves_a_suspect(case: VisibleCase) -> bool:
            symptom = self.reruns.run(case)[1]
            suspects[:] = [each for each in suspects if self._agrees(case, symptom, each[1])]
            return bool(suspects) and (symptom == PASSED or case not in passing)

        is_match = _holds_for_all(self.order, leaves_a_suspect)
        return [mistake for mistake, _ in suspects] if is_match else []

    def blind_pair(self, before: Symptom) -> Edits:
        """Two likely edits that repair the part together, though neither is any help alone."""
        active = [
            each.edit
            for each in self.probed
            if each.edit.rank == LIKELY and each.symptom != before and each.symptom.kind == "wrong"
        ]
        gentle = [each.edit for each in self.probed if is_gentle(each.edit)]
        for pair in dict.fromkeys(chain(combinations(gentle[:12], 2), combinations(active, 2))):
            if self.is_spent:
                break
            if self.passes_all(pair):
                return pair
        return ()

    def nearing_pair(self, before: Symptom, edits: Edits) -> Edits:
        """Two edits that repair the part, starting from those that bring its value nearest."""
        distances = {
            each.edit: distance(compared(each.result)) if each.symptom != PASSED else 0
            for each in self.probed
            if each.edit.rank < UNLIKELY and each.symptom != before
            if each.symptom.kind == "wrong" or each.symptom == PASSED
        }
        nearest = sorted(distances, key=distances.__getitem__)[:MAX_NEAREST]
        last_steps = [e for e in edits if e.rank < UNLIKELY and e.slip.kind in _LAST_STEPS]
        last_steps.sort(key=lambda edit: -edit.slip.place.line)
        # Each of these brings in a variable that was never used.
        unused = [
            e for e in edits if e.slip.kind in _NEW_USES and e.slip.name and e.rank < UNLIKELY
        ]
        turns: dict[tuple[Suggestion, Suggestion], int] = {}
        for position, first in enumerate(nearest, 1):
            seconds = [last_steps] * (distances[first] == 0) + [unused, nearest[position:]]
            for turn, second in chain(*(enumerate(each, 1) for each in seconds)):
                turns.setdefault((first, second), position * turn)
        for pair in sorted(turns, key=turns.__getitem__):
            if self.is_spent:
                break
            if pair[0] != pair[1] and self.passes_all(pair):
                return pair
        return ()

    def _is_repair(self, edit: Suggestion) -> bool:
        if not self.reruns.apply([*self.given, edit]):
            return False
        result, symptom = self.reruns.run(self.probe)
        self.probed.append(Probed(edit, symptom, result))
        return symptom == PASSED and self._passes(self.order, self.probe)

    def _passes(self, cases: list[VisibleCase], skipped: VisibleCase | None = None) -> bool:
        return _holds_for_all(cases, lambda case: case == skipped or self.reruns.passes(case))

    def _trace(self, edits: Edits) -> Trace:
        trace: Trace = {}
        self.reruns.apply([*self.given, *edits])
        for case in self.reruns.cases:
            trace.setdefault(case.check_id, []).append(self.reruns.run(case)[1])
        return trace

    @staticmethod
    def _agrees(case: VisibleCase, symptom: Symptom, variant: Trace) -> bool:
        known = variant[case.check_id][case.index]
        return agrees({case.check_id: [symptom]}, {case.check_id: [known]})


def _holds_for_all(cases: list[VisibleCase], holds: Callable[[VisibleCase], bool]) -> bool:
    """A case for which it fails moves to the front, as it is likely to catch the next edit too."""
    for position, case in enumerate(cases):
        if not holds(case):
            cases.insert(0, cases.pop(position))
            return False
    return True
