"""Searching for two slips in one part, after no single edit has repaired it.

There are far too many pairs of edits to try. So each method chooses a few, from how the first case
went with each edit alone.
"""

from itertools import combinations

from autograder.feedback.diagnosis.relations import compared, distance
from autograder.feedback.diagnosis.repairs import Edits, Search
from autograder.feedback.diagnosis.reruns import VisibleCase, Watched
from autograder.feedback.known_mistakes import agrees, is_distinctive
from autograder.grading.key import Mistake, Symptom, Trace
from autograder.grading.symptoms import PASSED
from autograder.worker.diagnosis_messages import Suggestion
from autograder.worker.edit import LIKELY, UNLIKELY

EFFORT_FOR_EACH_METHOD = 80_000
SAMPLE_SIZE = 4  # A first edit is rated on about this many passing cases, and as many failing.
MAX_FIRST_EDITS = 2
MIN_CASES_FIXED = 2  # By an edit that is reported though it is not a whole repair.
MAX_MINOR_EDITS_PAIRED = 12
MAX_NEAREST_EDITS = 40
MIN_NEAREST_PAIRS = 20  # So many are tried, however slow the part is.

# Edits of these kinds change little of what the code does. Another edit, such as a different
# function, can fix a few cases by luck, or turn any code into a known mistake.
_MINOR_KINDS = {
    *("boundary", "off by one", "start", "index", "empty test", "lone operand", "test in loop"),
    *("in place", "option", "power", "brackets", "shape", "orientation", "one round", "no break"),
    *("early return", "discarded", "not called", "shared state", "shared default", "no self"),
}
# These can correct a value that is one simple step from the right one.
_LAST_STEP_KINDS = {"complement", "power", "sign", "order", "orientation", "shape"}
# These, if they have a name, bring in a variable that was never used.
_NEW_USE_KINDS = {"missing term", "unused parameter"}


