"""The three checks on the file itself, and the notes on how it was read."""

import re

from autograder.common.settings import FILE, Settings
from autograder.common.text import clip, counted, listing
from autograder.feedback import wording
from autograder.report.model import CheckReport, Failure
from autograder.sandbox.connection import Stopped
from autograder.sandbox.loading import Stumble
from autograder.sandbox.program import Program

MAX_PROBLEMS_SHOWN = 8


def file_results(settings: Settings, failures: list[Failure | None]) -> list[CheckReport]:
    weights = settings.file_checks
    checks = {
        "loads": ("The file loads cleanly", weights.loads),
        "imports": ("The file imports only the allowed libraries", weights.imports),
        "header": (
            f"The opening comment has {listing(settings.header or ['all'])}",
            weights.header,
        ),
    }
    return [
        CheckReport(
            id=f"{FILE}::{name}",
            number=f"{len(settings.functions) + 1}.{index + 1}",
            title=title,
            function=FILE,
            score=0 if failures[index] else weight,
            max_score=weight,
            failure=failures[index],
        )
        for index, (name, (title, weight)) in enumerate(checks.items())
        if name != "header" or settings.header
    ]


def file_failures(program: Program) -> list[Failure | None]:
    return [_loading(program), _imports(program), _header(program)]


def file_notes(program: Program) -> list[str]:
    outline = program.outline
    notes = [
        f"{name} was graded as {function}. The handout's name for it is {function}."
        for function, name in outline.spelled.items()
        if name != function
    ]
    if outline.rivals:
        notes.append(f"{outline.main} was graded, and not {listing(outline.rivals)}.")
    places = [block.place for block in outline.broken]
    places += [stumble.place for stumble in program.stumbles.values()]
    if places:
        first = wording.where(program.upload, min(places, key=lambda place: place.line))
        more = f" and {counted(len(places) - 1, 'other place')}" if len(places) > 1 else ""
        notes.append(f"Code in {first}{more} could not run and was skipped. The rest was graded.")
    return notes


def _loading(program: Program) -> Failure | None:
    problems = [(block.place, block.error) for block in program.outline.broken]
    problems += [(each.place, _what_happened(each, program)) for each in program.stumbles.values()]
    if not problems:
        return None
    problems.sort(key=lambda problem: (problem[0].file, problem[0].line))
    lines = [wording.line_at(program.upload, each.place) for each in program.stumbles.values()]
    tries_things = any(not line.startswith(("import ", "from ", "def ")) for line in lines)
    guard = 'Code that tries your functions out belongs under if __name__ == "__main__":'
    return Failure(
        "raised",
        f"{counted(len(problems), 'part')} of the file could not run as it loaded.",
        advice=guard if tries_things else "",
        trace="\n".join(
            f"{wording.quoted_lines(program.upload, [place])}\n{clip(what, 400)}"
            for place, what in problems[:MAX_PROBLEMS_SHOWN]
        ),
    )


def _what_happened(stumble: Stumble, program: Program) -> str:
    if isinstance(stumble.cause, Stopped):
        return f"This {wording.what_stopped(stumble.cause, program.settings.limits)}."
    return (
        f"{clip(wording.headline(stumble.cause), 250)}\n{wording.meaning_of(stumble.cause)}".strip()
    )


def _imports(program: Program) -> Failure | None:
    allowed = program.settings.libraries
    # A module that has left the standard library, such as cgi, is no third party's.
    retired = {"cgi", "cgitb", "distutils", "imp", "imghdr", "nis", "pipes", "telnetlib", "uu"}
    others = {name: at for name, at in program.outline.imports if name not in {*allowed, *retired}}
    if not others:
        return None
    names = list(others)[:MAX_PROBLEMS_SHOWN]
    return Failure(
        "wrong",
        f"The file imports {listing(names)}.",
        advice=f"This assignment allows {listing([*allowed, 'the standard library'])}.",
        trace=wording.quoted_lines(program.upload, [others[name] for name in names]),
    )


def _header(program: Program) -> Failure | None:
    fields, header = program.settings.header, program.outline.header
    missing = [field for field in fields if not _is_filled_in(field, fields, header)]
    if not missing:
        return None
    lines = listing(f'"{field.capitalize()}: ..."' for field in missing)
    return Failure(
        "wrong",
        f"The opening comment does not give your {listing(missing)}.",
        advice=f"Fill in {lines} in a comment or docstring at the top of the file.",
    )


def _is_filled_in(field: str, fields: list[str], header: str) -> bool:
    """A label with something after it, on its line or, short of the next label, the one below."""

    def label(word: str) -> str:
        return "[- ]?".join(map(re.escape, word.removesuffix("s"))) + r"s?\b(?: \w+)?\**[ \t]*[:=-]"

    for found in re.finditer(rf"\b{label(field)}(.*\n?.*)", header, re.I):
        value = re.split("|".join(rf"\b{label(each)}" for each in fields), found[1], flags=re.I)[0]
        if re.search(r"\w", value):
            return True
    return field == "email" and bool(re.search(r"\w@\w+\.\w", header))
