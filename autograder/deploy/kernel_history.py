"""From all that a notebook's kernel has run, the statements behind the graded names.

A kernel's history is full of old versions, typing errors and trial calls. Running all of it
again would be slow, and would repeat errors and endless loops that have since been fixed. So the
history is followed in order, noting for each name the statements that its value comes from.
"""

import ast
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from msgspec import Struct

from autograder.common.statements import DEFINITIONS, IMPORTS, bound_and_read, names_in
from autograder.intake.notebook import source_of_cells
from autograder.worker.magics import Magics, as_python
from autograder.worker.names import bindings, changed_by, declared_global
from autograder.worker.parse import PARSE_ERRORS, first_line


class KernelState(Struct):
    cells: dict[int, str]  # By the number in their prompt.
    failed: list[int]  # The cells that raised or were interrupted, if the kernel knows.
    # Every name that has a value. For a function or a small constant, the source of that value.
    names: dict[str, str]
    changeable: set[str]  # The names whose values a call could change, such as lists.


@dataclass(eq=False)
class Statement:
    """What one top-level statement does with names."""

    node: ast.stmt
    sets: set[str]
    reads: set[str]  # Anywhere, its functions' bodies included.
    reads_at_once: set[str]  # As it runs. A function's body is read only when it is called.
    globals: set[str]  # What its functions declare as `global`.


@dataclass(eq=False)
class Step:
    """One run of a statement."""

    cell: int
    statement: Statement
    needs: "set[Step]" = field(default_factory=set)  # The earlier steps whose results it reads.


def cells_behind(graded: Iterable[str], kernel: KernelState) -> list[tuple[int, str]]:
    """The cells that matter to these names, with their other lines left empty."""
    history = _History(kernel)
    for number, text in sorted(kernel.cells.items()):
        for statement in _statements(text):
            history.add(step := Step(number, statement))
            if statement is _statements(text)[-1] and isinstance(statement.node, ast.Expr):
                history.add_output(step)
    kept: dict[int, set[int]] = {}
    for step in history.behind(graded):
        node = step.statement.node
        span = range(first_line(node), (node.end_lineno or node.lineno) + 1)
        kept.setdefault(step.cell, set()).update(span)
    cells = []
    for number, wanted in sorted(kept.items()):
        lines = enumerate(_lines(kernel.cells[number]), 1)
        cells.append((number, "\n".join(line if at in wanted else "" for at, line in lines)))
    return cells


