"""A call as a student would write it."""

from collections.abc import Iterator

from autograder.grading.answers import Answers
from autograder.grading.calls import Call
from autograder.grading.key import Key
from autograder.values import codec
from autograder.values.describe import kind_of
from autograder.values.literal import TooLong, source_for

MAX_INLINE = 40
MAX_SOURCE = 8_000


class Reproducer:
    def __init__(self, key: Key, answers: Answers) -> None:
        self.key, self.answers = key, answers

    def signature(self, name: str, call: Call) -> str:
        """The call on one line, and what its longer arguments are."""
        legend = [
            f"{variable} is {kind_of(codec.decode(value))}"
            for variable, _, value in self._arguments(call)
            if not self._inline(value)
        ]
        return self._call(name, call) + (f"  # {', '.join(legend)}" if legend else "")

    def lines(self, name: str, call: Call) -> str:
        """Source that makes the same call, or nothing if that would be too long to show."""
        lines = []
        for variable, _, value in self._arguments(call):
            if self._inline(value):
                continue
            if recipe := self.key.recipes.get(self.answers.positions.get(value, -1)):
                *setup, expression = recipe.splitlines()
                lines += [*setup, f"{variable} = {expression}"]
                continue
            try:
                lines += source_for(variable, codec.decode(value))
            except TooLong:
                return ""
        imports = {line for line in lines if line.startswith(("import ", "from "))}
        body = [line for line in lines if line not in imports]
        ordered = sorted(imports, key=lambda line: (line.startswith("from"), line))
        source = "\n".join([*ordered, *body, f"print({self._call(name, call)})"])
        return source if len(source) <= MAX_SOURCE else ""

    def _call(self, name: str, call: Call) -> str:
        words = [
            prefix + (self._inline(value) or variable)
            for variable, prefix, value in self._arguments(call)
        ]
        return f"{name}({', '.join(words)})"

    def _arguments(self, call: Call) -> Iterator[tuple[str, str, bytes]]:
        names = self.key.parameters[call.function]
        for index, value in enumerate(call.args):
            yield names[index] if index < len(names) else f"argument_{index + 1}", "", value
        for word, value in call.kwargs.items():
            yield word, f"{word}=", value

    def _inline(self, value: bytes) -> str:
        if len(value) > 4 * MAX_INLINE:
            return ""
        first, *more = source_for("_", codec.decode(value))
        literal = first.removeprefix("_ = ")
        return "" if more or len(literal) > MAX_INLINE else literal
