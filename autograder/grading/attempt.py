"""One function's checks under one reading of its handout."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from autograder.grading.diagnose import symptom_of
from autograder.grading.explain import Explainer
from autograder.grading.key import Check, Symptom, Trace
from autograder.grading.scene import SCENE, Scene
from autograder.grading.suite import Suite
from autograder.grading.trial import try_case
from autograder.report.model import Failure


@dataclass
class Run:
    """A check, as far as its cases have been tried. Its score is that of its worst case."""

    check: Check
    score: float
    symptoms: list[Symptom] = field(default_factory=list)
    failure: Failure | None = None
    leaderboard: float | str | None = None

    @property
    def is_settled(self) -> bool:
        return self.is_complete or (self.failure is not None and self.score == 0)

    @property
    def is_complete(self) -> bool:
        return len(self.symptoms) == len(self.check.cases)


class Attempt:
    def __init__(
        self, suite: Suite, scene: Scene, explainer: Explainer, checks: list[Check], reading: str
    ) -> None:
        self.suite, self.scene, self.explainer, self.reading = suite, scene, explainer, reading
        self.runs = [Run(check, check.weight) for check in checks]

    @property
    def is_perfect(self) -> bool:
        return not any(run.failure for run in self.runs)

    def score(self, with_secrets: bool = True) -> float:
        return round(sum(run.score for run in self._runs(with_secrets)), 9)

    def trace(self, with_secrets: bool = True) -> Trace:
        return {run.check.id: run.symptoms for run in self._runs(with_secrets)}

    def is_complete(self, with_secrets: bool = True) -> bool:
        return all(run.is_complete for run in self._runs(with_secrets))

    def settle_score(self) -> None:
        for run in self.runs:
            self._advance(run, lambda run: run.is_settled)

    def complete(self, is_worthwhile: Callable[[], bool] = lambda: True) -> None:
        """Try the cases after each first failure as well. No score changes."""
        for run in self.runs:
            if not run.is_complete and is_worthwhile():
                self._advance(run, lambda run: run.is_complete)

    def _runs(self, with_secrets: bool) -> list[Run]:
        return [run for run in self.runs if with_secrets or not run.check.is_secret]

    def _advance(self, run: Run, is_done: Callable[[Run], bool]) -> None:
        if is_done(run):
            return
        self.scene.is_secret = run.check.is_secret
        token = SCENE.set(self.scene)
        try:
            self.suite.run(run.check.id, partial(self._try_cases, run, is_done))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # From a fixture.
            run.score, run.failure = 0, self.explainer.fault(self.suite.fault(run.check.id, error))
        finally:
            SCENE.reset(token)

    def _try_cases(
        self, run: Run, is_done: Callable[[Run], bool], test: Callable[..., object]
    ) -> None:
        check = run.check
        while not is_done(run):
            if self.scene.budget.is_spent():
                if not run.is_settled:
                    run.score, run.failure = 0, self.explainer.out_of_time(check.function)
                return
            case = check.cases[len(run.symptoms)]
            trial = try_case(self.scene, check, case, test)
            symptom = symptom_of(trial, check.weight)
            if symptom.kind != "passed" and (not run.failure or trial.score < run.score):
                run.score = trial.score
                if trial.is_graders_fault:
                    run.failure = self.explainer.fault(self.suite.fault(check.id, trial.error))
                else:
                    run.failure = self.explainer.failure(check, trial)
            run.symptoms.append(symptom)
            if trial.leaderboard is not None:
                run.leaderboard = trial.leaderboard
            trial.error = None  # Its traceback would keep a large result alive.
            if symptom.kind == "stopped" and run.score == 0:
                return
