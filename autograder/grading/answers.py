"""Looking up the key's values, and the recorded answer to a call."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from autograder.errors import GraderFault
from autograder.grading.compare import Mismatch, assert_same
from autograder.grading.key import Question
from autograder.values import codec
from autograder.values.stand_ins import Fitted


class Unreplayable(GraderFault):
    pass


class Answers:
    def __init__(self, values: list[bytes], answers: Sequence[tuple[Question, int]]) -> None:
        self.values = values
        self.answers = dict(answers)
        self.positions = {value: position for position, value in enumerate(values)}
        # Read-only arrays and models can be shared between cases, and need no second encoding.
        self._shared: dict[int, object] = {}
        self._encoded: dict[int, bytes] = {}

    def value(self, position: int) -> Any:
        if position in self._shared:
            return self._shared[position]
        value = codec.decode(self.values[position])
        if isinstance(value, Fitted) or (isinstance(value, np.ndarray) and value.dtype != object):
            self._shared[position] = value
            self._encoded[id(value)] = self.values[position]
        return value

    def encode(self, value: object) -> bytes:
        try:
            return self._encoded.get(id(value)) or codec.encode(value, strict=True)
        except codec.BadValue as reason:
            raise GraderFault(f"a value {reason}. See docs/authoring.md for the types.") from None

    def ask(
        self,
        name: str,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        compute: Callable[..., object] | None = None,
    ) -> Any:
        """What the call gave when the key was recorded. `compute` is used only then."""
        question = self.question(name, args, kwargs, lambda value: self.positions.get(value, -1))
        if question in self.answers:
            return self.value(self.answers[question])
        # Arguments that a check computes can differ in their last bits from machine to machine.
        for recorded, answer in self.answers.items():
            if recorded.name == name and self._is_about(recorded, args, kwargs):
                return self.value(answer)
        raise Unreplayable(
            f"{name} was called with arguments that were not recorded. They must not depend on "
            "the student's results or on chance."
        )

    def question(
        self,
        name: str,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        position: Callable[[bytes], int],
    ) -> Question:
        return Question(
            name,
            tuple(position(self.encode(value)) for value in args),
            tuple((word, position(self.encode(kwargs[word]))) for word in sorted(kwargs)),
        )

    def _is_about(
        self, recorded: Question, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> bool:
        expected = {word: self.value(position) for word, position in recorded.kwargs}
        expected |= {str(index): self.value(each) for index, each in enumerate(recorded.args)}
        actual = {**kwargs, **{str(index): each for index, each in enumerate(args)}}
        try:
            assert_same(actual, expected, rtol=1e-10, atol=1e-10)
        except Mismatch:
            return False
        return True
