"""Which top-level statements of a module a set of names depends on."""

import ast
import dis
from collections.abc import Iterable, Iterator, Sequence
from types import CodeType

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def bound_and_read(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The global names that a statement sets, and those it reads, even inside its functions."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT  # As a notebook does.
    code = compile(ast.Module([statement], []), "", "exec", flags, dont_inherit=True)
    bound = {
        step.argval
        for step in dis.get_instructions(code)
        if step.opname in ("STORE_NAME", "STORE_GLOBAL")
    }
    read = {
        step.argval
        for step in _instructions(code)
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL", "STORE_GLOBAL")
    }
    return bound, read


def names_in(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    """The names that are read (ast.Load) or set (ast.Store) anywhere inside, local ones too."""
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def needed(statements: Sequence[ast.stmt], roots: Iterable[str]) -> set[int]:
    """The positions of the statements that define the roots or fill in what they use."""
    uses = [bound_and_read(statement) for statement in statements]
    constants = {
        name
        for statement, (bound, _) in zip(statements, uses, strict=True)
        if isinstance(statement, DEFINITIONS + IMPORTS)
        for name in bound
    }
    wanted, kept = set(roots), set[int]()
    while True:
        variables = (wanted - constants) & {name for bound, _ in uses for name in bound}
        found = {
            position
            for position, (statement, (bound, read)) in enumerate(
                zip(statements, uses, strict=True)
            )
            if bound & wanted or (read & variables and _may_mutate(statement))
        }
        if found <= kept:
            return kept
        kept |= found
        wanted.update(*(uses[position][1] for position in found))


def _may_mutate(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return not all(isinstance(target, ast.Name) for target in statement.targets)
    return not isinstance(statement, DEFINITIONS)


def one_import_each(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Split `import a, b`, so that each name can be kept, dropped or fail by itself."""
    for statement in statements:
        if isinstance(statement, ast.Import):
            for alias in statement.names:
                yield ast.copy_location(ast.Import([alias]), statement)
        elif isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                single = ast.ImportFrom(statement.module, [alias], statement.level)
                yield ast.copy_location(single, statement)
        else:
            yield statement


def is_future_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
