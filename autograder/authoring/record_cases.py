"""Drawing each check's cases, and proving on the reference that the check works."""

import math
import traceback
import zlib
from collections.abc import Callable
from typing import Any

import hypothesis
import pytest
from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.strategies import DataObject

from autograder.authoring.record_calls import RecordingAnswers, RecordingContext, why_no_result
from autograder.authoring.refusals import assertion_on_an_argument
from autograder.common.errors import GraderFault
from autograder.common.text import listing
from autograder.feedback import wording
from autograder.grading.answers import Unreplayable
from autograder.grading.calls import CONTEXT
from autograder.grading.case import CaseResult, run_case
from autograder.grading.exceptions import NoResult
from autograder.grading.handles import LeftToTheObject
from autograder.grading.key import Case, Check, Question
from autograder.grading.suite import Suite, marking
from autograder.grading.unittest_cases import is_test_case
from autograder.inputs import InputDecorator, Inputs
from autograder.sandbox.connection import Stopped
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget

GENERATED_CASES = 40
given = hypothesis.given  # The real one: the suite is collected with a stand-in.


def noting_given(*strategies: Any, **named: Any) -> InputDecorator:
    return InputDecorator([(strategies, named)], are_strategies=True)


def noting_example(*values: Any, **named: Any) -> InputDecorator:
    return InputDecorator([(values, named)])


def default_to_few_cases() -> None:
    """Without this, any @settings on a check would give it Hypothesis's default of 100 cases."""
    hypothesis.settings.register_profile("recording", max_examples=GENERATED_CASES)
    hypothesis.settings.load_profile("recording")


class _Halt(BaseException):
    """Leaves Hypothesis at once. It would take an Exception for a failure, and shrink it."""

    def __init__(self, error: BaseException | None = None) -> None:
        self.error = error


