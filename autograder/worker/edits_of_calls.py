"""Edits that would undo a slip in a call: of the wrong function, or with the wrong arguments."""

import ast
import builtins
from collections.abc import Iterator

from autograder.worker.edit import LIKELY, POSSIBLE, UNLIKELY, Edit, altered, parsed, replacing
from autograder.worker.edit_unit import Unit, called_name, neighbours_swapped

# Functions and attributes that students confuse with one another.
_FAMILIES = [
    family.split()
    for family in (
        "sum mean median max min",
        "sum cumsum",
        "sum len",
        "std var",
        "sqrt square",
        "average median",
        "argmax argmin",
        "argmax max",
        "argmin min",
        "idxmax max",
        "idxmin min",
        "sort argsort",
        "sorted reversed list set tuple",
        "any all",
        "floor ceil round",
        "int round float",
        "zeros ones",
        "zeros_like ones_like",
        "cov corrcoef",
        "eig eigh",
        "dot outer multiply",
        "hstack vstack",
        "size ndim",
        "count size nunique sum",
        "loc iloc",
        "head tail",
        "append extend",
        "keys values items",
        "lower upper title capitalize",
        "strip lstrip rstrip",
        "find rfind index count",
        "startswith endswith",
        "isalpha isalnum isdigit",
        "read readline readlines",
        "pop popleft",
        "union intersection difference",
        "fit partial_fit fit_transform transform inverse_transform",
        "predict predict_proba decision_function",
        "singular_values_ explained_variance_ explained_variance_ratio_",
    )
]
_REDUCTIONS = "sum mean median std var min max argmax argmin cumsum any all norm sort flip"
# Options that are often forgotten: the functions that have each, and the values to try.
_OPTIONS: tuple[tuple[str, str, tuple[int | str, ...]], ...] = (
    (f"{_REDUCTIONS} concatenate concat drop", "axis", (0, 1)),
    ("std var cov", "ddof", (0, 1)),
    ("sum mean std", "keepdims", (True,)),
    ("cov corrcoef", "rowvar", (False,)),
    ("svd", "full_matrices", (False,)),
    ("svd", "compute_uv", (False,)),
    ("sorted sort", "reverse", (True,)),
    ("sort_values", "ascending", (False,)),
    ("searchsorted", "side", ("right",)),
    ("enumerate", "start", (1,)),
    ("print", "end", ("",)),
    ("print", "sep", ("",)),
    ("to_csv", "index", (False,)),
    ("reset_index", "drop", (True,)),
)
# An unused parameter is tried as the value of each of these options.
_KEYWORDS_FOR_INPUTS = ("random_state", "n_components", "key")


def edits_of_call(node: ast.Call | ast.Attribute, unit: Unit) -> Iterator[Edit]:
    if isinstance(node, ast.Attribute):
        yield from _of_attribute(node, unit)
        return
    function, arguments = node.func, node.args
    name = called_name(node)
    # The object whose method is called. A module, as in np.sum(a), does not count.
    owner = function.value if isinstance(function, ast.Attribute) else None
    owner = owner if owner and unit.is_a_value(owner) else None
    if isinstance(function, ast.Name):
        for other in _relatives(name):
            if other in unit.globals or hasattr(builtins, other):
                yield replacing(function, other, "function", LIKELY, name)
    if _is_a_class(name):
        for variable, value in unit.set_once.items():
            if called_name(value) == name and value.lineno < node.lineno:
                yield replacing(node, variable, "second object", LIKELY, name)
    if name != "print":
        rank = LIKELY if name in ("round", "abs", "int", "sqrt", "sorted", "set") else POSSIBLE
        for inner in filter(None, [owner, *arguments[:1]]):
            yield replacing(node, inner, "extra step", rank, name)
    if owner and not arguments:
        yield replacing(node, function, "not callable", POSSIBLE, name)
    if len(arguments) == 1 and getattr(function, "id", None) in unit.variables:
        yield replacing(
            node, ast.Subscript(function, arguments[0], ast.Load()), "not callable", LIKELY, name
        )
    if name in ("transform", "inverse_transform", "predict") and len(arguments) == 1:
        # A model takes a list of samples, so `f(a)` becomes `f([a])[0]`.
        as_a_row = altered(node, args=[parsed("[$]", arguments[0])])
        yield replacing(node, parsed("$[0]", as_a_row), "shape", LIKELY)
    if name == "predict":
        scores = altered(node, func=altered(function, attr="predict_proba"))
        yield replacing(node, parsed("$[:, 1]", scores), "function", LIKELY, name)
    if name == "len" and len(arguments) == 1:
        yield replacing(node, "range($)", "loop range", POSSIBLE)
        yield replacing(node, parsed("$.shape[1]", arguments[0]), "axis", POSSIBLE)
    yield from _of_arguments(node, name, unit)


