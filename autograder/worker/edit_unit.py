"""What the rules for edits know about the function, class or top level that they work on."""

import ast
from collections import Counter
from collections.abc import Iterator
from typing import Any

from autograder.common.statements import names_in
from autograder.worker.edit import FUNCTIONS
from autograder.worker.names import bindings, local_names
from autograder.worker.watcher import RESULT, Seen

LOOPS = (ast.For, ast.While)
# Groups of the kinds that watcher.kind_of_value gives.
ARRAYS = {"vector", "matrix"}
SEQUENCES = ARRAYS | {"list"}
NUMERIC = ARRAYS | {"number"}
SIZED = SEQUENCES | {"text", "collection"}
ANY = NUMERIC | SIZED | {"bool", "other"}


class Unit:
    """A function, a class or a file's top level, without the definitions nested in it."""

    def __init__(
        self, root: Any, seen: Seen, lines: set[int], top_level: dict[str, ast.stmt], globals: Any
    ) -> None:
        """`lines` are those that ran. `top_level` has the statement that sets each global."""
        self.root, self.seen, self.lines = root, seen, lines
        self.top_level, self.globals = top_level, globals
        self.is_function = isinstance(root, FUNCTIONS)
        self.parents: dict[ast.AST, Any] = {}
        self.nodes = list(self._own_nodes(root))
        self.variables = list(local_names(root) if self.is_function else bindings(*root.body))
        # The variables of comprehensions and lambdas. Their values are not watched.
        self.inner = {
            name
            for node in self.nodes
            if isinstance(node, ast.comprehension)
            for name in names_in(node.target, ast.Store)
        } | {node.arg for node in self.nodes if isinstance(node, ast.arg)}
        self.inner -= set(self.variables)
        arguments = ast.iter_child_nodes(root.args) if self.is_function else ()
        self.parameters = [each.arg for each in arguments if isinstance(each, ast.arg)]
        self.inputs = [name for name in self.parameters if name not in ("self", "cls")]
        read = names_in(root, ast.Load)
        names_used = [node for node in self.nodes if isinstance(node, ast.Name)]
        self.reads = Counter(node.id for node in names_used if isinstance(node.ctx, ast.Load))
        writes = Counter(node.id for node in names_used if isinstance(node.ctx, ast.Store))
        self.set_once = {  # The variables that are assigned only once, each with its value.
            target.id: node.value
            for node in self.nodes
            if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name)
            if writes[target.id] == 1 and target.id not in (*self.parameters, *top_level)
        }
        self.unused = [
            name
            for name in self.variables
            if name not in {*read, "self", "cls"} and not name.startswith("_")
        ]
        self.unused_inputs = [name for name in self.inputs if name in self.unused]
        self.has_arrays = not ARRAYS.isdisjoint(seen.kinds.values()) or any(
            isinstance(node, ast.Attribute) and (node.attr.endswith("_") or _is_numpy(node.value))
            for node in self.nodes
        )

    def _own_nodes(self, node: ast.AST) -> Iterator[Any]:
        """The nodes that may be edited. It fills in `parents` on the way."""
        for field, value in ast.iter_fields(node):
            if field in ("annotation", "returns", "decorator_list"):
                continue
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not is_left_out(child):
                    self.parents[child] = node
                    yield child
                    yield from self._own_nodes(child)

    def around(self, node: ast.AST) -> Iterator[Any]:
        """What the node is inside, from the nearest outwards."""
        while node in self.parents:
            yield (node := self.parents[node])

    def loop_around(self, node: ast.AST) -> ast.For | ast.While | None:
        return next((each for each in self.around(node) if isinstance(each, LOOPS)), None)

    def counters_around(self, node: ast.AST) -> list[str]:
        """The variables of the nearest `for`, in a loop or a comprehension."""
        for each in self.around(node):
            if loops := [each] if isinstance(each, ast.For) else getattr(each, "generators", []):
                return sorted(name for loop in loops for name in names_in(loop.target, ast.Store))
        return []

    def has_run(self, node: Any) -> bool:
        """Whether any line of the statement that holds the node has run."""
        statements = (each for each in (node, *self.around(node)) if isinstance(each, ast.stmt))
        statement: Any = next(statements)
        return not self.lines.isdisjoint(range(statement.lineno, statement.end_lineno + 1))

    def kinds_of(self, node: Any) -> set[str]:
        """The kind of value that the expression was seen to have, or else all that it may have."""
        name = None
        match node, self.parents.get(node):
            case ast.Name(id), _:
                name = id
            case _, ast.Assign([ast.Name(id)]) | ast.AugAssign(ast.Name(id)):
                name = id
            case _, ast.Return():
                name = RESULT
            case ast.Constant(), _:
                return {"other"}
        if name in self.seen.kinds:
            return {self.seen.kinds[name]}
        return ANY - {"text", "collection"} if self.has_arrays else ANY - ARRAYS

    def variables_of(self, kinds: set[str]) -> list[str]:
        return [name for name in self.variables if self.seen.kinds.get(name) in kinds]

    def inputs_of(self, kinds: set[str]) -> list[str]:
        return [name for name in self.variables_of(kinds) if name in self.inputs]

    def is_a_result(self, node: ast.AST) -> bool:
        """Whether it is all that a statement assigns, returns or prints, or one item of that."""
        match self.parents.get(node):
            case ast.Tuple() as parent:
                return self.is_a_result(parent)
            case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.AnnAssign(value=value):
                return value is node
            case ast.Call(ast.Attribute(attr="append") | ast.Name("print"), arguments):
                return node in arguments
            case ast.ListComp(item):
                return item is node
        return isinstance(self.parents.get(node), ast.Return | ast.Yield)

    def is_a_position(self, node: ast.AST) -> bool:
        """Whether it is an index, the end of a slice or an argument of range."""
        match self.parents.get(node):
            case ast.Subscript(slice=index):
                return index is node and not isinstance(node, ast.Slice | ast.Tuple)
            case ast.Tuple() as parent:
                is_index = getattr(self.parents[parent], "slice", None) is parent
                return is_index and not isinstance(node, ast.Slice)
            case ast.Call(ast.Name("range") | ast.Attribute(attr="arange"), arguments):
                return node in arguments
        return isinstance(self.parents.get(node), ast.Slice)

    def is_a_value(self, node: Any) -> bool:
        """Whether it is data: not an assignment's target, a called function, a module or syntax."""
        if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return False
        if isinstance(node, ast.Slice | ast.Starred | ast.FormattedValue | ast.Lambda):
            return False
        parent = self.parents[node]
        if getattr(parent, "func", None) is node or isinstance(parent, ast.Expr | ast.JoinedStr):
            return False
        while isinstance(node, ast.Attribute):
            node = node.value
        variables = (*self.variables, *self.inner, *self.top_level)
        return not isinstance(node, ast.Name) or node.id in variables


def called_name(node: ast.AST) -> str:
    """The function's or method's name if the node is a call, and otherwise ""."""
    function = getattr(node, "func", None)
    return function.id if isinstance(function, ast.Name) else getattr(function, "attr", "")


def neighbours_swapped(items: list[ast.expr]) -> Iterator[tuple[int, list[ast.expr]]]:
    """For each two neighbours: the line of the first, and the list with the two exchanged."""
    for at in range(len(items) - 1):
        yield items[at].lineno, [*items[:at], items[at + 1], items[at], *items[at + 2 :]]


def _is_numpy(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id in ("np", "numpy")


def is_left_out(node: ast.AST) -> bool:
    """Whether it is never edited, or is a nested definition and so a unit of its own."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Assert, ast.pattern))
