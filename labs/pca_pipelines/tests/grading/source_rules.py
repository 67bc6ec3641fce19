"""Which names a function's result depends on, judged from the student's source."""

import ast
import re


def names_behind_result(function, file):
    """Start from what the function returns, and follow each name back to what gives it a value.

    That leads through its variables, and through the helpers and constants of its file.
    """
    own = parsed(function)
    if not own:  # It has a notebook's magic, say, so every word gets the benefit of the doubt.
        return set(re.findall(r"\w+", function + file))
    # Block by block if need be, since a syntax error elsewhere in the file must cost nothing.
    blocks = re.split(r"\n(?=\w)(?!else\b|elif\b|except\b|finally\b)", file)
    statements = parsed(file) or [each for block in blocks for each in parsed(block)]
    result, _ = next(flows(own[-1]), ("", None))
    return {name.lstrip(".") for name in followed({result}, sources_in(statements + own))}


def parsed(code):
    try:
        return ast.parse(code.expandtabs(4)).body
    except SyntaxError:
        return []


def followed(names, sources):
    pending = list(names)
    for name in pending:
        pending += sources.get(name, set()).difference(pending)
    return set(pending)


def sources_in(statements):
    """For each name that they set or change, the names that go into it."""
    sources = {}
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            sources[statement.name] = set()  # It replaces any earlier version.
        for name, reads in flows(statement):
            sources.setdefault(name, set()).update(reads)
    return sources


def flows(node):
    """Each name that the code sets or changes, with the names that go into it."""
    match node:
        case ast.FunctionDef():
            yield from flows_out_of(node)
            return
        case ast.ClassDef():
            yield node.name, names_in(node)
            return
        case ast.alias(name, str(alias)):
            yield alias, {name}
        case ast.Assign(targets, value):
            yield from into(targets, names_in(value))
        case ast.For(target, value) | ast.withitem(value, target) | ast.NamedExpr(target, value):
            yield from into([target], names_in(value))
        case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, value):
            yield from into([target], names_in(value))
        case ast.Expr(ast.Call(ast.Attribute(owner)) as call):  # As in model.fit(rows).
            yield from into([owner], names_in(call))
        case ast.Expr(ast.Call(ast.Name(helper), arguments) as call) if helper != "print":
            # As in train(model, rows), whose result is thrown away.
            yield from into(arguments, names_in(call) - {helper} | {f"changes by {helper}"})
        case ast.Return(value) | ast.Yield(value):
            yield "return", names_in(value)
    for child in ast.iter_child_nodes(node):
        yield from flows(child)


def flows_out_of(function):
    """Into its result, into its arguments, and into the names outside it that it changes."""
    sources = sources_in(function.body)
    parameters = {each.arg for each in function.args.args}
    variables = {"return", *parameters}
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            variables.add(node.id)
    for node in ast.walk(function):
        if isinstance(node, ast.Global | ast.Nonlocal):
            variables -= set(node.names)

    def behind(names):
        """Less its own variables, since the code around it may have others of those names."""
        return followed(names, sources) - variables

    yield function.name, behind({"return"}) | names_in(function.args)
    yield f"changes by {function.name}", behind(parameters)
    for name in sources.keys() - variables:
        yield name, behind({name})


def into(targets, reads):
    return ((name, reads) for target in targets for name in changed_by(target))


def changed_by(target):
    """The variables that change when this does: `a` for a[i].b, and both for `a, b`."""
    match target:
        case ast.Name(name):
            yield name
        case ast.Attribute(inner) | ast.Subscript(inner) | ast.Starred(inner) | ast.Call(inner):
            yield from changed_by(inner)
        case ast.Tuple(items) | ast.List(items):
            for item in items:
                yield from changed_by(item)


def names_in(node):
    """An attribute has a dot before it, so decomposition.PCA gives "decomposition" and ".PCA"."""
    return {
        each.id if isinstance(each, ast.Name) else f".{each.attr}"
        for each in (ast.walk(node) if node else ())
        if isinstance(each, ast.Name | ast.Attribute)
    }
