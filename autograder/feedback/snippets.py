"""A case's calls as a student would write them: to read, and to paste."""

import re
import shlex

from autograder.common.text import clip
from autograder.feedback.snippet_inputs import Inputs
from autograder.grading.answers import Answers
from autograder.grading.case import CaseResult
from autograder.grading.forms import NOTHING
from autograder.grading.handles import Handle, Observed
from autograder.grading.key import Key
from autograder.grading.sides import Call, parts_of
from autograder.sandbox.program import Program
from autograder.values import codec
from autograder.values.describe import brief
from autograder.values.stand_ins import Fitted, Link

MAX_CALLS_SHOWN = 12
MAX_CALLS_PASTED = 60
MAX_SOURCE = 1_500

# Code that can carry a value between calls: a top-level variable, `global` or a mutable default.
_MAY_KEEP_STATE = re.compile(r"^\w[\w.]* *[:=]|\bglobal |^def .*= *([\[{]|set\(|dict\()", re.M)
_READ, _REPLACE = Link("action", ("read",)), Link("action", ("replace",))
_SYMBOLS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
    "and_": "&",
    "or_": "|",
    "xor": "^",
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
}
# How a call of each of these functions is usually written.
_FORMS = {f"operator.{name}": f"{{}} {symbol} {{}}" for name, symbol in _SYMBOLS.items()} | {
    "operator.getitem": "{}[{}]",
    "operator.setitem": "{}[{}] = {}",
    "operator.delitem": "del {}[{}]",
    "operator.contains": "{1} in {0}",
    "operator.neg": "-{}",
}


def snippet(key: Key, answers: Answers, program: Program, *cases: CaseResult) -> tuple[str, str]:
    """The calls as text to read, and as source to paste. The source is "" if it is too long."""
    calls = [_worth_showing(case, program) for case in cases]
    inputs = Inputs(key, answers, program)
    script = _Script(inputs, is_lone_call=sum(map(len, calls)) == 1)
    for case, own in zip(cases, calls, strict=True):
        inputs.objects, inputs.functions = {}, case.functions
        if len(own) > MAX_CALLS_PASTED:  # Keep only the first few and the last ones.
            inputs.can_be_pasted = False
            own[MAX_CALLS_SHOWN : MAX_CALLS_SHOWN - MAX_CALLS_PASTED] = []
        inputs.add_files(case.calls, own)
        for position, call in enumerate(own):
            later = own[position + 1 :] + ([] if own is calls[-1] else calls[-1])
            script.add(call, later)
    return script.to_read(), script.to_paste()


def _worth_showing(case: CaseResult, program: Program) -> list[Call]:
    """All the calls or, of many independent ones, only those that gave the wrong value."""
    calls = [call for call in case.calls if not call.is_nested]
    are_separate = len({call.target for call in calls}) == 1 and not any(
        call.watch != "nothing"
        or call.stdin is not None
        or any(isinstance(part, Handle) for _, part in parts_of(call.result))
        for call in calls
    )
    if len(calls) <= 2 or not are_separate or codec.decode(calls[0].target).kind != "name":
        return calls
    actual = getattr(case.error, "actual", NOTHING)
    suspects = [
        at
        for at, call in enumerate(calls)
        if any(part is actual for _, part in parts_of(call.result)) and actual is not NOTHING
    ]
    if calls[-1].result is NOTHING:  # It raised, or was stopped.
        suspects = [len(calls) - 1]
    if not suspects:  # The check compared them all together.
        return calls
    if any(_MAY_KEEP_STATE.search(each.text) for each in program.upload.sources.values()):
        # The call before the wrong one may be its cause.
        return [calls[at] for at in sorted({max(suspects[0] - 1, 0), *suspects})]
    distinct = {repr((calls[at].args, calls[at].kwargs)): calls[at] for at in suspects}
    return list(distinct.values())


def reads_a_variable(call: Call) -> bool:
    return bool(codec.decode(call.target) == _READ)


