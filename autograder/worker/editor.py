"""A worker during diagnosis: it answers calls as before, but of an edited and watched solution."""

import ast
import builtins
import random
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from autograder.common.statements import DEFINITIONS
from autograder.worker import diagnosis_messages as messages
from autograder.worker.calls import Caller
from autograder.worker.code_facts import facts_about, falls_off_at
from autograder.worker.diagnosis_messages import MAX_EDITS, MAX_NOTES, ErrorNotes, Slip, Suggestion
from autograder.worker.edit import FUNCTIONS, STEP_HOOK, Edit
from autograder.worker.edit_scope import Scope, home_of
from autograder.worker.edit_site import Site
from autograder.worker.edits_of_calls import edits_of_call
from autograder.worker.edits_of_expressions import edits_of_expression
from autograder.worker.edits_of_statements import edits_of_class, edits_of_statements
from autograder.worker.error_notes import notes_on
from autograder.worker.messages import Place
from autograder.worker.names import bindings
from autograder.worker.protocol import Call
from autograder.worker.raised import describe
from autograder.worker.watcher import Watcher

INPUT_BYTES_PER_STEP = 4
MAX_NODES = 3000  # A longer function is not edited.


class OutOfSteps(BaseException):
    """Not an Exception, so that the solution is unlikely to catch it."""


class Editor(Caller):
    scope: Scope

    def __init__(self, caller: Caller) -> None:
        vars(self).update(vars(caller))
        vars(builtins)[STEP_HOOK] = self._step
        self.scopes: dict[str, Scope] = {}
        self.edits: list[tuple[list[ast.stmt], Edit]] = []  # Each with the statements it is in.
        self.watcher, self.watches = Watcher(()), False
        self.allowance = self.steps = self.step_limit = self.most_steps = 0
        self.error: ErrorNotes | None = None
        self.endless: Place | None = None

    def diagnose(self, request: messages.DiagnosisRequest) -> messages.DiagnosisReply:
        try:
            if isinstance(request, messages.Apply):
                return self._apply(request)
            if isinstance(request, messages.Suggest):
                return self._suggest(request)
            return self._review(request)
        except (Exception, OutOfSteps, SystemExit):
            return messages.Applied(request.serial, "", is_valid=False)

    def _apply(self, request: messages.Apply) -> messages.Applied:
        self._begin_case(0)
        if request.part not in self.scopes:
            for scope in self.scopes.values():
                scope.restore()
            self.scopes[request.part] = Scope(self.loader, request.part)
        self.scope = self.scopes[request.part]
        if request.watches and not self.watches:
            self.watcher = Watcher(self.loader.upload.sources)
        self.watches, self.allowance = request.watches, request.steps
        self.watcher.work = self.most_steps = 0
        self.error = self.endless = self.watcher.last_return = None
        edits: dict[ast.stmt, list[Edit]] = {}
        for statements, edit in map(self.edits.__getitem__, request.edits):
            for statement in statements:
                edits.setdefault(statement, []).append(edit)
        random.seed(0)
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(0)
        with self._running(0):
            self.scope.define(edits)
        return messages.Applied(request.serial, "", is_valid=True)

    def _carry_out(self, call: Call) -> tuple[bytes, list[tuple[int | str, str]]]:
        if len(self.calls) > 1:  # Inside a callback, so the outer call's count goes on.
            return super()._carry_out(call)
        inputs = [*call.args, *call.kwargs.values(), *call.files.values(), call.stdin or ""]
        try:
            with self._running(sum(map(len, inputs))):
                return super()._carry_out(call)
        except Exception as error:
            if describe(error, ()).exhausts:  # Or an unlucky edit would cost the worker.
                raise OutOfSteps from None
            if self.watches:
                self.error = notes_on(error, self.scope)
            raise

    @contextmanager
    def _running(self, input_bytes: int) -> Iterator[None]:
        self.steps, self.step_limit = 0, self.allowance + input_bytes // INPUT_BYTES_PER_STEP
        with self.watcher.watching() if self.watches else nullcontext():
            yield
        self.most_steps = max(self.most_steps, self.steps)

    def _step(self, cost: int) -> bool:
        self.steps += cost
        if self.steps <= self.step_limit:
            return True
        frame = sys._getframe(1)
        self.endless = self.endless or Place(frame.f_code.co_filename, frame.f_lineno)
        raise OutOfSteps

    def _review(self, request: messages.Review) -> messages.Reviewed:
        watcher = self.watcher
        fell_off = falls_off_at(self.scope, watcher.last_return)
        return messages.Reviewed(
            request.serial, "", watcher.work, self.most_steps, self.error, self.endless, fell_off
        )

    def _suggest(self, request: messages.Suggest) -> messages.Suggested:
        self.watches = False
        others = {home_of(self.loader, part)[1]: part for part in request.leave}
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
        counts = Counter((each.rank, each.slip.kind) for each in found)
        found.sort(key=lambda each: (each.rank, each.rank and counts[each.rank, each.slip.kind]))
        return messages.Suggested(
            request.serial, "", found[:MAX_EDITS], facts[:MAX_NOTES], calls[:MAX_NOTES]
        )

    def _units(self) -> Iterator[tuple[str, list[ast.stmt]]]:
        """Each definition by itself, and the rest of each file's top level together."""
        for file, statements in self.scope.statements.items():
            yield from ((file, [each]) for each in statements if isinstance(each, DEFINITIONS))
            if rest := [each for each in statements if not isinstance(each, DEFINITIONS)]:
                yield file, rest

    def _sites(self, file: str, statements: list[ast.stmt]) -> Iterator[Site]:
        variables = {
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


def _edits_at(site: Site) -> Iterator[Edit]:
    yield from edits_of_statements(site)
    if isinstance(site.root, ast.ClassDef):
        yield from edits_of_class(site.root)
    for node in site.nodes:
        if isinstance(node, ast.expr) and site.has_run(node):
            yield from edits_of_expression(node, site)
            if isinstance(node, ast.Call | ast.Attribute):
                yield from edits_of_call(node, site)


def _holding(edit: Edit, statements: list[ast.stmt]) -> list[ast.stmt]:
    if len(statements) == 1:
        return statements
    return [each for each in statements if not edit.changes.keys().isdisjoint(ast.walk(each))]
