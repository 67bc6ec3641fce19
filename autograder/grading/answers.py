"""Looking up the key's values, and the recorded answer to a call."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from autograder.common.errors import GraderFault
from autograder.grading.compare import Mismatch, assert_same
from autograder.grading.key import Key, Question
from autograder.values import codec
from autograder.values.stand_ins import Fitted


class Unreplayable(GraderFault):
    pass


class Answers:
    def __init__(self, values: list[bytes], answers: Sequence[tuple[Question, int]]) -> None:
        self.values = values
        self.answers = dict(answers)
        self.positions = {value: position for position, value in enumerate(values)}
        # Models and read-only arrays are shared between cases, and so encoded at most once.
        self._decoded: dict[int, object] = {}
        self._encoded: dict[int, bytes] = {}

    @classmethod
    def of(cls, key: Key) -> "Answers":
        return cls(key.values, key.answers)

    def value(self, position: int) -> Any:
        if position not in self._decoded:
            self._decoded[position] = codec.decode(self.values[position])
        return self._own_copy(self._decoded[position], self.values[position])

    def encode(self, value: object) -> bytes:
        try:
            encoded = self._encoded.get(id(value)) or codec.encode(value, strict=True)
        except codec.BadValue as reason:
            raise GraderFault(f"a value {reason}. See docs/authoring.md for the types.") from None
        if id(value) in self._encoded:
            self._encoded[id(value)] = encoded
        return encoded

    def _own_copy(self, value: Any, encoded: bytes = b"") -> Any:
        """Whatever a check does to its inputs, the next student gets them as recorded."""
        if isinstance(value, Fitted) or (isinstance(value, np.ndarray) and value.dtype != object):
            self._encoded.setdefault(id(value), encoded)
            return value
        if isinstance(value, list | tuple):
            return type(value)(map(self._own_copy, value))
        if isinstance(value, dict):
            return {key: self._own_copy(item) for key, item in value.items()}
        return value.copy() if hasattr(value, "copy") else value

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