class CaseRecorder:
    def __init__(
        self,
        suite: Suite,
        check: Check,
        references: tuple[Program, Program],
        answers: RecordingAnswers,
        seed: str,
    ) -> None:
        self.suite, self.check, self.answers, self.seed = suite, check, answers, seed
        self.context = RecordingContext(references[0], answers, Budget(math.inf), {})
        self.context.references_own_program = references[1]

    def record(self) -> None:
        """Fill in the check's cases and the function that it grades."""
        check, token = self.check, CONTEXT.set(self.context)
        try:
            self.suite.run(check.id, self._record_cases)
        except pytest.skip.Exception as skip:
            check.skipped, check.weight, check.cases = str(skip) or "by the instructor", 0, []
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if isinstance(error, AssertionError):
                self._refuse_assertion_on_an_argument()
            raise self.suite.fault(check.id, self._cause(error)) from error
        finally:
            CONTEXT.reset(token)
        self._refuse_assertion_on_an_argument()
        check.function = self._function()
        check.tags = [tag for tag in check.tags if tag != check.function]
        check.cases.sort(key=self._size)

    def _record_cases(self, test: Callable[..., object]) -> None:
        function = self.suite.items[self.check.id].obj
        inputs = marking(function, "__inputs__") or Inputs(examples=[{}])
        for example in inputs.examples:
            self._add(example, test, is_generated=False)
        if inputs.strategies:
            settings = marking(function, "_hypothesis_internal_use_settings")
            self._draw(inputs, settings.max_examples if settings else GENERATED_CASES, test)
        if not self.check.cases:
            raise GraderFault("it has no cases")
        self._refuse_dependence_on_the_student(test)

    def _draw(self, inputs: Inputs, count: int, test: Callable[..., object]) -> None:
        wanted = len(self.check.cases) + count

        @hypothesis.seed(zlib.crc32(f"{self.seed} {self.check.id}".encode()))
        @hypothesis.settings(
            max_examples=10 * count,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @given(hypothesis.strategies.fixed_dictionaries(inputs.strategies))
        def collect(values: dict[str, Any]) -> None:
            try:
                self._add(values, test, is_generated=True)
            except UnsatisfiedAssumption:
                raise
            except BaseException as error:
                raise _Halt(error) from None
            if len(self.check.cases) == wanted:
                raise _Halt

        try:
            collect()
        except _Halt as halt:
            if halt.error:
                raise halt.error from None

    def _add(self, values: dict[str, Any], test: Callable[..., object], is_generated: bool) -> None:
        if any(isinstance(value, DataObject) for value in values.values()):
            raise GraderFault("st.data() cannot be replayed. Draw everything in @given.")
        store = self.answers.store
        case = Case({name: store(values[name]) for name in sorted(values)}, is_generated)
        if any(case.values == known.values for known in self.check.cases):
            return
        tried = run_case(self.context, self.check, case, test)
        if tried.error:
            raise tried.error
        if tried.score < self.check.weight:
            raise GraderFault(
                f"the reference earns {tried.score:g} of {self.check.weight:g} points"
            )
        case.only_call = self._only_call(tried)
        self.check.cases.append(case)

    def _only_call(self, tried: CaseResult) -> Question | None:
        """The case's call, if it is the only one, needs nothing but its arguments, and is small."""
        if len(tried.calls) != 1 or tried.functions:
            return None
        call, position = tried.calls[0], self.answers.position
        values = [call.target, *call.args, *call.kwargs.values()]
        new_bytes = sum(len(each) for each in values if each not in self.answers.positions)
        if call.files or call.stdin is not None or call.watch != "nothing" or new_bytes > 2**12:
            return None
        kwargs = tuple((word, position(value)) for word, value in call.kwargs.items())
        return Question(call.label, tuple(map(position, (call.target, *call.args))), kwargs)

    def _refuse_dependence_on_the_student(self, test: Callable[..., object]) -> None:
        """With wrong results from the student, a check must ask the reference nothing new."""
        self.context.spoils_results = self.answers.is_sealed = True
        cases = self.check.cases[:1] + self.check.cases[1:][-1:]
        errors = [run_case(self.context, self.check, case, test).error for case in cases]
        self.context.spoils_results = self.answers.is_sealed = False
        for error in errors:
            if isinstance(error, Unreplayable):
                raise error

    def _refuse_assertion_on_an_argument(self) -> None:
        line = assertion_on_an_argument(self.suite.items[self.check.id])
        if line and not self.context.passed_live_argument:
            raise self.suite.fault(
                self.check.id,
                f"line {line} cannot fail, because the student's code gets a copy of each "
                "argument. Use keeping_arguments, or observed(...).arguments to see them after.",
            )

    def _function(self) -> str:
        """The part that the check is charged to."""
        functions, check = self.context.program.settings.functions, self.check
        used = [name for name in self.context.used if name in functions]
        tagged = [tag for tag in check.tags if tag in functions]
        # An object that is made only to be handed to a function does not count.
        classes = {n for kinds in self.suite.kinds.values() for n in kinds if kinds[n] == "class"}
        tested = [name for name in used if name not in classes] or used
        if chosen := [name for name in tagged if name in used]:
            return chosen[0]
        if len(tested) > 1 and not is_test_case(self.suite.items[check.id]):
            raise self.suite.fault(
                check.id,
                f"it calls the student's {listing(sorted(tested))}. A check grades one part, so "
                "that one bug is charged once. Take its inputs from the reference, or name the "
                f'part to charge with @tags("{tested[-1]}").',
            )
        named = [*tested[-1:], *tagged]
        if check.skipped:
            named += [*(name for name in functions if name in check.id), *functions]
        if not named:
            raise self.suite.fault(
                check.id, "it calls none of the student's functions that assignment.toml lists"
            )
        return named[0]

    def _size(self, case: Case) -> tuple[int, list[bytes]]:
        """For putting the smallest case first, so that feedback shows the simplest failure."""
        values = [self.answers.values[position] for position in case.values.values()]
        return sum(map(len, values)), [value for value in values if len(value) < 16]

    def _cause(self, error: BaseException) -> str:
        if isinstance(error, NoResult):
            cause = f"the reference {why_no_result(error.reply)}"
            if isinstance(error, FileNotFoundError):
                cause += '. Put the file in tests/grading/data, and pass data_file("NAME").'
        elif isinstance(error, Stopped):
            limits = self.context.program.settings.limits
            cause = f"the reference {wording.what_stopped(error, limits)}"
        elif isinstance(error, pytest.FixtureLookupError):
            cause = f"there is no fixture or input named {error.argname}"
        elif isinstance(error, LeftToTheObject):
            cause = (
                "==, <, `in` and truth are never left to the student's object, which could say yes "
                "to everything. Compare its attributes, len() or str(). To test the operator "
                "itself, write assert_same(applied(operator.eq, a, b), True), and a False case too."
            )
        elif isinstance(error, AssertionError | pytest.fail.Exception):
            cause = f"the reference fails it: {error}"
        elif isinstance(error, GraderFault):
            cause = str(error)
        else:
            cause = f"{type(error).__name__}: {error}"
        folder = str(self.suite.folder)
        frames = [
            f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(folder)
        ]
        return cause + "".join(
            f"\n{f.filename}, line {f.lineno}:\n    {f.line}" for f in frames[-1:]
        )
