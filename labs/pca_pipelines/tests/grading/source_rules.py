"""Reading a student's source as text, since a syntax error elsewhere in it must cost nothing."""

import keyword
import re

STRINGS_AND_COMMENTS = re.compile(r"""(?s)(\"{3}|'{3}).*?\1|(["'])[^\n]*?\2|#[^\n]*""")
FIRST_NAME = re.compile(r"(?:def |class )?(\w+)")
ALIAS = re.compile(r"(\w+) as (\w+)")


def names_used(function, file):
    """The names in a function's source, and in what defines each of them in its file."""
    file = STRINGS_AND_COMMENTS.sub("", file)
    definitions = {alias: name for name, alias in ALIAS.findall(file)}
    for statement in re.split(r"\n(?=\w)", file):
        if (found := FIRST_NAME.match(statement)) and not keyword.iskeyword(found[1]):
            earlier = definitions.get(found[1], "") if found[0] == found[1] else ""
            definitions[found[1]] = f"{earlier}\n{statement}"  # A `def` starts afresh.
    # The function's own name may also be that of an earlier version in the file.
    used = set(re.findall(r"(?m)^def (\w+)", function))
    texts = [STRINGS_AND_COMMENTS.sub("", function)]
    for text in texts:
        new = set(re.findall(r"\w+", text)) - used
        used |= new
        texts += [definitions[name] for name in new if name in definitions]
    return used