class TwoSlips:
    def __init__(self, search: Search, unedited: Watched, passing: list[VisibleCase]) -> None:
        """`unedited` is the search's first case, and `passing` the cases that need no edit."""
        self.search, self.reruns = search, search.reruns
        self.unedited, self.passing = unedited, passing
        # Set by `pair`: edits that fix some cases and break none, with the cases that still fail.
        self.partial_repairs: dict[Suggestion, list[VisibleCase]] = {}

    def edit_and_mistake(self, mistakes: list[Mistake]) -> tuple[Suggestion, Mistake] | None:
        """The edit after which the part is a known mistake, if only one line and mistake fit."""
        self.search.allow(EFFORT_FOR_EACH_METHOD)
        variants = [
            (mistake, variant)
            for mistake in mistakes
            for variant in mistake.variants
            if is_distinctive({check: variant[check] for check in self.reruns.checks})
        ]
        found: dict[object, tuple[Suggestion, Mistake]] = {}
        for trial in self.search.trials:
            edit, place = trial.edit, trial.edit.slip.place
            if self.search.is_spent:
                break
            if _is_minor(edit) or trial.symptom == self.unedited.symptom:
                new = [each for each in variants if (place, each[0].name) not in found]
                suspects = _agreeing(new, self.search.first_case, trial.symptom)
                if suspects and self.search.apply(edit):
                    found |= {(place, m.name): (edit, m) for m in self._confirmed(suspects)}
        return next(iter(found.values())) if len(found) == 1 else None

    def pair(self, edits: Edits) -> Edits:
        """Two edits that repair the part together, or none."""
        return self._improvement_and_repair() or self._likely_pair() or self._nearest_pair(edits)

    def _confirmed(self, suspects: list[tuple[Mistake, Trace]]) -> list[Mistake]:
        """The mistakes that the edited code matches on every case, if the edit breaks no case."""

        def leaves_a_suspect(case: VisibleCase) -> bool:
            symptom = self.reruns.run(case)[1]
            suspects[:] = _agreeing(suspects, case, symptom)
            return bool(suspects) and (symptom == PASSED or case not in self.passing)

        is_match = self.search.holds_for_every_case(leaves_a_suspect)
        return [mistake for mistake, _ in suspects] if is_match else []

    def _improvement_and_repair(self) -> Edits:
        """An edit after which more cases pass, and then a new search on the edited code."""
        self.search.allow(EFFORT_FOR_EACH_METHOD)
        for edit in self._improvements():
            self.search.apply(edit)
            failing = [case for case in self.reruns.cases if not self.reruns.passes(case)]
            gain = len(self.reruns.cases) - len(failing) - len(self.passing)
            if gain > 0 and failing and (second := self._second_edit(edit, failing)):
                return edit, second
            if (
                _is_minor(edit)
                and gain >= MIN_CASES_FIXED
                and set(failing).isdisjoint(self.passing)
            ):
                self.partial_repairs[edit] = failing
        return ()

    def _improvements(self) -> Edits:
        """Of the edits that make the first case pass, those that do best on a sample of others.

        They need not pass the whole sample, since in some cases the two slips may cancel out.
        """
        search = self.search
        sample = self.passing[:: 1 + len(self.passing) // SAMPLE_SIZE]
        sample += search.failing[1 : SAMPLE_SIZE + 1]
        ratings: dict[Suggestion, int] = {}
        for trial in search.trials:
            edit = trial.edit
            is_promising = trial.symptom == PASSED and edit.rank < UNLIKELY
            if is_promising and not search.is_spent and search.apply(edit):
                ratings[edit] = sum(map(self.reruns.passes, sample)) + (2 if _is_minor(edit) else 0)
        return sorted(ratings, key=lambda edit: (-ratings[edit], edit.rank))[:MAX_FIRST_EDITS]

    def _second_edit(self, first: Suggestion, failing: list[VisibleCase]) -> Suggestion | None:
        self.reruns.watch(failing[0], [first])
        edits = self.reruns.suggestions().edits
        search = Search(self.reruns, failing, [first])
        search.allow(EFFORT_FOR_EACH_METHOD)
        found = search.repairs(
            [e for e in edits if e.rank < UNLIKELY or e.slip.kind == "empty input"]
        )
        return found[0] if len(found) == 1 else None

    def _likely_pair(self) -> Edits:
        """Two minor edits, or two likely ones that each change the wrong value."""
        self.search.allow(EFFORT_FOR_EACH_METHOD // 2)
        minor = [trial.edit for trial in self.search.trials if _is_minor(trial.edit)]
        changing = [
            trial.edit
            for trial in self.search.trials
            if trial.edit.rank == LIKELY
            if trial.symptom.kind == "wrong" and trial.symptom != self.unedited.symptom
        ]
        pairs = [*combinations(minor[:MAX_MINOR_EDITS_PAIRED], 2), *combinations(changing, 2)]
        return self._first_repair(list(dict.fromkeys(pairs)))

    def _nearest_pair(self, edits: Edits) -> Edits:
        """Pairs that start with the edits that bring the wrong value nearest to the right one."""
        self.search.allow(max(EFFORT_FOR_EACH_METHOD, MIN_NEAREST_PAIRS * self.unedited.effort))
        distances = {
            trial.edit: 0 if trial.symptom == PASSED else distance(compared(trial.result))
            for trial in self.search.trials
            if trial.edit.rank < UNLIKELY and trial.symptom != self.unedited.symptom
            if trial.symptom.kind in ("wrong", "passed")
        }
        nearest = sorted(distances, key=distances.__getitem__)[:MAX_NEAREST_EDITS]
        edits = [edit for edit in edits if edit.rank < UNLIKELY]
        last_steps = [edit for edit in edits if edit.slip.kind in _LAST_STEP_KINDS]
        last_steps.sort(key=lambda edit: -edit.slip.place.line)
        new_uses = [edit for edit in edits if edit.slip.kind in _NEW_USE_KINDS and edit.slip.name]
        # A pair's turn is the product of its edits' places in their lists. So the best first edits
        # are tried with many second ones, and the others with only a few.
        turns: dict[Edits, int] = {}
        for position, first in enumerate(nearest, 1):
            for seconds in (
                last_steps if distances[first] == 0 else [],
                new_uses,
                nearest[position:],
            ):
                for second_position, second in enumerate(seconds, 1):
                    if second != first:
                        turns.setdefault((first, second), position * second_position)
        return self._first_repair(sorted(turns, key=turns.__getitem__))

    def _first_repair(self, pairs: list[Edits]) -> Edits:
        search = self.search
        return next((pair for pair in pairs if not search.is_spent and search.passes_all(pair)), ())


def _is_minor(edit: Suggestion) -> bool:
    return edit.rank == LIKELY and edit.slip.kind in _MINOR_KINDS


def _agreeing(
    variants: list[tuple[Mistake, Trace]], case: VisibleCase, symptom: Symptom
) -> list[tuple[Mistake, Trace]]:
    """The variants that have this symptom on this case."""
    check = case.check_id
    return [
        (mistake, variant)
        for mistake, variant in variants
        if agrees({check: [symptom]}, {check: [variant[check][case.index]]})
    ]
