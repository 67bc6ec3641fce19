"""Recognising a known mistake by how a function behaves on every case."""

import zlib

from autograder.grading.key import Key, Mistake, Symptom, Trace
from autograder.grading.reading import ReadingResult

_TOLERANCE = 1e-6  # Between two sketches of a wrong value, relative to the value's size.
_DISTINCTIVE_RESULTS = 4


class BestReading:
    """The reading that counts, and the known mistake that explains it, if exactly one does.

    A visible check's hint comes from the visible checks alone, so it reveals nothing of the others.
    """

    def __init__(self, key: Key, function: str, readings: list[ReadingResult]) -> None:
        self.mistakes = [mistake for mistake in key.mistakes if mistake.function == function]
        self._found: dict[bool, Mistake] = {}  # By whether secret checks were compared too.
        ranked = sorted(readings, key=lambda reading: -reading.score())
        self.best = ranked[0]
        for reading in ranked if not self.best.is_perfect else []:
            if found := self._examine(reading):
                self._found = found
                if reading.score() == self.best.score():  # A tie goes to the one with a hint.
                    self.best = reading
                break
        open_failures = [run for run in self.best.runs if run.failure and not run.check.is_secret]
        scores = {reading.score(with_secrets=False) for reading in readings}
        # If the visible checks fail equally under every reading, the first won only by default.
        self.reading_is_clear = not open_failures or len(scores) > 1 or self.best is not readings[0]

    def mistake_in(self, is_secret: bool) -> Mistake | None:
        return self._found.get(is_secret)

    def _examine(self, reading: ReadingResult) -> dict[bool, Mistake]:
        # Scoring stops at each check's first failure. Go on for as long as a mistake may match.
        reading.complete(lambda: bool(suspects(reading.trace(with_secrets=False), self.mistakes)))
        found = {}
        for with_secrets in (False, True):
            trace = reading.trace(with_secrets)
            if reading.is_complete(with_secrets) and identifies_a_cause(trace):
                match suspects(trace, self.mistakes):
                    case [mistake]:
                        found[with_secrets] = mistake
        return found

    def behaviour(self) -> str:
        """A digest, equal for submissions that first fail each check on the same case, alike."""
        firsts = []
        for run in self.best.runs:
            for case, symptom in enumerate(run.symptoms):
                if symptom.kind != "passed":
                    sketch = [f"{number:.4g}" for number in symptom.sketch]
                    firsts.append((run.check.id, case, symptom.kind, symptom.form, sketch))
                    break
        return f"{zlib.crc32(repr(firsts).encode()):08x}"


def identifies_a_cause(trace: Trace) -> bool:
    """A stub, a stopped function and one that only ever gives None could have any cause."""
    failed = [each for each in _symptoms(trace) if each.kind != "passed"]
    if any(each.kind == "stopped" for each in failed):
        return False
    is_vague = all(
        each.kind == "none" or each.form == "NotImplementedError" for each in _symptoms(trace)
    )
    return bool(failed) and not is_vague


def is_distinctive(trace: Trace) -> bool:
    """Whether it has several different wrong results, which no other bug would give by chance."""
    wrong = {each for each in _symptoms(trace) if each.kind == "wrong"}
    return len(wrong) >= _DISTINCTIVE_RESULTS


def _symptoms(trace: Trace) -> list[Symptom]:
    return [symptom for symptoms in trace.values() for symptom in symptoms]


def suspects(trace: Trace, mistakes: list[Mistake]) -> list[Mistake]:
    """The mistakes that agree with all the cases tried so far."""
    return [
        mistake
        for mistake in mistakes
        if any(agrees(trace, variant) for variant in mistake.variants)
    ]


def agrees(trace: Trace, variant: Trace) -> bool:
    """Whether the symptoms match on every case that has been tried.

    Many bugs raise the same class of exception. So if the mistake never gives a result, the
    exceptions' messages must match too.
    """
    pairs = [
        pair
        for check, symptoms in trace.items()
        for pair in zip(symptoms, variant[check], strict=False)
    ]
    if not all(_alike(*pair) for pair in pairs):
        return False
    gives_results = any(each.kind not in ("none", "raised") for each in _symptoms(variant))
    return gives_results or all(seen.message == known.message for seen, known in pairs)


def _alike(seen: Symptom, known: Symptom) -> bool:
    if seen == known:
        return True
    if (seen.kind, seen.form, len(seen.sketch)) != (known.kind, known.form, len(known.sketch)):
        return False
    if not known.sketch:
        return True
    slack = _TOLERANCE * (known.sketch[0] + 1e-3)  # The first number is the value's size.
    return all(abs(a - b) <= slack for a, b in zip(seen.sketch, known.sketch, strict=True))
