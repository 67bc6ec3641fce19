"""Listing the edits for the code that was seen to run, the likeliest first."""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from autograder.common.statements import DEFINITIONS
from autograder.worker import diagnosis_messages as messages
from autograder.worker.code_facts import facts_about
from autograder.worker.diagnosis_messages import MAX_EDITS, MAX_NOTES, Slip, Suggestion
from autograder.worker.edit import FUNCTIONS, LIKELY, Edit
from autograder.worker.edit_scope import Scope, home_of
from autograder.worker.edit_site import Site
from autograder.worker.edits_of_calls import edits_of_call
from autograder.worker.edits_of_expressions import adjustments_by_one, edits_of_expression
from autograder.worker.edits_of_statements import edits_of_class, edits_of_statements
from autograder.worker.messages import Place
from autograder.worker.names import bindings
from autograder.worker.watcher import Watcher

MAX_NODES = 3000  # A longer function is not edited.


@dataclass
class Suggestions:
    scope: Scope
    watcher: Watcher
    edits: list[tuple[list[ast.stmt], Edit]]  # Every edit listed so far. New ones are added.

    def answer(self, request: messages.Suggest) -> messages.Suggested:
        others = {home_of(self.scope.loader, part)[1]: part for part in request.leave}
        found: list[Suggestion] = []
        facts: list[Slip] = []
        calls: list[str] = []
        for file, statements in self._units():
            name = statements[0].name if isinstance(statements[0], DEFINITIONS) else ""
            sites = list(self._sites(file, statements))
            if name in others:
                calls += [others[name]] * any(site.is_function for site in sites)
                continue
            for site in sites:
                facts += facts_about(
                    site, file, is_graded=site.root in statements and name == self.scope.name
                )
                for edit in _edits_at(site):
                    slip = Slip(edit.kind, Place(file, edit.line), edit.name[:100])
                    found.append(Suggestion(len(self.edits), edit.rank, slip))
                    self.edits.append((_holding(edit, statements), edit))
        # Within a rank, a kind with many edits is the least likely to be right each time.
        counts = Counter(map(_sort_of, found))
        found.sort(key=lambda each: (each.rank, each.rank and counts[_sort_of(each)]))
        return messages.Suggested(
            request.serial, "", found[:MAX_EDITS], facts[:MAX_NOTES], calls[:MAX_NOTES]
        )

    def _units(self) -> Iterator[tuple[str, list[ast.stmt]]]:
        """Each definition by itself, and the rest of each file's top level together."""
        for file, statements in self.scope.statements.items():
            for statement in statements:
                if isinstance(statement, DEFINITIONS):
                    yield file, [statement]
            if rest := [each for each in statements if not isinstance(each, DEFINITIONS)]:
                yield file, rest

    def _sites(self, file: str, statements: list[ast.stmt]) -> Iterator[Site]:
        variables: dict[str, ast.stmt] = {
            name: each
            for each in self.scope.statements[file]
            if isinstance(each, ast.Assign | ast.AnnAssign)
            for name in bindings(each)
        }
        top_level = ast.Module(statements, [])
        for root in ast.walk(top_level):
            if root is top_level or isinstance(root, (*FUNCTIONS, ast.ClassDef)):
                seen = self.watcher.functions[file, getattr(root, "name", "<module>")]
                lines, names = self.watcher.lines[file], self.scope.namespace(file)
                site = Site(root, seen, lines, variables, names)
                if len(site.nodes) <= MAX_NODES and (seen.has_run or not site.is_function):
                    yield site


def _sort_of(edit: Suggestion) -> tuple[int, str, str]:
    return edit.rank, edit.slip.kind, edit.slip.name


def _edits_at(site: Site) -> Iterator[Edit]:
    yield from edits_of_statements(site)
    if isinstance(site.root, ast.ClassDef):
        yield from edits_of_class(site.root)
    alike: dict[tuple[int, str], list[list[Edit]]] = {}
    expressions = [node for node in site.nodes if isinstance(node, ast.expr) and site.has_run(node)]
    for node in expressions:
        edits = list(edits_of_expression(node, site))
        if isinstance(node, ast.Call | ast.Attribute):
            edits += edits_of_call(node, site)
        yield from edits
        alike.setdefault((node.lineno, ast.dump(node)), []).append(edits)
    for copies in alike.values():
        if len(copies) > 1:
            yield from _at_every_copy(copies)
    for node in expressions:
        yield from adjustments_by_one(node, site)


def _at_every_copy(copies: list[list[Edit]]) -> Iterator[Edit]:
    """A slip in an expression is repeated wherever the line repeats that expression."""
    groups: dict[str, list[Edit]] = {}
    for edit in chain(*copies):
        if edit.rank == LIKELY or edit.kind in ("variable", "extra step", "slice"):
            groups.setdefault(ast.dump(*edit.changes.values()), []).append(edit)
    for edits in groups.values():
        changes = {old: new for edit in edits for old, new in edit.changes.items()}
        if len(changes) > 1:
            yield replace(edits[0], changes=changes)


def _holding(edit: Edit, statements: list[ast.stmt]) -> list[ast.stmt]:
    if len(statements) == 1:
        return statements
    return [each for each in statements if not edit.changes.keys().isdisjoint(ast.walk(each))]
