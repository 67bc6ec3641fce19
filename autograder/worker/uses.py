"""What a graded part's code uses, found by following its names. Nothing is run.

The search starts at the part's definition. Each name in it is traced to the statements that give
it a value, and those are searched in turn. `forbid` is matched against the words met on the way.
"""

import ast
import builtins
import keyword
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from autograder.common.statements import DEFINITIONS, IMPORTS
from autograder.intake.upload import Upload
from autograder.worker.messages import Place
from autograder.worker.names import bindings, changed_by, changed_through_calls, local_names
from autograder.worker.parse import is_main_guard, module_of, statements_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Any other node stands for the keyword that is its own name, as ast.While does.
_KEYWORDS = {
    **dict.fromkeys((*_COMPREHENSIONS, ast.AsyncFor), "for"),
    ast.IfExp: "if",
    ast.NotIn: "in",
    ast.IsNot: "is",
    ast.Delete: "del",
    ast.ImportFrom: "import",
    ast.YieldFrom: "yield",
    ast.ExceptHandler: "except",
    ast.ClassDef: "class",
}


@dataclass(eq=False)
class _Scope:
    """Where a piece of code looks up its names."""

    file: str
    before: int | None = None  # Top-level code sees only the statements before it.
    names: dict[str, list[ast.AST]] = field(default_factory=dict)  # What binds each local name.
    outer: "_Scope | None" = None
    owner: ast.ClassDef | None = None  # For the scope that a class's methods are defined in.

    def inner(self, names: dict[str, list[ast.AST]], runs_later: bool = False) -> "_Scope":
        return _Scope(self.file, None if runs_later else self.before, names, self)


# What a name may stand for: an importer and the dotted name that it imports, or a student's class.
_Meaning = tuple[str, str] | ast.ClassDef


