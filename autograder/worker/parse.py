"""Parsing a file so that a syntax error costs only the top-level block that holds it."""

import __future__

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from types import CodeType

from autograder.common.statements import one_import_each
from autograder.common.text import clip
from autograder.intake.upload import Source
from autograder.worker.load_messages import Broken
from autograder.worker.messages import Place

MAX_BROKEN = 50
MAX_JOINED_BLOCKS = 200

_BLOCK_START = re.compile(r"(?![\s#)\]}]|(?:else|elif|except|finally)\b).")
_DEFINITION = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+(\w+)")
_ASSIGNMENT = re.compile(r"(\w+) *(?::[^=]+)?=(?!=)")
_OPENS_CODE = re.compile(r"(def|class|import|from)\b|@")
_MAGIC = re.compile(r"^([ \t]*)(?:(?:\w+ *= *)?[%!]{1,2} ?[A-Za-z./].*|[\w.]+\?{1,2})$", re.M)
_UNFINISHED = re.compile(r"never closed|unterminated triple|unexpected EOF|expected an indented")
_PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


def _expand_tabs(width: int) -> Callable[[str], str]:
    return lambda text: re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(width), text)


# Each is tried only on a block that does not parse as it stands. None moves a line.
_REPAIRS: tuple[Callable[[str], str], ...] = (
    lambda text: _MAGIC.sub(r"\1pass", text),
    _expand_tabs(4),
    _expand_tabs(8),
    lambda text: re.sub("[\ufeff\u200b\x1a]", "", text.replace("\xa0", " ")),
)


@dataclass
class Parsed:
    statements: list[ast.stmt] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)


def compiled(statements: list[ast.stmt], file: str) -> CodeType:
    # Annotations are never evaluated, so one that names a missing import costs nothing.
    flags = __future__.annotations.compiler_flag
    code: CodeType = compile(ast.Module(statements, []), file, "exec", flags, dont_inherit=True)
    return code


def is_main_guard(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(ast.Compare(left, [ast.Eq()], [right])):
            return {ast.unparse(left), ast.unparse(right)} == {"__name__", "'__main__'"}
    return False


def is_stub(statement: ast.stmt) -> bool:
    """Whether it is a placeholder, of the kind that a template has."""
    match statement:
        case ast.ClassDef(bases=[_, *_], body=body) if not any(
            isinstance(member, ast.FunctionDef) for member in body
        ):
            return False  # An exception class is whole with an empty body.
        case ast.FunctionDef(body=body) | ast.AsyncFunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(is_stub, body))
        case ast.Return(value) | ast.Assign(value=value) | ast.AnnAssign(value=value):
            return not value or (isinstance(value, ast.Constant) and value.value in (None, ...))
        case ast.Pass() | ast.Raise() | ast.Expr(ast.Constant()):
            return True
    return False


def parse(file: str, source: Source) -> Parsed:
    return _parse(file, source.text)


@cache
def _parse(file: str, text: str) -> Parsed:
    try:
        parsed = Parsed(_statements(text))
    except _PARSE_ERRORS:
        parsed = _parse_by_blocks(file, text.split("\n"))
    parsed.statements = list(one_import_each(parsed.statements))
    return parsed


def _statements(text: str, start: int = 0) -> list[ast.stmt]:
    tree = ast.parse(text)
    compiled(tree.body, "")  # Some errors, such as a stray `return`, show only here.
    return ast.increment_lineno(tree, start).body if start else tree.body


def _repaired(lines: list[str], start: int, end: int) -> list[ast.stmt]:
    text = "\n".join(lines[start:end]) + "\n"
    try:
        return _statements(text, start)
    except _PARSE_ERRORS:
        for repair in _REPAIRS:
            if (mended := repair(text)) != text:
                try:
                    return _statements(mended, start)
                except _PARSE_ERRORS:
                    continue
        raise


def _parse_by_blocks(file: str, lines: list[str]) -> Parsed:
    parsed = Parsed()
    edges = [index for index, line in enumerate(lines) if index and _BLOCK_START.match(line)]
    edges = [0, *edges, len(lines)]
    position = 0
    while position < len(edges) - 1:
        start, ends = edges[position], edges[position + 1 : position + 1 + MAX_JOINED_BLOCKS]
        if len(parsed.broken) < MAX_BROKEN:
            position += _take_block(parsed, file, lines, start, ends)
        else:  # Mostly not Python, so look only for what matters.
            if _OPENS_CODE.match(lines[start]):
                _take_block(parsed, file, lines, start, ends[:1])
            position += 1
    del parsed.broken[MAX_BROKEN:]
    return parsed


def _take_block(parsed: Parsed, file: str, lines: list[str], start: int, ends: list[int]) -> int:
    """Parse one block and say how many edges it spans: a string or bracket may cross several."""
    errors = []
    for span, end in enumerate(ends, 1):
        try:
            parsed.statements += _repaired(lines, start, end)
            return span
        except _PARSE_ERRORS as error:
            errors.append(error)
            if not (_UNFINISHED.search(str(error)) or lines[start].startswith("@")):
                break
    # A bad escape, as in C:\Users, shows only once its string is whole.
    span = len(errors) if "unicode error" in str(errors[-1]) else 1
    cause = errors[span - 1]
    line = min(start + (getattr(cause, "lineno", 1) or 1), ends[span - 1])
    message = getattr(cause, "msg", "this code is too complex for Python to read")
    if "unicode error" in message:
        message = r"a backslash in this string starts an escape. For a path, write \\ or /"
    message = re.sub(r"line (\d+)", lambda found: f"line {int(found[1]) + start}", message)
    owner = _DEFINITION.match(lines[start]) or _ASSIGNMENT.match(lines[start])
    if _salvage(parsed, lines, start, line - 1):
        owner = _DEFINITION.match(lines[line - 1])
    summary = clip(f"{type(cause).__name__}: {message}", 300)
    parsed.broken.append(Broken(Place(file, line), summary, owner[1] if owner else ""))
    return span


def _salvage(parsed: Parsed, lines: list[str], start: int, stray: int) -> bool:
    """Keep the finished code above a line that is indented by accident."""
    try:
        above = _repaired(lines, start, stray)
    except _PARSE_ERRORS:
        return False
    if above and isinstance(function := above[-1], ast.FunctionDef):
        indent = len(lines[stray]) - len(lines[stray].lstrip())
        is_outside = indent < function.body[0].col_offset and _DEFINITION.match(lines[stray])
        if not (is_outside or isinstance(function.body[-1], ast.Return)):
            return False
    parsed.statements += above
    return True