class _History:
    def __init__(self, kernel: KernelState) -> None:
        self.kernel = kernel
        # Each value that a name has had, as the step that set it and those that changed it.
        self.versions: dict[str, list[list[Step]]] = {}
        self.star_imports: list[Step] = []  # These may set any name. A %run counts as one.

    def add(self, step: Step) -> None:
        statement, node = step.statement, step.statement.node
        reached, step.needs = self._reach(statement.reads_at_once)
        has_failed = step.cell in self.kernel.failed
        changed = self._may_change(step, reached, has_failed)
        for name in statement.sets | changed:
            versions = self.versions.setdefault(name, [[]])
            if name in statement.sets and _replaces(node, has_failed):
                versions.append([step])
            else:
                versions[-1].append(step)
        if "*" in statement.sets:
            self.star_imports.append(step)

    def add_output(self, step: Step) -> None:
        """A cell's last expression may be what `_` or `Out` gives to a later cell."""
        for name in ("_", "__", "___", "Out", f"_{step.cell}"):
            if step.cell not in self.kernel.failed:
                self.versions.setdefault(name, [[]])[-1].append(step)

    def behind(self, graded: Iterable[str]) -> set[Step]:
        """The steps to run again, for these names to have the values that the kernel holds."""
        for name in list(self.versions):
            self._agree_with_kernel(name)
        _, steps = self._reach({*graded, "sys"})  # sys.path decides what an import finds.
        # Every function is kept: that costs nothing, and one may be a graded one, misspelt.
        functions = [
            versions[-1][0]
            for name, versions in self.versions.items()
            if self._is_made_by(name, (ast.FunctionDef,))
        ]
        pending = [*steps, *functions, *self.star_imports]
        found = set()
        while pending:
            if (step := pending.pop()) not in found:
                found.add(step)
                pending += step.needs
        return found

    def _reach(self, names: set[str]) -> tuple[set[str], set[Step]]:
        """These names with all that they use in turn, and the steps that gave them their values."""
        reached, steps, pending = set(), set(), list(names)
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                for step in self.versions.get(name, [[]])[-1]:
                    steps.add(step)
                    pending += step.statement.reads
        return reached, steps

    def _may_change(self, step: Step, reached: set[str], has_failed: bool) -> set[str]:
        """The names whose values a statement may change, itself or by what it calls."""
        node = step.statement.node
        if isinstance(node, DEFINITIONS) and not node.decorator_list:
            return set()
        changeable = {
            name
            for name in reached & self.kernel.changeable
            if not self._is_made_by(name, DEFINITIONS + IMPORTS)
        }
        called = [
            each.statement for each in step.needs if isinstance(each.statement.node, DEFINITIONS)
        ]
        if not called:
            return changed_by(node) | changeable
        # Unlike np.random.seed(0), np.testing.assert_equal(f(1), 2) is only a trial of f.
        changed = {name for name in changed_by(node) if not self._is_made_by(name, IMPORTS)}
        changed = changed.union(*(each.globals for each in called))
        # In a cell that failed, this call is the likeliest cause, so it should not be run again.
        return changed if has_failed else changed | changeable

    def _is_made_by(self, name: str, kinds: tuple[type[ast.stmt], ...]) -> bool:
        steps = self.versions.get(name, [[]])[-1]
        return bool(steps) and isinstance(steps[0].statement.node, kinds)

    def _agree_with_kernel(self, name: str) -> None:
        """Forget what was deleted, and what never ran because it came below an error."""
        if name not in self.kernel.names:
            del self.versions[name]
            return
        # Go back to the latest statement whose text is that of the value in the kernel.
        with suppress(*PARSE_ERRORS, IndexError):
            actual = ast.dump(ast.parse(textwrap.dedent(self.kernel.names[name])).body[0])
            for version in reversed(self.versions[name]):
                for at, step in reversed(list(enumerate(version))):
                    node = step.statement.node
                    if ast.dump(node) == actual:
                        self.versions[name] = [version[at : at + 1]]
                        return
                    if not isinstance(node, DEFINITIONS) and step.statement.reads:
                        return  # It is computed, so the value in the kernel may well be its result.


def _replaces(node: ast.stmt, has_failed: bool) -> bool:
    """Whether the statement is sure to have replaced the earlier values of the names it sets."""
    if isinstance(node, ast.Import) and any("." in each.name for each in node.names):
        return all(each.asname for each in node.names)  # `import a.b` adds to `import a.c`.
    plain = (*IMPORTS, ast.Assign, ast.AnnAssign)
    return isinstance(node, DEFINITIONS) or (isinstance(node, plain) and not has_failed)


def _lines(cell: str) -> list[str]:
    return source_of_cells([(1, cell)])[0].text.split("\n")


@lru_cache(maxsize=4096)
def _statements(cell: str) -> list[Statement]:
    """A cell with a syntax error has none, since none of it ran."""
    try:
        tree = Magics().visit(ast.parse(as_python("\n".join(_lines(cell)))))
        return [_statement(node) for node in tree.body]
    except PARSE_ERRORS:
        return []


def _statement(node: ast.stmt) -> Statement:
    reads = at_once = bound_and_read(node)[1]
    if isinstance(node, ast.FunctionDef):
        head = (*node.decorator_list, *node.args.defaults, *filter(None, node.args.kw_defaults))
        at_once = {name for each in head for name in names_in(each, ast.Load)}
    return Statement(node, set(bindings(node)), reads, at_once, declared_global(node))