class Uses:
    def __init__(
        self, upload: Upload, files: dict[str, str], part: str, file: str, is_script: bool
    ):
        """`files` has the file that is graded as each module."""
        self.upload, self.files, self.is_script = upload, files, is_script
        self.words: list[tuple[str, Place]] = []  # Such as for, .sort, builtins.sum and numpy.cov.
        # What each global that was looked up stands for, by its name, its file and the scope's
        # `before`. None where the file gives the name no value.
        self.globals: dict[tuple[str, str, int | None], list[_Meaning] | None] = {}
        self._pending: list[tuple[ast.AST, _Scope, int]] = []
        self._seen: set[ast.AST] = set()
        self._meanings: dict[ast.AST, list[_Meaning]] = {}
        # A method counts as used once any attribute of its name is. Until then it waits here.
        self._uncalled_methods: dict[str, list[tuple[ast.AST, _Scope]]] = defaultdict(list)
        self._attributes: set[str] = set()  # Those that the code reads.
        self._own_members: set[str] = set()  # Of the student's classes, so not a library's .sort.
        self._graded_classes: set[ast.AST] = set()  # With their bases. Every method counts.
        with suppress(RecursionError):  # After hundreds of aliases, keep what was found so far.
            if is_script:
                for position, statement in enumerate(statements_of(self.upload, file)):
                    if not isinstance(statement, DEFINITIONS):
                        self._queue(statement, _Scope(file, position + 1))
            else:
                self._queue_part(part, file)
            for node, scope, line in self._pending:
                self._visit(node, scope, getattr(node, "lineno", line))

    def first(self, rules: list[str]) -> tuple[str, Place] | None:
        """A rule that the code breaks, and the first place where it does."""
        breaches = [
            (rule, place)
            for word, place in self.words
            for rule in rules
            if f"{word}.".startswith((f"{rule}.", f"builtins.{rule}."))
        ]
        return min(breaches, key=lambda breach: (breach[1].file, breach[1].line), default=None)

    def _queue_part(self, part: str, file: str) -> None:
        """Its definition, and the top-level calls that change it, as setup() may a variable."""
        self._graded_classes.update(_classes(self._global(part, file, None) or []))
        statements = statements_of(self.upload, file)
        for position, changed in enumerate(changed_through_calls(statements)):
            if part in changed and not is_main_guard(statements[position]):
                self._queue(statements[position], _Scope(file, position))

    def _queue(self, node: ast.AST, scope: _Scope, line: int = 0) -> None:
        """Have the node searched. `line` is for an operator, which has no line of its own."""
        if node not in self._seen or not hasattr(node, "lineno"):  # All `in`s are one object.
            self._seen.add(node)
            self._pending.append((node, scope, line))

    def _visit(self, node: ast.AST, scope: _Scope, line: int) -> None:
        place = Place(scope.file, line)
        if keyword.iskeyword(word := _KEYWORDS.get(type(node), type(node).__name__.lower())):
            self.words.append((word, place))
        if isinstance(node, ast.ClassDef):
            self._visit_class(node, scope)
            return
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            self._visit_name(node, scope, place)
        inner = scope
        if isinstance(node, _FUNCTIONS):
            inner = scope.inner(local_names(node), runs_later=True)
            if scope.owner:
                inner.names |= {name: [scope.owner] for name in {"self", "cls"} & {*inner.names}}
        elif isinstance(node, _COMPREHENSIONS):
            inner = scope.inner(bindings(*(loop.target for loop in node.generators)))
        for child in _reachable_children(node):
            # A nested definition is used only once its name is. Defaults belong to the outer scope.
            if not isinstance(child, DEFINITIONS) or child.decorator_list:
                self._queue(child, scope if isinstance(child, ast.arguments) else inner, line)

    def _visit_class(self, node: ast.ClassDef, scope: _Scope) -> None:
        for expression in (*node.bases, *node.keywords, *node.decorator_list):
            self._queue(expression, scope)
        if node in self._graded_classes:
            for base in node.bases:
                self._graded_classes.update(_classes(self._meaning(base, scope)))
        self._own_members.update(
            bindings(*node.body),
            (
                each.attr
                for each in ast.walk(node)
                if isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Store)
            ),
        )
        of_methods, of_body = (
            _Scope(scope.file, outer=scope, owner=node),
            scope.inner(bindings(*node.body)),
        )
        for member in node.body:
            if not isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
                self._queue(member, of_body)
            elif (
                node in self._graded_classes
                or member.name in self._attributes
                or member.name.endswith("__")
            ):
                self._queue(member, of_methods)
            else:
                self._uncalled_methods[member.name].append((member, of_methods))

    def _visit_name(self, node: ast.Name | ast.Attribute, scope: _Scope, place: Place) -> None:
        for meaning in self._meaning(node, scope):
            if isinstance(meaning, tuple) and not self._file(meaning[0], meaning[1].split(".")[0]):
                self.words.append((meaning[1], place))
        if isinstance(node, ast.Attribute):
            self._attributes.add(node.attr)
            for method, of_methods in self._uncalled_methods.pop(node.attr, []):
                self._queue(method, of_methods)
            owners = self._meaning(node.value, scope)
            if not any(self._is_own_member(owner, node.attr) for owner in owners):
                self.words.append((f".{node.attr}", place))

    def _is_own_member(self, owner: _Meaning, name: str) -> bool:
        if isinstance(owner, tuple):
            return bool(self._file(*owner))
        return name in self._own_members or name in bindings(*owner.body)

    def _meaning(self, node: ast.AST, scope: _Scope) -> list[_Meaning]:
        if node not in self._meanings:
            self._meanings[node] = []  # Or `a = a.next` would be followed for ever.
            match node:
                case ast.Name(name):
                    self._meanings[node] = self._name(name, scope)
                case ast.Attribute(value, name):
                    owners = [
                        each for each in self._meaning(value, scope) if isinstance(each, tuple)
                    ]
                    self._meanings[node] = [m for each in owners for m in self._member(*each, name)]
                case ast.Call(called):  # An instance stands for its class.
                    self._meanings[node] = [*_classes(self._meaning(called, scope))]
        return list(dict.fromkeys(self._meanings[node]))

    def _name(self, name: str, scope: _Scope) -> list[_Meaning]:
        each: _Scope | None = scope
        while each:
            if name in each.names:
                return [m for node in each.names[name] for m in self._bound_by(node, each)]
            each = each.outer
        meanings = self._global(name, scope.file, scope.before)
        if meanings is not None:
            return meanings
        if hasattr(builtins, name):
            return [(scope.file, f"builtins.{name}")]
        stars = bindings(*statements_of(self.upload, scope.file)).get("*", [])
        return [(scope.file, f"{module_of(star)}.{name}") for star in stars]

    def _global(self, name: str, file: str, before: int | None) -> list[_Meaning] | None:
        if (name, file, before) not in self.globals:
            self.globals[name, file, before] = None  # In case two files import each other.
            self.globals[name, file, before] = self._trace_global(name, file, before)
        return self.globals[name, file, before]

    def _trace_global(self, name: str, file: str, before: int | None) -> list[_Meaning] | None:
        """Queue the statements that give the name its value, back to the last that sets it anew."""
        meanings: list[_Meaning] | None = None
        contributors = []
        for position, statement in reversed(
            list(enumerate(statements_of(self.upload, file)[:before]))
        ):
            if is_main_guard(statement) and not self.is_script:
                continue
            bound = bindings(statement)
            # A block such as `try:` may use what it has itself just imported or defined.
            scope = _Scope(file, position + hasattr(statement, "body"))
            for star in bound.get("*", []):
                helper = self._file(file, module_of(star))
                if helper and (theirs := self._global(name, helper, None)) is not None:
                    return [*(meanings or []), *theirs]
            if not isinstance(statement, DEFINITIONS) and name in changed_by(statement):
                contributors.append((statement, scope))
            for node in bound.get(name, []):
                meanings = [*(meanings or []), *self._bound_by(node, scope)]
                if not isinstance(node, DEFINITIONS + IMPORTS):
                    for contributor in (*contributors, (statement, scope)):
                        self._queue(*contributor)
            if name in bound and isinstance(statement, (*DEFINITIONS, *IMPORTS, ast.Assign)):
                break
        return meanings

    def _bound_by(self, node: ast.AST, scope: _Scope) -> list[_Meaning]:
        match node:
            case ast.Import([alias]):
                return [(scope.file, alias.name if alias.asname else alias.name.split(".")[0])]
            case ast.ImportFrom(names=[alias]):
                return self._member(scope.file, module_of(node), alias.name)
            case ast.Assign(value=value):
                return self._meaning(value, scope)
            case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
                self._queue(node, scope)
        return [*_classes([node])]

    def _member(self, importer: str, module: str, name: str) -> list[_Meaning]:
        dotted = f"{module}{'' if module.endswith('.') else '.'}{name}"
        file = self._file(importer, module)
        if file and not self._file(importer, dotted):
            return self._global(name, file, None) or []
        return [(importer, dotted)]

    def _file(self, importer: str, module: str) -> str | None:
        return self.upload.imported(importer, module, self.files)


def _classes(meanings: Iterable[object]) -> Iterator[ast.ClassDef]:
    return (meaning for meaning in meanings if isinstance(meaning, ast.ClassDef))


def _reachable_children(node: ast.AST) -> Iterator[ast.AST]:
    """The node's children, except statements that follow a `return` or the like in their block."""
    for _, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                yield child
            if isinstance(child, ast.Return | ast.Raise | ast.Break | ast.Continue):
                break
