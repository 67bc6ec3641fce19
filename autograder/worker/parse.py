"""Parsing a file so that a syntax error costs only the top-level block that holds it."""

import ast
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise
from types import CodeType

from autograder.common.statements import DEFINITIONS, IMPORTS, is_future_import, one_import_each
from autograder.common.text import clip
from autograder.intake.notebook import NBCONVERT_CELL
from autograder.intake.upload import Source, Upload
from autograder.worker.load_messages import Broken
from autograder.worker.magics import Magics, as_python
from autograder.worker.messages import Place
from autograder.worker.names import bindings

MAX_BROKEN = 50
MAX_JOINED_BLOCKS = 200
ANNOTATION_HOOK = "__annotation__"  # A builtin that the loader adds.

_BLOCK_START = re.compile(r"(?![\s#)\]}]|(?:else|elif|except|finally)\b).")
_DEFINITION = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+(\w+)")
_ASSIGNMENT = re.compile(r"(\w+) *(?::[^=]+)?=(?!=)")
_OPENS_CODE = re.compile(r"(def|class|import|from)\b|@")
_UNFINISHED = re.compile(r"never closed|unterminated triple|unexpected EOF|expected an indented")
_BAD_ESCAPE = r"a backslash in this string starts an escape. For a path, write \\ or /"
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


def _expand_tabs(width: int) -> Callable[[str], str]:
    return lambda text: re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(width), text)


# Each is tried only on a block that does not parse as it stands. None moves a line.
_REPAIRS: tuple[Callable[[str], str], ...] = (
    _expand_tabs(4),
    _expand_tabs(8),
    lambda text: re.sub("[\ufeff\u200b\x1a]", "", text.replace("\xa0", " ")),
)


@dataclass
class Parsed:
    """A file's top level. Each import has one name, and each magic has become plain Python."""

    statements: list[ast.stmt] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)
    ignored_stubs: list[tuple[str, Place]] = field(default_factory=list)
    # Each statement that ends a notebook's cell, with the N of the cell's `In [N]`.
    cell_ends: dict[ast.stmt, int] = field(default_factory=dict)

    @cached_property
    def imports(self) -> list[ast.Import | ast.ImportFrom]:
        """Those inside functions and blocks too."""
        return [each for each in _with_nested(self.statements) if isinstance(each, IMPORTS)]


def compiled(statements: list[ast.stmt], file: str, keeps_value: bool = False) -> CodeType:
    """With `keeps_value`, eval() gives the value of a lone expression."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    tree: ast.Module | ast.Expression = ast.Module(statements, [])
    if keeps_value and isinstance(statements[0], ast.Expr):
        tree = ast.Expression(statements[0].value)
    mode = "exec" if isinstance(tree, ast.Module) else "eval"
    code: CodeType = compile(tree, file, mode, flags, dont_inherit=True)
    return code


def awaits(statements: list[ast.stmt]) -> bool:
    """Whether they use `await` outside any function, as only a notebook may."""
    return bool(compiled(statements, "").co_flags & inspect.CO_COROUTINE)


def module_of(statement: ast.AST) -> str:
    """The module of a `from` import, with its leading dots."""
    assert isinstance(statement, ast.ImportFrom)
    return "." * statement.level + (statement.module or "")


def first_line(statement: ast.stmt) -> int:
    """A definition's `lineno` is that of its `def`, below any decorators."""
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def is_main_guard(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(
            ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])
            | ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")])
        ):
            return True
    return False


def is_stub(statement: ast.AST) -> bool:
    """Whether it is a placeholder, of the kind that a template has."""
    match statement:
        case ast.ClassDef(bases=[_, *_], body=body) if not any(
            isinstance(member, ast.FunctionDef) for member in body
        ):
            return False  # An exception class is whole with an empty body.
        case ast.FunctionDef(body=body) | ast.AsyncFunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(is_stub, body))
        case ast.Return(value) | ast.Assign([ast.Name()], value) | ast.AnnAssign(value=value) if (
            value
        ):
            return isinstance(value, ast.Constant) and value.value in (None, ...)
        case ast.Return() | ast.Pass() | ast.Raise() | ast.Expr(ast.Constant()):
            return True
    return False