def _of_arguments(node: ast.Call, name: str, unit: Unit) -> Iterator[Edit]:
    def given(*arguments: ast.expr) -> ast.Call:
        return altered(node, args=list(arguments))

    def with_keyword(word: str, value: ast.expr) -> ast.Call:
        return altered(node, keywords=[*node.keywords, ast.keyword(word, value)])

    arguments, words = node.args, {each.arg for each in node.keywords}
    for line, new in neighbours_swapped(arguments[:4]):
        yield Edit("swapped", LIKELY, line, {node: given(*new, *arguments[4:])})
    for dropped in arguments if len(arguments) < 5 else []:
        rest = [each for each in arguments if each is not dropped]
        yield replacing(node, given(*rest), "extra argument", POSSIBLE, name)
    for keyword in node.keywords:
        fewer = altered(node, keywords=[each for each in node.keywords if each is not keyword])
        yield Edit("option", LIKELY, keyword.lineno, {node: fewer}, name)
    if name == "range" and len(arguments) == 1:
        yield replacing(node, given(ast.Constant(1), *arguments), "loop range", LIKELY)
        yield replacing(node, parsed("range(1, $ + 1)", arguments[0]), "loop range", LIKELY)
        yield replacing(node, given(parsed("len($)", arguments[0])), "loop range", LIKELY)
    elif name == "range" and len(arguments) == 2:
        yield replacing(node, parsed("range($ - 1)", arguments[1]), "loop range", POSSIBLE)
    elif name == "pop" and not arguments:
        yield replacing(node, given(ast.Constant(0)), "index", LIKELY)
    for functions, word, values in _OPTIONS:
        if name in functions.split() and word not in words and (word != "axis" or unit.has_arrays):
            kind = {"axis": "axis", "start": "off by one"}.get(word, "option")
            for value in values:
                yield replacing(node, with_keyword(word, ast.Constant(value)), kind, LIKELY, name)
    for unused in unit.unused_inputs:
        calls = [with_keyword(word, parsed(unused)) for word in (unused, *_KEYWORDS_FOR_INPUTS)]
        rank = LIKELY if _is_a_class(name) or name == "sample" else UNLIKELY
        for call in [*calls, given(*arguments, parsed(unused))]:
            yield replacing(node, call, "unused parameter", rank, unused)


def _of_attribute(node: ast.Attribute, unit: Unit) -> Iterator[Edit]:
    is_called = getattr(unit.parents[node], "func", None) is node
    kind = "function" if is_called else "attribute"
    others = _relatives(node.attr)
    if ast.unparse(node.value) == "self":
        others += unit.seen.attributes
    for other in others:
        if other not in (node.attr, "len"):  # len is never a method.
            yield replacing(node, altered(node, attr=other), kind, LIKELY, node.attr)
    for held in unit.seen.vectors if not is_called else ():
        owner, _, other = held.partition(".")
        if owner == ast.unparse(node.value) and other not in (node.attr, *others):
            yield replacing(node, altered(node, attr=other), kind, POSSIBLE, node.attr)
    if node.attr == "T":
        yield replacing(node, node.value, "orientation", LIKELY)
    elif unit.is_a_value(node) and not node.attr.endswith("_"):  # A model's `mean_` is data.
        yield replacing(node, "$()", "not called", LIKELY, node.attr)


def _is_a_class(name: str) -> bool:
    return name[:1].isupper()


def _relatives(name: str) -> list[str]:
    found = (other for family in _FAMILIES if name in family for other in family if other != name)
    return list(dict.fromkeys(found))
