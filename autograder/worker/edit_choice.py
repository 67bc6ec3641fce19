"""Listing the edits for the code that was seen to run, the likeliest first."""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from autograder.common.statements import DEFINITIONS
from autograder.worker import diagnosis_messages as messages
from autograder.worker.code_facts import facts_about
from autograder.worker.diagnosis_messages import MAX_EDITS, MAX_NOTES, Slip, Suggestion, slip_at
from autograder.worker.edit import FUNCTIONS, LIKELY, Edit
from autograder.worker.edit_unit import Unit
from autograder.worker.edited_part import EditedPart
from autograder.worker.edits_of_calls import edits_of_call
from autograder.worker.edits_of_expressions import adjustments_by_one, edits_of_expression
from autograder.worker.edits_of_statements import edits_of_class, edits_of_statements
from autograder.worker.messages import Place
from autograder.worker.names import bindings
from autograder.worker.watcher import Watcher

MAX_NODES = 3000  # A longer function is not edited.


@dataclass
class Suggestions:
    part: EditedPart
    watcher: Watcher
    # Every edit listed so far, with the top-level statements that it changes. `answer` adds to it.
    edits: list[tuple[list[ast.stmt], Edit]]

    def answer(self, request: messages.Suggest) -> messages.Suggested:
        others = {self.part.loader.request.spelled[part]: part for part in request.other_parts}
        found: list[Suggestion] = []
        facts: list[Slip] = []
        calls: list[str] = []
        for file, statements in self._statement_groups():
            name = statements[0].name if isinstance(statements[0], DEFINITIONS) else ""
            units = list(self._units(file, statements))
            if name in others:
                if any(unit.is_function for unit in units):
                    calls.append(others[name])
                continue
            for unit in units:
                is_graded = unit.root in statements and name == self.part.name
                for kind, node, about in facts_about(unit, is_graded) if unit.is_function else ():
                    facts.append(slip_at(Place(file, node.lineno), kind, about))
                for edit in _edits_at(unit):
                    slip = slip_at(Place(file, edit.line), edit.kind, edit.name)
                    found.append(Suggestion(len(self.edits), edit.rank, slip))
                    self.edits.append((_changed_statements(edit, statements), edit))
        # The likely edits stay in the order found. In the other ranks, a slip with few candidate
        # edits comes first, since each of those has a better chance of being the right one.
        counts = Counter(map(_group_of, found))
        found.sort(key=lambda each: (each.rank, each.rank != LIKELY and counts[_group_of(each)]))
        return messages.Suggested(
            request.serial, "", found[:MAX_EDITS], facts[:MAX_NOTES], calls[:MAX_NOTES]
        )

    def _statement_groups(self) -> Iterator[tuple[str, list[ast.stmt]]]:
        """Each definition by itself, and the rest of each file's top level together."""
        for file, statements in self.part.statements.items():
            for statement in statements:
                if isinstance(statement, DEFINITIONS):
                    yield file, [statement]
            if rest := [each for each in statements if not isinstance(each, DEFINITIONS)]:
                yield file, rest

    def _units(self, file: str, statements: list[ast.stmt]) -> Iterator[Unit]:
        """The top level, the classes, and those functions that were seen to run."""
        variables: dict[str, ast.stmt] = {
            name: each
            for each in self.part.statements[file]
            if isinstance(each, ast.Assign | ast.AnnAssign)
            for name in bindings(each)
        }
        top_level = ast.Module(statements, [])
        for root in ast.walk(top_level):
            if root is top_level or isinstance(root, (*FUNCTIONS, ast.ClassDef)):
                seen = self.watcher.functions[file, getattr(root, "name", "<module>")]
                lines, names = self.watcher.lines[file], self.part.namespace(file)
                unit = Unit(root, seen, lines, variables, names)
                if len(unit.nodes) <= MAX_NODES and (seen.has_run or not unit.is_function):
                    yield unit


def _group_of(edit: Suggestion) -> tuple[int, str, str]:
    return edit.rank, edit.slip.kind, edit.slip.name


def _edits_at(unit: Unit) -> Iterator[Edit]:
    yield from edits_of_statements(unit)
    if isinstance(unit.root, ast.ClassDef):
        yield from edits_of_class(unit.root)
    # For each expression on each line: the edits of each of its copies on that line.
    alike: dict[tuple[int, str], list[list[Edit]]] = {}
    expressions = [node for node in unit.nodes if isinstance(node, ast.expr) and unit.has_run(node)]
    for node in expressions:
        edits = list(edits_of_expression(node, unit))
        if isinstance(node, ast.Call | ast.Attribute):
            edits += edits_of_call(node, unit)
        yield from edits
        alike.setdefault((node.lineno, ast.dump(node)), []).append(edits)
    for copies in alike.values():
        if len(copies) > 1:
            yield from _at_every_copy(copies)
    for node in expressions:
        yield from adjustments_by_one(node, unit)


def _at_every_copy(copies: list[list[Edit]]) -> Iterator[Edit]:
    """A line that repeats an expression repeats its slip, so each of these edits every copy."""
    groups: dict[str, list[Edit]] = {}
    for edit in chain(*copies):
        if edit.rank == LIKELY or edit.kind in ("variable", "extra step", "slice"):
            groups.setdefault(ast.dump(*edit.changes.values()), []).append(edit)
    for edits in groups.values():
        changes = {old: new for edit in edits for old, new in edit.changes.items()}
        if len(changes) > 1:
            yield replace(edits[0], changes=changes)


def _changed_statements(edit: Edit, statements: list[ast.stmt]) -> list[ast.stmt]:
    if len(statements) == 1:
        return statements
    return [each for each in statements if not edit.changes.keys().isdisjoint(ast.walk(each))]