def statements_of(upload: Upload, file: str) -> list[ast.stmt]:
    return parse(file, upload.sources[file]).statements


def parse(file: str, source: Source) -> Parsed:
    """Each file is parsed once, so all callers share the result."""
    cells = tuple((line - 1, source.prompts.get(number, number)) for line, number in source.cells)
    return _parse(file, source.text, cells, source.is_export)


@cache
def _parse(file: str, text: str, cells: tuple[tuple[int, int], ...], is_export: bool) -> Parsed:
    """Cell by cell, so that what one leaves unfinished does not break the next.

    `cells` has the index of each one's first line, and the number in its prompt.
    """
    lines, parsed = text.split("\n"), Parsed()
    if is_export:
        marks = [
            (at, mark) for at, line in enumerate(lines) if (mark := NBCONVERT_CELL.match(line))
        ]
        cells = tuple((at, int(mark[1] or count)) for count, (at, mark) in enumerate(marks, 1))
    for (start, prompt), (end, _) in pairwise([(0, 0), *cells, (len(lines), 0)]):
        try:
            # Repairs use IPython, which takes quadratic time, so a plain file is repaired only
            # block by block.
            statements = _repaired(lines, start, end) if cells else _statements(text)
        except PARSE_ERRORS:
            _parse_by_blocks(parsed, file, lines, start, end)
            continue
        parsed.statements += statements
        if cells and statements and not _is_silenced(statements[-1], lines):
            parsed.cell_ends[statements[-1]] = prompt
    # Colab exports each text cell as a string, in which LaTeX's backslashes may be bad escapes.
    if is_export:
        parsed.broken = [
            each for each in parsed.broken if each.name or _BAD_ESCAPE not in each.error
        ]
    parsed.statements = list(one_import_each(parsed.statements))
    _soften_annotations(parsed)
    _drop_late_stubs(parsed, file)
    return parsed


def _with_nested(statements: list[ast.stmt]) -> Iterator[ast.AST]:
    """As ast.walk, but far quicker, since it goes into no expression."""
    pending: list[ast.AST] = list(statements)
    for node in pending:
        yield node
        for block in ("body", "handlers", "orelse", "finalbody", "cases"):
            pending += getattr(node, block, ())


def _is_silenced(statement: ast.stmt, lines: list[str]) -> bool:
    """A semicolon at its end keeps Jupyter from showing a cell's value."""
    last = min(statement.end_lineno or statement.lineno, len(lines))
    return bool(re.search(r";\s*(#[^;]*)?$", lines[last - 1]))


def _statements(text: str, start: int = 0) -> list[ast.stmt]:
    tree = ast.parse(text)
    if "get_ipython" in text:
        Magics().visit(tree)
    # Some errors, such as a stray `return`, show only here.
    compiled([each for each in tree.body if not is_future_import(each)], "")
    return ast.increment_lineno(tree, start).body if start else tree.body


def _repaired(lines: list[str], start: int, end: int) -> list[ast.stmt]:
    """Parse these lines as they stand, or else with magics translated and whitespace mended."""
    text = "\n".join(lines[start:end]) + "\n"
    with suppress(*PARSE_ERRORS):
        return _statements(text, start)
    text = as_python(text)
    for repair in _REPAIRS:
        if (mended := repair(text)) != text:
            with suppress(*PARSE_ERRORS):
                return _statements(mended, start)
    return _statements(text, start)


def _soften_annotations(parsed: Parsed) -> None:
    """Pass each annotation to the loader's hook as text, so that a bad one raises nothing."""
    futures = [each for each in parsed.statements if is_future_import(each)]
    stay_text = "annotations" in bindings(*futures)
    parsed.statements = [each for each in parsed.statements if not is_future_import(each)]
    nodes = list(_with_nested(parsed.statements))
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            nodes += ast.iter_child_nodes(node.args)
        for slot in ("annotation", "returns"):
            if annotation := getattr(node, slot, None):
                text = ast.Constant(ast.unparse(annotation))
                hooked = ast.Call(ast.Name(ANNOTATION_HOOK, ast.Load()), [text], [])
                softened = ast.copy_location(text if stay_text else hooked, annotation)
                setattr(node, slot, ast.fix_missing_locations(softened))


