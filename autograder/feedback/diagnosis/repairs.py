"""Searching for one edit that makes a part pass its visible cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from autograder.feedback.diagnosis.reruns import Reruns, VisibleCase
from autograder.grading.case import CaseResult
from autograder.grading.key import Symptom
from autograder.grading.symptoms import PASSED
from autograder.worker.diagnosis_messages import Suggestion
from autograder.worker.edit import LIKELY
from autograder.worker.messages import Place

Edits = Sequence[Suggestion]

EFFORT_FOR_ONE_EDIT = 250_000
EFFORT_FOR_OTHER_LINES = EFFORT_FOR_ONE_EDIT // 3  # After a repair, to see if it is the only one.
MIN_CASES_FOR_ANY_EDIT = 4  # With fewer, an unlikely edit could pass them all by luck.


@dataclass
class Trial:
    """How the search's first case went with one edit."""

    edit: Suggestion
    symptom: Symptom
    result: CaseResult


class Search:
    def __init__(self, reruns: Reruns, failing: list[VisibleCase], given: Edits = ()) -> None:
        """`failing` starts with the quickest case. The edits in `given` are always made too."""
        self.reruns, self.first_case, self.given = reruns, failing[0], list(given)
        self.failing = list(dict.fromkeys(failing))
        self.trials: list[Trial] = []
        self._order = list(dict.fromkeys([*failing, *reruns.cases]))
        self._limit = reruns.effort

    def allow(self, effort: int) -> None:
        """Set how much more effort may be spent."""
        self._limit = self.reruns.effort + effort

    @property
    def is_spent(self) -> bool:
        return self.reruns.effort >= self._limit

    @property
    def has_few_cases(self) -> bool:
        return len(self._order) < MIN_CASES_FOR_ANY_EDIT

    def repairs(self, edits: Edits) -> list[Suggestion]:
        """One edit for each line that can be repaired, of the likeliest rank that has any."""
        found: dict[Place, Suggestion] = {}
        for rank, of_rank in groupby(edits, lambda edit: edit.rank):
            if found or (rank != LIKELY and self.has_few_cases):
                break
            for edit in of_rank:
                if self.is_spent:
                    break
                if edit.slip.place not in found and self._is_repair(edit):
                    found[edit.slip.place] = edit
                    self.allow(EFFORT_FOR_OTHER_LINES)
        return list(found.values())

    def apply(self, *edits: Suggestion) -> bool:
        return self.reruns.apply([*self.given, *edits])

    def passes_all(self, edits: Edits) -> bool:
        return self.apply(*edits) and self.holds_for_every_case(self.reruns.passes)

    def holds_for_every_case(self, holds: Callable[[VisibleCase], bool]) -> bool:
        """A case for which it fails is tried first next time, as it is likely to fail again."""
        for position, case in enumerate(self._order):
            if not holds(case):
                self._order.insert(0, self._order.pop(position))
                return False
        return True

    def _is_repair(self, edit: Suggestion) -> bool:
        if not self.apply(edit):
            return False
        result, symptom = self.reruns.run(self.first_case)
        self.trials.append(Trial(edit, symptom, result))
        return symptom == PASSED and self.holds_for_every_case(
            lambda case: case == self.first_case or self.reruns.passes(case)
        )
