"""The inputs of a snippet: how each is written in a call, described, and made again."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from autograder.common.errors import GraderFault
from autograder.common.text import clip
from autograder.feedback.function_source import function_source
from autograder.grading.answers import Answers
from autograder.grading.key import Key
from autograder.grading.sides import Call
from autograder.sandbox.program import Program
from autograder.values import codec
from autograder.values.arrays import is_numpy, is_table
from autograder.values.describe import MAX_ITEMS, brief, kind_of, shown_rows
from autograder.values.literal import TooLong, Written, source_for
from autograder.values.stand_ins import Fitted, Link

MAX_INLINE = 40  # The characters of a value that is written in the call itself.
MAX_DESCRIBED = 160
MAX_ATTRIBUTES_DESCRIBED = 3
MAX_FILE_PASTED = 1_500
# A value whose encoding is larger than these is too long to use, so it is not written out at all.
MAX_BYTES_INLINE = 2**9
MAX_BYTES_PASTED = 2**16


class Inputs:
    def __init__(self, key: Key, answers: Answers, program: Program) -> None:
        self.key, self.answers, self.program = key, answers, program
        self.legend: list[str] = []  # Comments that say what the variables hold.
        self.source: list[str] = []  # The lines to paste.
        self.can_be_pasted = True  # False once something cannot be written out.
        # Of the case that is being written:
        self.objects: dict[int, str] = {}  # The expression for each, by its number in the worker.
        self.functions: Sequence[Callable[..., Any]] = ()
        self._variables: dict[bytes, str] = {}  # The name of each value, by its encoding.
        self._names: set[str] = set()

    def new_name(self, wanted: str) -> str:
        name, count = wanted, 1
        while name in self._names:
            count += 1
            name = f"{wanted}_{count}"
        self._names.add(name)
        return name

    def argument(self, parameter: str, encoded: bytes) -> str:
        """The value itself if it is short, and otherwise a variable that holds it."""
        if encoded in self._variables:
            return self._variables[encoded]
        value = codec.decode(encoded, resolve=self.written)
        if isinstance(value, Written):
            self.source += value.lines
            return value.expression
        match _assignment("_", value) if len(encoded) < MAX_BYTES_INLINE else []:
            case [line] if len(literal := line.removeprefix("_ = ")) <= MAX_INLINE:
                return literal
        name = self._variables[encoded] = self.new_name(parameter)
        if recipe := self.key.recipes.get(self.answers.position(encoded)):
            *setup, expression = recipe.splitlines()
            lines = [*setup, f"{name} = {expression}"]
        elif self.can_be_pasted and len(encoded) < MAX_BYTES_PASTED:
            lines = _assignment(name, value)
        else:
            lines = []
        self.can_be_pasted &= bool(lines)
        self.source += lines
        self.legend += self._described(name, value)
        return name

    def name_if_passed_on(self, result: object, later: list[Call]) -> str:
        """A new variable if a later call is given this array, table or bytes, and else nothing."""
        if not later or not (isinstance(result, bytes) or is_numpy(result) or is_table(result)):
            return ""
        try:
            encoded = self.answers.encode(result)
        except GraderFault:  # It holds something that no call could be given.
            return ""
        is_passed_on = any(encoded in (*call.args, *call.kwargs.values()) for call in later)
        if not is_passed_on or encoded in self._variables:
            return ""
        self._variables[encoded] = self.new_name("result")
        return self._variables[encoded]

    def add_files(self, case: list[Call], shown: list[Call]) -> None:
        """The files of a case that the shown calls name, or all of them if they name none."""
        files = {name: file for call in case for name, file in call.files.items()}
        arguments = [each for call in shown for each in (*call.args, *call.kwargs.values())]
        named = [name for name in files if any(name.encode() in each for each in arguments)]
        for name in named or files:
            file = files[name]
            content = self.answers.file(name) if file.content is None else file.content
            if content == self.key.provided.get(name):
                continue
            if len(content) > MAX_FILE_PASTED:
                self.legend.append(f"# {name} is a file of {len(content):,} bytes")
                self.can_be_pasted = False
                continue
            text = clip(brief(content.decode(errors="replace")), MAX_DESCRIBED)
            self.legend.append(f"# {name} holds {text}")
            self.source += ["from pathlib import Path", f"Path({name!r}).write_bytes({content!r})"]
            self.can_be_pasted &= "/" not in name  # Its folder would not exist.

    def add_stdin(self, call: Call) -> None:
        if call.stdin:
            self.legend.append(f"# with this typed in: {brief(call.stdin)}")
            self.source += ["import io, sys", f"sys.stdin = io.StringIO({call.stdin!r})"]

    def written(self, link: Link) -> Written:
        """The source for an argument that is not data, such as a function or an earlier object."""
        match link:
            case ("name", (_, name)):
                return Written(self.program.outline.spelled.get(name, name))
            case ("object", (number,)):
                self.can_be_pasted &= number in self.objects
                return Written(self.objects.get(number, "an_earlier_result"))
            case ("import", ("builtins", name)):
                return Written(name)
            case ("import", (module, name)):
                module = module.lstrip("_")
                return Written(f"{module}.{name}", (f"import {module}",))
            case ("function", (number, name)):
                written = function_source(self.functions[number])
                self.can_be_pasted &= written is not None
                return written or Written(name if name.isidentifier() else "a_function")
            case ("file", (name,)):
                return Written(repr(name))
        self.can_be_pasted = False
        return Written("...")

    def _described(self, name: str, value: Any) -> list[str]:
        """Comments that say what a variable holds: its value if that is small, or else its kind."""
        heading = f"# {name} is {kind_of(value)}"
        if isinstance(value, Fitted):
            return [heading, *(f"#   {name}.{each}" for each in self._attributes(value))]
        if is_table(value) and value.size <= MAX_ITEMS:
            return [f"{heading}:", *(f"#   {row}" for row in shown_rows(value).split("\n"))]
        if is_numpy(value) and value.size <= MAX_ITEMS and value.dtype.kind in "iuf":
            return [f"# {name} is the array {_rounded(value)}"]
        if not is_numpy(value) and len(text := brief(value)) <= MAX_DESCRIBED:
            return [f"# {name} is {text}"]
        return [heading]

    def _attributes(self, model: Fitted) -> list[str]:
        """A few of the short arrays that it has learned, preferring those that the code names."""
        code = " ".join(source.text for source in self.program.upload.sources.values())
        rows = {
            attribute: row
            for attribute, row in model.learned().items()
            if is_numpy(row) and row.ndim == 1 and row.size <= MAX_ITEMS and row.any()
        }
        used = [attribute for attribute in rows if attribute in code] or list(rows)
        return [f"{each} is {_rounded(rows[each])}" for each in used[:MAX_ATTRIBUTES_DESCRIBED]]


def _assignment(name: str, value: object) -> list[str]:
    try:
        return source_for(name, value)
    except TooLong:
        return []


def _rounded(array: Any) -> str:
    return re.sub(
        r"-?\d+\.\d+(e[-+]?\d+)?", lambda number: f"{float(number[0]):.7g}", str(array.tolist())
    )
