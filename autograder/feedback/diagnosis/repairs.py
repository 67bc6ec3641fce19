"""Searching for the edits that make a part pass its visible cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby

from autograder.feedback.diagnosis.reruns import Reruns, VisibleCase
from autograder.feedback.known_mistakes import agrees, is_distinctive
from autograder.grading.key import Mistake, Symptom, Trace
from autograder.grading.symptoms import PASSED
from autograder.worker.diagnosis_messages import Suggestion
from autograder.worker.messages import Place

Edits = Sequence[Suggestion]

EFFORT_FOR_ONE_EDIT = 300_000
EFFORT_FOR_TWO_EDITS = 150_000
# However slow the part is, this many edits are tried, unless they would take this much effort.
LEAST_EDITS, MOST_EFFORT = 60, 4_000_000
MAX_FIRST_EDITS = 3
# With fewer cases than this, an unlikely edit could pass them all by luck.
CASES_FOR_ANY_EDIT = 4
# These take a part of the code away or replace it, and so may turn anything into a known mistake.
_DESTRUCTIVE = {"comparison", "extra term", "function", "attribute", "variable", "operator", "axis"}


@dataclass
class Probed:
    edit: Suggestion
    symptom: Symptom  # On the first case tried.


class Search:
    def __init__(self, reruns: Reruns, failing: list[VisibleCase], given: Edits = ()) -> None:
        """`failing` starts with the smallest. The edits in `given` are made in every attempt."""
        self.reruns, self.probe, self.given = reruns, failing[0], list(given)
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
                    self.allow(EFFORT_FOR_ONE_EDIT // 2)  # To see whether another line will do.
                elif self.is_spent:
                    break
        return list(found.values())

    def passes_all(self, edits: Edits) -> bool:
        return self.reruns.apply([*self.given, *edits]) and self._passes(self.order)

    def symptoms(self, edits: Edits) -> dict[VisibleCase, Symptom]:
        self.reruns.apply([*self.given, *edits])
        return {case: self.reruns.run(case)[1] for case in self.reruns.cases}

    def improvements(self, passing: list[VisibleCase]) -> Iterator[tuple[Suggestion, Trace]]:
        """The edits that make the first case pass, and none fail that passed."""
        hopeful = [
            each.edit for each in self.probed if each.symptom == PASSED and each.edit.rank < 2
        ]
        for edit in hopeful:
            if self.is_spent:
                return
            if self.reruns.apply([*self.given, edit]) and self._passes(passing):
                yield edit, self._trace([edit])

    def known_mistakes(
        self, mistakes: list[Mistake], before: Symptom, passing: list[VisibleCase]
    ) -> list[tuple[Suggestion, Mistake]]:
        """The likely edits that break nothing, and after which the part is a known mistake."""
        found: dict[tuple[Place, str], tuple[Suggestion, Mistake]] = {}
        for each in self.probed:
            edit = each.edit
            if edit.rank or edit.slip.kind in _DESTRUCTIVE or self.is_spent:
                continue
            suspects = [
                (mistake, variant)
                for mistake in mistakes
                for variant in mistake.variants
                if (edit.slip.place, mistake.name) not in found
                and is_distinctive({check: variant[check] for check in self.reruns.checks})
                and self._agrees(self.probe, each.symptom, variant)
                and (each.symptom != before or edit.slip.kind == "boundary")
            ]
            if suspects:
                self.reruns.apply([*self.given, edit])
            for case in self.order:
                if not suspects:
                    break
                symptom = self.reruns.run(case)[1]
                is_broken = symptom != PASSED and case in passing
                suspects = [
                    s for s in suspects if self._agrees(case, symptom, s[1]) and not is_broken
                ]
            found |= {(edit.slip.place, mistake.name): (edit, mistake) for mistake, _ in suspects}
        return list(found.values())

    def blind_pair(self, before: Symptom) -> Edits:
        """Two likely edits that each change the first case's result, and together repair it."""
        active = [
            each.edit
            for each in self.probed
            if not each.edit.rank and each.symptom != before and each.symptom.kind == "wrong"
        ]
        for pair in combinations(active, 2):
            if self.is_spent:
                break
            if self.passes_all(pair):
                return pair
        return ()

    def _is_repair(self, edit: Suggestion) -> bool:
        if not self.reruns.apply([*self.given, edit]):
            return False
        symptom = self.reruns.run(self.probe)[1]
        self.probed.append(Probed(edit, symptom))
        return symptom == PASSED and self._passes(self.order, self.probe)

    def _passes(self, cases: list[VisibleCase], skipped: VisibleCase | None = None) -> bool:
        """A case that fails moves to the front, as it is likely to catch the next edit too."""
        for case in cases:
            if case != skipped and not self.reruns.passes(case):
                cases.insert(0, cases.pop(cases.index(case)))
                return False
        return True

    def _trace(self, edits: Edits) -> Trace:
        trace: Trace = {}
        for case, symptom in self.symptoms(edits).items():
            trace.setdefault(case.check_id, []).append(symptom)
        return trace

    @staticmethod
    def _agrees(case: VisibleCase, symptom: Symptom, variant: Trace) -> bool:
        known = variant[case.check_id][case.index]
        return agrees({case.check_id: [symptom]}, {case.check_id: [known]})
