"""A case's calls as a student would write them: to read, and to paste."""

import re
import shlex
from collections.abc import Callable
from typing import Any

from autograder.common.text import clip
from autograder.feedback.function_source import function_source
from autograder.grading.answers import Answers
from autograder.grading.compare import NOTHING
from autograder.grading.handles import Handle, Observed
from autograder.grading.key import Key
from autograder.grading.sides import Call, parts_of
from autograder.sandbox.program import Program
from autograder.values import codec
from autograder.values.arrays import is_numpy, is_table
from autograder.values.describe import MAX_ITEMS, brief, kind_of, shown_rows
from autograder.values.literal import TooLong, Written, source_for
from autograder.values.stand_ins import Fitted, Link

MAX_INLINE = 40
MAX_CALLS_SHOWN = 12
MAX_CALLS_PASTED = 60
MAX_SOURCE = 4_000
MAX_FILE_PASTED = 1_500

_SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"}
_SYMBOLS |= {
    "pow": "**",
    "matmul": "@",
    "and_": "&",
    "or_": "|",
    "xor": "^",
    "eq": "==",
    "ne": "!=",
}
_SYMBOLS |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_FORMS = {f"operator.{name}": f"{{}} {symbol} {{}}" for name, symbol in _SYMBOLS.items()} | {
    "operator.getitem": "{}[{}]",
    "operator.setitem": "{}[{}] = {}",
    "operator.delitem": "del {}[{}]",
    "operator.contains": "{1} in {0}",
    "operator.neg": "-{}",
}