class _Script:
    """Collects the two forms of a snippet, call by call."""

    def __init__(self, inputs: Inputs, is_lone_call: bool) -> None:
        self.key, self.inputs, self.is_lone_call = inputs.key, inputs, is_lone_call
        self.shown: list[str] = []

    def to_read(self) -> str:
        lines = self.shown
        if len(lines) > MAX_CALLS_SHOWN:
            lines = [*lines[:2], "# ... and other calls, and then:", *lines[3 - MAX_CALLS_SHOWN :]]
        return "\n".join([*lines, *list(dict.fromkeys(self.inputs.legend))[:MAX_CALLS_SHOWN]])

    def to_paste(self) -> str:
        lines = self.inputs.source
        imports = {line for line in lines if line.startswith(("import ", "from "))}
        ordered = sorted(imports, key=lambda line: (line.startswith("from"), line))
        source = "\n".join([*ordered, *(line for line in lines if line not in imports)])
        return source if self.inputs.can_be_pasted and len(source) <= MAX_SOURCE else ""

    def add(self, call: Call, later: list[Call]) -> None:
        self.inputs.add_stdin(call)
        target, part = codec.decode(call.target), self.key.settings.functions.get(call.label)
        if target == _REPLACE:
            line = f"{codec.decode(call.args[1])} = {self.inputs.argument('value', call.args[2])}"
            self._add_line(line, line)
        elif target == _READ:
            variable = self.inputs.argument("", call.args[0])
            self._add_result(call, variable, variable, later)
        elif target.kind == "action":  # No source would do the same as the other actions.
            self.inputs.can_be_pasted = False
        elif target.kind == "name" and part and part.script:
            words = (codec.decode(each, resolve=lambda link: link.parts[0]) for each in call.args)
            self.shown.append(shlex.join(["python", f"{target.parts[0]}.py", *map(str, words)]))
            self.inputs.can_be_pasted = False
        else:
            self._add_result(call, *self._expressions(call, target), later)

    def _expressions(self, call: Call, target: Link) -> tuple[str, str]:
        """The call to read, with its arguments named, and the call to paste, as it was made."""
        inputs, function = self.inputs, self.inputs.written(target)
        names = self.key.parameters.get(call.label, [])[: len(call.args)]
        args = [
            inputs.argument(names[index] if index < len(names) else f"argument_{index + 1}", value)
            for index, value in enumerate(call.args)
        ]
        if (function.expression, len(args)) in (("getattr", 2), ("setattr", 3)):
            line = " = ".join([f"{args[0]}.{codec.decode(call.args[1])}", *args[2:]])
            return line, line
        if form := _FORMS.get(function.expression):
            return form.format(*args), form.format(*args)
        inputs.source += function.lines
        kwargs = [f"{word}={inputs.argument(word, value)}" for word, value in call.kwargs.items()]
        named = _by_name(names, args) if self.is_lone_call else args
        to_read, to_paste = (", ".join([*each, *kwargs]) for each in (named, args))
        return f"{function.expression}({to_read})", f"{function.expression}({to_paste})"

    def _add_result(self, call: Call, to_read: str, to_paste: str, later: list[Call]) -> None:
        """Add a call's line, which keeps the result if a later call needs it, or else prints it."""
        is_last = not later
        result = call.result.result if isinstance(call.result, Observed) else call.result
        if not is_last and (new := self._new_objects(result)):
            if call.label.startswith(".") and not call.label.endswith("()"):  # An attribute.
                name = to_paste
            else:
                path, first = new[0]
                kind = re.sub(r"\W", "", first._class.lower()) or "object"
                name = self.inputs.new_name("result" if path else f"my_{kind}")
                self._add_line(f"{name} = {to_read}", f"{name} = {to_paste}")
            self.inputs.objects |= {each._number: name + path for path, each in reversed(new)}
        elif name := self.inputs.name_if_passed_on(result, later):
            self._add_line(f"{name} = {to_read}", f"{name} = {to_paste}")
        elif call.has_raised and not is_last:
            self.inputs.source.append("import contextlib")
            suppressed = f"with contextlib.suppress(Exception): {to_paste}"
            self._add_line(f"{to_read}  # raised", suppressed)
        elif call.label in ("setattr", "setitem", "delitem") or (result is None and not is_last):
            self._add_line(to_read, to_paste)
        elif self.is_lone_call or result is NOTHING:
            self._add_line(to_read, f"print({to_paste})")
        else:
            self._add_line(f"{to_read}  # gave {clip(brief(result, 2), 50)}", f"print({to_paste})")

    def _new_objects(self, result: object) -> list[tuple[str, Handle]]:
        """The objects in a result that have no name yet, each with its path, such as `[0]`."""
        found = (
            (path, part.original if isinstance(part, Fitted) else part)
            for path, part in parts_of(result)
        )
        return [
            (path, each)
            for path, each in found
            if isinstance(each, Handle) and each._number not in self.inputs.objects
        ]

    def _add_line(self, to_read: str, to_paste: str) -> None:
        self.shown.append(to_read)
        self.inputs.source.append(to_paste)


def _by_name(parameters: list[str], args: list[str]) -> list[str]:
    """Write the last arguments as name=value, back to one that already is its parameter's name."""
    named = list(args)
    for index in reversed(range(len(args))):
        if index >= len(parameters) or args[index] == parameters[index]:
            break
        named[index] = f"{parameters[index]}={args[index]}"
    return named
