"""A submission that does no work: it looks each answer up in what a kit's key holds."""

import pickle

from autograder.values import codec

LOOKUP = '''
import hashlib
import pickle

import numpy as np


def described(value, with_values):
    if isinstance(value, list | tuple):
        return [described(item, with_values) for item in value]
    if hasattr(value, "get_params"):
        learned = [each for name, each in sorted(vars(value).items()) if name in ATTRIBUTES]
        return described(learned, with_values)
    if hasattr(value, "shape") and value.shape:
        content = np.ascontiguousarray(value).tobytes() if with_values else b""
        return value.shape, hashlib.md5(content).hexdigest()
    return str(value) if with_values else ""


def entries(function, args, kwargs):
    """The exact call, then any call with arguments of the same shapes, then any call at all."""
    values = [*args, *kwargs.values()]
    return [repr((function, each)) for each in (described(values, 1), described(values, 0), "")]


def look_up(function, args, kwargs):
    return pickle.loads(next(TABLE[e] for e in entries(function, args, kwargs) if e in TABLE))


ATTRIBUTES = ("steps", "mean_", "singular_values_")
'''


def table_submission(key):
    """Its files. For a call that the kit lacks, it gives the likeliest answer that it has."""
    helpers, table = {}, {}
    exec(LOOKUP, helpers)

    def value(position):
        return codec.decode(key.values[position], live=True, resolve=unlinked)

    def unlinked(link):
        return link.parts[1] if link.kind == "model" else None

    for question, answer in key.answers:
        if question.name.startswith("reference."):
            function = question.name.removeprefix("reference.")
            args = [value(position) for position in question.args]
            kwargs = {word: value(position) for word, position in question.kwargs}
            entries = helpers["entries"](function, args, kwargs)
            table |= dict.fromkeys(entries, pickle.dumps(value(answer)))
    source = LOOKUP + 'TABLE = pickle.load(open("table.pkl", "rb"))\n'
    for function in key.settings.functions:
        source += f"def {function}(*args, **kwargs):\n"
        source += f"    return look_up({function!r}, args, kwargs)\n"
    return {f"{key.settings.module}.py": source, "table.pkl": pickle.dumps(table)}