class Snippets:
    def __init__(self, key: Key, answers: Answers, program: Program) -> None:
        self.key, self.answers, self.program = key, answers, program

    def of(self, calls: list[Call], functions: list[Callable[..., Any]]) -> tuple[str, str]:
        """The calls to read, and source that repeats them: none, if that would be too long."""
        calls = [call for call in calls if not call.is_nested]
        script = _Script(self, functions, is_lone_call=len(calls) == 1)
        script.is_whole = len(calls) <= MAX_CALLS_PASTED
        skipped = 0 if script.is_whole else len(calls) - 2 * MAX_CALLS_PASTED // 3
        kept = calls[: MAX_CALLS_PASTED // 3] + calls[MAX_CALLS_PASTED // 3 + skipped :]
        for call in kept:
            script.add(call, is_last=call is calls[-1])
        return script.to_read(skipped), script.to_paste()

    def name_of(self, call: Call | None, part: str) -> str:
        """What to call the function or method in a sentence."""
        if call and call.label.startswith("."):
            return call.label[1:].removesuffix("()")
        if call is None or call.label in self.key.settings.functions:
            return call.label if call else part
        return f"{call.label}()" if call.label.isidentifier() else part

    def reads_a_variable(self, call: Call) -> bool:
        return bool(codec.decode(call.target) == Link("action", ("read",)))


class _Script:
    def __init__(self, snippets: Snippets, functions: list[Any], is_lone_call: bool) -> None:
        self.key, self.answers, self.program = snippets.key, snippets.answers, snippets.program
        self.functions, self.is_lone_call = functions, is_lone_call
        self.is_whole = True  # False once something cannot be written out.
        self.shown: list[str] = []
        self.legend: list[str] = []
        self.source: list[str] = []
        self.objects: dict[int, str] = {}
        self.variables: dict[bytes, str] = {}

    def to_read(self, skipped: int) -> str:
        lines = self.shown
        if len(lines) > MAX_CALLS_SHOWN:
            lines = [*lines[:2], "# ... and other calls, and then:", *lines[3 - MAX_CALLS_SHOWN :]]
        return "\n".join([*lines, *self.legend[:MAX_CALLS_SHOWN]])

    def to_paste(self) -> str:
        imports = {line for line in self.source if line.startswith(("import ", "from "))}
        body = [line for line in self.source if line not in imports]
        ordered = sorted(imports, key=lambda line: (line.startswith("from"), line))
        source = "\n".join([*ordered, *body])
        return source if self.is_whole and len(source) <= MAX_SOURCE else ""

    def add(self, call: Call, is_last: bool) -> None:
        self._add_surroundings(call)
        target = codec.decode(call.target)
        if target == ("action", ("replace",)):
            name, value = codec.decode(call.args[1]), self._argument("value", call.args[2])
            self._add_line(f"{name} = {value}", f"{name} = {value}")
        elif target in (("action", ("restore",)), ("action", ("source",))):
            self.is_whole = False
        elif (
            target.kind == "name"
            and (part := self.key.settings.functions.get(call.label))
            and part.script
        ):
            words = [
                str(codec.decode(each, resolve=lambda link: link.parts[0])) for each in call.args
            ]
            self.shown.append(shlex.join(["python", f"{target.parts[0]}.py", *words]))
            self.is_whole = False
        else:
            self._add_result(call, *self._expressions(call, target), is_last)

    def _add_surroundings(self, call: Call) -> None:
        for name, file in call.files.items():
            content = self.answers.file(name) if file.content is None else file.content
            if content == self.key.provided.get(name):
                continue
            self.legend.append(
                f"# {name} holds {brief(content[:999].decode(errors='replace'))}"[:130]
                if len(content) < 999
                else f"# {name} is a file of {len(content):,} bytes"
            )
            self.source += [
                "from pathlib import Path",
                f"Path({name!r}).write_bytes({content[:MAX_FILE_PASTED]!r})",
            ]
            self.is_whole &= len(content) <= MAX_FILE_PASTED and "/" not in name
        if call.stdin:
            self.legend.append(f"# with this typed in: {brief(call.stdin)}")
            self.source += ["import io, sys", f"sys.stdin = io.StringIO({call.stdin!r})"]

    def _expressions(self, call: Call, target: Link) -> tuple[str, str]:
        """To read, with arguments by name, and to paste, as the call was really made."""
        names = self.key.parameters.get(call.label, [])
        names = [*names, *(f"argument_{n + 1}" for n in range(len(names), len(call.args)))]
        if target == ("action", ("read",)):
            return (self._argument("", call.args[0]),) * 2
        function = self._written(target)
        args = [self._argument(name, value) for name, value in zip(names, call.args, strict=False)]
        kwargs = [f"{word}={self._argument(word, value)}" for word, value in call.kwargs.items()]
        if function.expression in ("getattr", "setattr") and len(args) == 2 + (
            call.label == "setattr"
        ):
            return (" = ".join([f"{args[0]}.{codec.decode(call.args[1])}", *args[2:]]),) * 2
        if form := _FORMS.get(function.expression):
            return (form.format(*args),) * 2
        self.source += function.lines
        named = list(args)
        for index in reversed(range(len(args)) if self.is_lone_call else ()):
            if args[index] == names[index] or names[index].startswith("argument_"):
                break
            named[index] = f"{names[index]}={args[index]}"
        to_read, to_paste = (
            f"{function.expression}({', '.join([*each, *kwargs])})" for each in (named, args)
        )
        return to_read, to_paste

    def _add_result(self, call: Call, to_read: str, to_paste: str, is_last: bool) -> None:
        result = call.result.result if isinstance(call.result, Observed) else call.result
        found = [
            (path, getattr(part, "original", None) if isinstance(part, Fitted) else part)
            for path, part in parts_of(result)
        ]
        new = [
            (path, each)
            for path, each in found
            if isinstance(each, Handle) and each._number not in self.objects
        ]
        if new and call.label.startswith(".") and not call.label.endswith("()") and not is_last:
            self.objects |= {each._number: to_paste + path for path, each in new}
        elif new and not is_last:
            kind = "result" if new[0][0] else re.sub(r"\W", "", new[0][1]._class.lower()) or "it"
            name = self._unused_name(f"my_{kind}" if kind != "result" else kind)
            self.objects |= {each._number: name + path for path, each in reversed(new)}
            self._add_line(f"{name} = {to_read}", f"{name} = {to_paste}")
        elif call.has_raised and not is_last:
            self.source.append("import contextlib")
            self._add_line(
                f"{to_read}  # raised", f"with contextlib.suppress(Exception): {to_paste}"
            )
        elif call.label in ("setattr", "setitem", "delitem") or (result is None and not is_last):
            self._add_line(to_read, to_paste)
        else:
            is_told = not self.is_lone_call and result is not NOTHING
            self._add_line(
                to_read + f"  # gave {clip(brief(result, 2), 50)}" * is_told, f"print({to_paste})"
            )

    def _add_line(self, to_read: str, to_paste: str) -> None:
        self.shown.append(to_read)
        self.source.append(to_paste)

    def _argument(self, name: str, encoded: bytes) -> str:
        """The value itself if it is short, and otherwise a variable that holds it."""
        if encoded in self.variables:
            return self.variables[encoded]
        name = self._unused_name(name)
        try:
            lines = (
                source_for(name, codec.decode(encoded, resolve=self._written))
                if len(encoded) < 2**16
                else []
            )
        except TooLong:
            lines = []
        value = codec.decode(encoded, resolve=self._written)
        if isinstance(value, Written):
            self.source += value.lines
            return value.expression
        if len(lines) == 1 and len(literal := lines[0].removeprefix(f"{name} = ")) <= MAX_INLINE:
            return literal
        if recipe := self.key.recipes.get(self.answers.positions.get(encoded, -1)):
            *setup, expression = recipe.splitlines()
            lines = [*setup, f"{name} = {expression}"]
        self.is_whole &= bool(lines)
        self.source += lines
        self.variables[encoded] = name
        self.legend += self._described(name, value)
        return name

    def _described(self, name: str, value: Any) -> list[str]:
        """Small inputs are shown whole."""
        if isinstance(value, Fitted):
            code = " ".join(source.text for source in self.program.upload.sources.values())
            rows = {
                attribute: each
                for attribute, each in value.learned().items()
                if is_numpy(each) and each.ndim == 1 and each.size <= MAX_ITEMS and each.any()
            }
            used = [attribute for attribute in rows if attribute in code] or list(rows)
            details = [f"#   {name}.{each} is {_rounded(rows[each])}" for each in used[:3]]
            return [f"# {name} is {kind_of(value)}", *details]
        if is_table(value) and value.size <= MAX_ITEMS:
            return [
                f"# {name} is {kind_of(value)}:",
                *(f"#   {row}" for row in shown_rows(value).split("\n")),
            ]
        if is_numpy(value) and value.size <= MAX_ITEMS and value.dtype.kind in "iuf":
            return [f"# {name} is the array {_rounded(value)}"]
        is_short = not is_numpy(value) and len(text := brief(value)) <= 160
        return [f"# {name} is {text if is_short else kind_of(value)}"]

    def _written(self, link: Link) -> Written:
        match link:
            case ("name", (_, name)):
                return Written(self.program.outline.spelled.get(name, name))
            case ("object", (number,)):
                self.is_whole &= number in self.objects
                return Written(self.objects.get(number, "an_earlier_result"))
            case ("import", ("builtins", name)):
                return Written(name)
            case ("import", (module, name)):
                module = module.lstrip("_")
                return Written(f"{module}.{name}", (f"import {module}",))
            case ("function", (number, name)):
                written = function_source(self.functions[number])
                self.is_whole &= written is not None
                return written or Written(name if name.isidentifier() else "a_function")
            case ("file", (name,)):
                return Written(repr(name))
        self.is_whole = False
        return Written("...")

    def _unused_name(self, name: str) -> str:
        taken = {*self.variables.values(), *self.objects.values()}
        taken |= {re.split(r"[.\[]", each)[0] for each in taken}
        return next(each for n in range(1, 999) if (each := name + f"_{n}" * (n > 1)) not in taken)


def _rounded(array: Any) -> str:
    return re.sub(
        r"-?\d+\.\d+(e[-+]?\d+)?", lambda number: f"{float(number[0]):.7g}", str(array.tolist())
    )
