"""Weighing a function's attempts, one for each reading that was tried."""

import zlib

from autograder.grading.attempt import Attempt
from autograder.grading.diagnose import identifies_a_cause, suspects
from autograder.grading.key import Key, Mistake


class Verdict:
    """The attempt that counts, and the known mistake that explains it, if exactly one does.

    What students see of it rests on the open checks alone.
    """

    def __init__(self, key: Key, function: str, attempts: list[Attempt]) -> None:
        self.mistakes = [mistake for mistake in key.mistakes if mistake.function == function]
        self.found: dict[bool, Mistake] = {}
        ranked = sorted(attempts, key=lambda attempt: -attempt.score())
        self.best = ranked[0]
        for attempt in ranked if not self.best.is_perfect else []:
            if found := self._examine(attempt):
                self.found = found
                self.best = attempt if attempt.score() == self.best.score() else self.best
                break
        open_failures = [run for run in self.best.runs if run.failure and not run.check.is_secret]
        scores = {attempt.score(with_secrets=False) for attempt in attempts}
        self.reading_is_clear = not open_failures or len(scores) > 1 or self.best is not attempts[0]

    def mistake_in(self, is_secret: bool) -> Mistake | None:
        return self.found.get(is_secret)

    def _examine(self, attempt: Attempt) -> dict[bool, Mistake]:
        attempt.complete(lambda: bool(suspects(attempt.trace(with_secrets=False), self.mistakes)))
        found = {}
        for with_secrets in (False, True):
            trace = attempt.trace(with_secrets)
            if attempt.is_complete(with_secrets) and identifies_a_cause(trace):
                match suspects(trace, self.mistakes):
                    case [mistake]:
                        found[with_secrets] = mistake
        return found

    def behaviour(self) -> str:
        """The same for submissions that first fail each check on the same case in the same way."""
        firsts = []
        for run in self.best.runs:
            for case, symptom in enumerate(run.symptoms):
                if symptom.kind != "passed":
                    sketch = [f"{number:.4g}" for number in symptom.sketch]
                    firsts.append((run.check.id, case, symptom.kind, symptom.form, sketch))
                    break
        return f"{zlib.crc32(repr(firsts).encode()):08x}"