def _drop_late_stubs(parsed: Parsed, file: str) -> None:
    """A template's stub that is left below the written definition would replace it."""
    written_at = {block.name: block.place.line for block in parsed.broken}
    kept = []
    for statement in parsed.statements:
        line = statement.lineno
        if not is_stub(statement):
            if not is_main_guard(statement):
                written_at |= dict.fromkeys(bindings(statement), line)
        elif isinstance(statement, DEFINITIONS) and written_at.get(statement.name, line) < line:
            parsed.ignored_stubs.append((statement.name[:100], Place(file, line)))
            continue
        kept.append(statement)
    parsed.statements = kept


def _parse_by_blocks(parsed: Parsed, file: str, lines: list[str], first: int, end: int) -> None:
    """Parse what can be parsed. A block runs from one unindented line, an edge, to the next."""
    edges = [first, *(at for at in range(first + 1, end) if _BLOCK_START.match(lines[at])), end]
    position = 0
    while position < len(edges) - 1:
        start, ends = edges[position], edges[position + 1 : position + 1 + MAX_JOINED_BLOCKS]
        if len(parsed.broken) < MAX_BROKEN:
            position += _take_block(parsed, file, lines, start, ends)
        else:  # The file is mostly not Python, so look only for definitions and imports.
            if _OPENS_CODE.match(lines[start]):
                _take_block(parsed, file, lines, start, ends[:1])
            position += 1
    del parsed.broken[MAX_BROKEN:]


def _take_block(parsed: Parsed, file: str, lines: list[str], start: int, ends: list[int]) -> int:
    """Add one block to `parsed`, as statements or as broken, and return how many ends it took.

    A block with an open string or bracket is tried again up to each later end.
    """
    errors: list[Exception] = []
    for span, end in enumerate(ends, 1):
        try:
            parsed.statements += _repaired(lines, start, end)
            return span
        except PARSE_ERRORS as error:
            errors.append(error)
            if not (_UNFINISHED.search(str(error)) or lines[start].startswith("@")):
                break
    # A bad escape, as in C:\Users, shows only once its string is whole.
    span = len(errors) if "unicode error" in str(errors[-1]) else 1
    cause = errors[span - 1]
    line = min(start + (getattr(cause, "lineno", 1) or 1), ends[span - 1])
    # The error belongs to what the block defines, unless that is complete above the faulty line.
    opening = lines[line - 1 if _keep_code_above(parsed, lines, start, line - 1) else start]
    owner = _DEFINITION.match(opening) or _ASSIGNMENT.match(opening)
    summary = _summary(cause, lines[line - 1], start)
    parsed.broken.append(Broken(Place(file, line), summary, owner[1] if owner else ""))
    return span


def _summary(error: Exception, faulty_line: str, start: int) -> str:
    """Python's message, in plainer words where it misleads, and with the file's line numbers."""
    message = getattr(error, "msg", "this code is too complex for Python to read")
    if "unicode error" in message:
        message = _BAD_ESCAPE
    elif re.match(r"([<=>])\1{6}( |$)", faulty_line):
        message = "git left a merge conflict here. Keep one side, and delete the marker lines"
    message = re.sub(r"line (\d+)", lambda found: f"line {int(found[1]) + start}", message)
    return clip(f"{type(error).__name__}: {message}", 300)


def _keep_code_above(parsed: Parsed, lines: list[str], start: int, stray: int) -> bool:
    """Keep the code above a line that is indented by accident, if it is finished."""
    try:
        above = _repaired(lines, start, stray)
    except PARSE_ERRORS:
        return False
    if above and isinstance(function := above[-1], ast.FunctionDef):
        indent = len(lines[stray]) - len(lines[stray].lstrip())
        is_outside = indent < function.body[0].col_offset and _DEFINITION.match(lines[stray])
        if not (is_outside or isinstance(function.body[-1], ast.Return)):
            return False
    parsed.statements += above
    return True
