"""The `student` and `reference` of a check, and the modules that stand in for the student's."""

import inspect
from collections.abc import Iterator
from typing import Any, NoReturn

from autograder.common.errors import GraderFault
from autograder.common.settings import Settings
from autograder.grading.calls import CONTEXT, OutsideCheck, current_context
from autograder.grading.exceptions import own_exception
from autograder.grading.handles import Remote
from autograder.grading.sides import Call, Side
from autograder.values.stand_ins import Link
from autograder.worker.protocol import Watch

Kinds = dict[str, dict[str, str]]


def action(name: str) -> Link:
    """Stands for one of the worker's own operations, such as reading a variable."""
    return Link("action", (name,))


class Definition(Remote):
    """A function, class or script of a solution's, by name."""

    _owner: str
    _module: str

    def __init__(self, owner: str, module: str, name: str) -> None:
        vars(self).update(_owner=owner, _module=module, _label=name)

    def _current_side(self) -> Side:
        context = current_context()
        if self._owner == "student":
            context.note_use(self._label)
        return context.side(self._owner)

    def _link_for(self, side: Side) -> Link:
        if self._owner == "reference" != side.owner:
            raise GraderFault(
                f"the reference's code never ships, so the student's cannot be given {self!r}. "
                f"Pass student.{self._label}, or a function written in the check."
            )
        return Link("name", (self._module, self._label))

    def _call(
        self,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        watch: Watch = "nothing",
        stdin: str | None = None,
    ) -> Call:
        if self._owner == "student":
            args = current_context().adapted(self._label, args)
        return super()._call(args, kwargs, watch, stdin)

    def __repr__(self) -> str:
        return f"{self._owner}.{self._label}"


class Variable:
    """What `from homework import answer` gives, until a check that names it runs."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition

    def value(self) -> Any:
        definition = self.definition
        return (
            definition._current_side().call(definition._label, action("read"), (definition,)).result
        )

    def _refuse(self, *other: object) -> NoReturn:
        name = self.definition._label
        raise GraderFault(f"{name} has a value only in a check's own body. Pass it on from there.")

    __eq__ = __ne__ = __bool__ = _refuse
    __hash__ = object.__hash__


def imported_variables(check: Any) -> Iterator[tuple[dict[str, Any], str, Variable]]:
    """The student's variables that a check names, each with the globals that hold it."""
    function = inspect.unwrap(getattr(check, "__func__", check))
    codes = [function.__code__]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    for name in dict.fromkeys(name for code in codes for name in code.co_names):
        if isinstance(variable := function.__globals__.get(name), Variable):
            yield function.__globals__, name, variable


class Solution:
    """What a check imports as one of the student's modules, or gets as `student` or `reference`.

    For those two, `module` is empty. They have every graded part, and the main module's names.
    """

    _owner: str
    _module: str
    _settings: Settings
    _kinds: Kinds
    _known: dict[str, Definition]

    def __init__(self, owner: str, module: str, settings: Settings, kinds: Kinds) -> None:
        vars(self).update(_owner=owner, _module=module, _settings=settings, _kinds=kinds, _known={})

    @property
    def __all__(self) -> list[str]:
        return list(self._kinds.get(self._module, ()))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._known:
            return self._known[name]
        module = self._module_of(name)
        kind = self._kinds.get(module, {}).get(name)
        if kind is None and name not in self._settings.functions:
            raise OutsideCheck(f"{self!r}.{name} is not in assignment.toml or in the reference")
        if kind == "exception":
            return own_exception(name)
        definition = Definition(self._owner, module, name)
        if kind != "variable":
            return self._known.setdefault(name, definition)
        return Variable(definition).value() if CONTEXT.get() else Variable(definition)

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("__"):  # The import system's own notes.
            vars(self)[name] = value
        else:
            self._act("replace", name, value)

    def __delattr__(self, name: str) -> None:
        """As mock.patch does when it ends."""
        self._act("restore", name)

    def _act(self, verb: str, name: str, *value: object) -> None:
        side = current_context().side(self._owner)
        side.call(verb, action(verb), (self._module_of(name), name, *value))

    def _module_of(self, name: str) -> str:
        settings = self._settings
        if self._module or name in settings.functions:
            return self._module or settings.module_of(name)
        holders = [module for module, names in self._kinds.items() if name in names]
        return holders[0] if holders and settings.module not in holders else settings.module

    def __repr__(self) -> str:
        return self._module or self._owner
