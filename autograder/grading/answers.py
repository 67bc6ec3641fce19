"""Looking up what the key recorded: its values, its data files, and the answer to a question."""

import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from typing import Any

from msgspec.structs import replace

from autograder.common.errors import GraderFault
from autograder.grading.compare import assert_same
from autograder.grading.forms import Mismatch
from autograder.grading.key import Allowance, Key, Question
from autograder.grading.linked_inputs import DataFile, portable_link
from autograder.values import codec
from autograder.values.arrays import is_numpy, is_table
from autograder.values.stand_ins import Fitted, Link

_IMMUTABLE = (type(None), bool, int, float, str, bytes)


class Unreplayable(GraderFault):
    """A check asked for something that the key did not record."""


class _NotShareable(Exception):
    pass


class Answers:
    def __init__(
        self,
        values: list[bytes],
        answers: Sequence[tuple[Question, int]],
        files: dict[str, bytes],
        allowance: Allowance,
    ) -> None:
        self.values, self.files, self.allowance = values, files, allowance
        self.answers = dict(answers)
        self.positions = {value: position for position, value in enumerate(values)}
        # Models and read-only arrays are shared between cases, and so encoded at most once.
        self._decoded: dict[int, object] = {}  # By position.
        self._encoded: dict[int, bytes] = {}  # By id(), which is safe as _decoded keeps them alive.

    @classmethod
    def of(cls, key: Key) -> "Answers":
        return cls(key.values, key.answers, key.provided | key.files, key.allowance)

    def file(self, name: str) -> bytes:
        if name not in self.files:
            raise Unreplayable(f"the data file {name} was not used when the key was recorded")
        return self.files[name]

    def value(self, position: int, resolve: codec.Resolver | None = None) -> Any:
        """Whatever a check does to a value, the next case gets it as it was recorded."""
        if position in self._decoded:
            return self._own_copy(self._decoded[position])
        links: list[Link] = []

        def noting(link: Link) -> Any:
            links.append(link)
            return (resolve or _input_for)(link)

        value = codec.decode(self.values[position], resolve=noting)
        try:
            if not links:
                copy = self._own_copy(value, self.values[position])
                self._decoded[position] = value
                return copy
        except _NotShareable:
            pass
        return value

    def encode(self, value: object, link: codec.Linker = portable_link) -> bytes:
        if encoded := self._encoded.get(id(value)):
            return encoded
        encoded = encode_input(value, link)
        if id(value) in self._encoded:
            self._encoded[id(value)] = encoded
        return encoded

    def _own_copy(self, value: Any, encoded: bytes = b"") -> Any:
        """A copy that a check may change. Its parts that cannot be changed are shared."""
        if type(value) in _IMMUTABLE:
            return value
        if type(value) in (list, tuple):
            return type(value)(map(self._own_copy, value))
        if type(value) is dict:
            return {key: self._own_copy(item) for key, item in value.items()}
        if isinstance(value, Fitted) or (is_numpy(value) and not value.flags.writeable):
            self._encoded.setdefault(id(value), encoded)
            return value
        if is_table(value) and value.size < 100_000:
            return value.copy()
        raise _NotShareable

    def ask(
        self,
        name: str,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        compute: Callable[..., object] | None = None,
    ) -> Any:
        """What a @recorded function or an adapter gave."""
        named = {word: self.encode(value) for word, value in kwargs.items()}
        question = self.question(name, list(map(self.encode, args)), named)
        if question not in self.answers:
            self.record(question, args, kwargs, compute)
        return self.value(self.answers[self.recorded(question, args, kwargs)])

    def record(
        self,
        question: Question,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        compute: Callable[..., object] | None,
    ) -> None:
        """Work out an answer that is missing. Only the subclass that records a key can."""

    def position(self, value: bytes) -> int:
        return self.positions.get(value, -1)

    def question(
        self, name: str, args: list[bytes], kwargs: dict[str, bytes], after: int = 0
    ) -> Question:
        named = tuple((word, self.position(kwargs[word])) for word in sorted(kwargs))
        return Question(name, tuple(map(self.position, args)), named, after)

    def recorded(
        self,
        question: Question,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        in_any_order: bool = True,
    ) -> Question:
        """The recorded question that this one is.

        `in_any_order` says that the earlier calls left nothing behind that this one can depend on.
        """
        if question in self.answers:
            return question
        if in_any_order and (found := self._by_arguments.get(replace(question, after=0))):
            return found
        # Arguments that a check computes can differ in their last bits from machine to machine.
        for other in self._of_same_form(question, in_any_order):
            if self._has_close_arguments(other, question, args, kwargs):
                return other
        raise Unreplayable(
            f"{question.name} was called with arguments that were not recorded. They must not "
            "depend on the student's results or on chance."
        )

    @cached_property
    def _by_arguments(self) -> dict[Question, Question]:
        return {replace(question, after=0): question for question in reversed(self.answers)}

    def _of_same_form(self, question: Question, in_any_order: bool) -> Iterator[Question]:
        def form(each: Question) -> object:
            return each.name, len(each.args), [word for word, _ in each.kwargs]

        for other in self.answers:
            if (in_any_order or other.after == question.after) and form(other) == form(question):
                yield other

    def _has_close_arguments(
        self, other: Question, asked: Question, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> bool:
        values = [*args, *(kwargs[word] for word in sorted(kwargs))]
        theirs, ours = ([*each.args, *dict(each.kwargs).values()] for each in (other, asked))
        try:
            for value, recorded, position in zip(values, theirs, ours, strict=True):
                if recorded != position:
                    expected = self.value(recorded, lambda link: link)
                    assert_same(value, expected, rtol=1e-10, atol=1e-10)
        except Mismatch:
            return False
        return True


def encode_input(value: object, link: codec.Linker, trusted: bool = False) -> bytes:
    try:
        return codec.encode(value, strict=True, trusted=trusted, link=link)
    except codec.BadValue as reason:
        raise GraderFault(
            f"a value {reason}. Pass data, a function or a data_file(), or have the solution's "
            "own code make the object. docs/checks.md lists the types."
        ) from None


def _input_for(link: Link) -> Any:
    if link.kind == "file":
        return DataFile(*link.parts)
    module, name = link.parts
    return reduce(getattr, name.split("."), importlib.import_module(module))
