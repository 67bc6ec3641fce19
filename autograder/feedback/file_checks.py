"""The checks on the file itself, and the notes on how it was read."""

import re

from autograder.common.settings import FILE, Settings
from autograder.common.text import clip, counted, listing
from autograder.feedback import wording
from autograder.intake.companions import computed_names
from autograder.report.model import CheckReport, Failure
from autograder.sandbox.connection import Stopped
from autograder.sandbox.loading import Stumble
from autograder.sandbox.program import Program
from autograder.worker.load_messages import Linted
from autograder.worker.messages import Place

MAX_PROBLEMS_SHOWN = 8
NOTHING_TO_LINT = Failure("missing", "Style is scored once some of the work is written.")


# By each check's name: the share of its points that is earned, and why the rest is not.
Findings = dict[str, tuple[float, Failure | None]]


def file_results(
    settings: Settings, findings: Findings, otherwise: Failure | None = None
) -> list[CheckReport]:
    """A check that is not in `findings` earns nothing, and has `otherwise` as its failure."""
    weights = settings.file_checks
    titles = {
        "loads": "The file loads cleanly",
        "imports": "The file imports only the allowed libraries",
    }
    if settings.header:
        titles["header"] = f"The opening comment has {listing(settings.header)}"
    if weights.style:
        titles["style"] = "The code's style, as pylint scores it"
    results = []
    for number, (name, title) in enumerate(titles.items(), 1):
        share, failure = findings.get(name, (0, otherwise))
        results.append(
            CheckReport(
                id=f"{FILE}::{name}",
                number=f"{len(settings.functions) + 1}.{number}",
                title=title,
                function=FILE,
                score=round(share * getattr(weights, name), 6),
                max_score=getattr(weights, name),
                failure=failure,
            )
        )
    return results


def file_findings(program: Program, style: Linted | None) -> Findings:
    failures = {
        "loads": _loading(program),
        "imports": _imports(program),
        "header": _header(program),
    }
    findings: Findings = {name: (0 if each else 1, each) for name, each in failures.items()}
    if style:
        findings["style"] = style.score / 10, _style(program, style)
    return findings


def file_notes(program: Program) -> list[str]:
    outline, upload = program.outline, program.upload
    notes = [
        f"{name} was graded as {function}. The handout's name for it is {function}."
        for function, name in outline.spelled.items()
        if name != function
    ]
    if outline.others:
        graded = list(dict.fromkeys(outline.files.values()))
        verb = "were" if len(graded) > 1 else "was"
        notes.append(f"{listing(graded)} {verb} graded, and not {listing(outline.others)}.")
    passed_over = [why for file, why in upload.passed_over.items() if file not in upload.provided]
    notes += [f"Not used: {clip(why, 400)}" for why in passed_over[:MAX_PROBLEMS_SHOWN]]
    if len(passed_over) > MAX_PROBLEMS_SHOWN:
        notes.append(f"Not used: {counted(len(passed_over) - MAX_PROBLEMS_SHOWN, 'more file')}.")
    notes += [
        f"The unfinished {name} in {wording.where(upload, place)} was ignored, and the one above "
        "it was graded."
        for name, place in outline.ignored_stubs[:MAX_PROBLEMS_SHOWN]
    ]
    places = [block.place for block in outline.broken]
    places += [stumble.place for stumble in program.stumbles.values()]
    if places:
        notes.append(
            f"Code in {_first_of(program, places)} could not run and was skipped. "
            "The rest was graded."
        )
    if left_out := program.left_out:
        notes.append(
            f"Loading passed its limits, so the code in {_first_of(program, list(left_out))} was "
            "not run."
        )
    return notes


def files_to_hand_in(program: Program) -> list[str]:
    """The graded files, with the modules that they import and the data that they name."""
    upload = program.upload
    code = [upload.sources[file].written_by or file for file in program.outline.used]
    text = "".join(upload.sources[file].text for file in program.outline.used)
    lowered, may_open = text.lower(), computed_names(text)
    data = [
        file
        for file in upload.data
        if file not in upload.provided
        and (may_open(file) or any(part in lowered for part in file.lower().split("/")))
    ]
    return list(dict.fromkeys([*code, *data]))


def _first_of(program: Program, places: list[Place]) -> str:
    first = wording.where(program.upload, min(places, key=lambda place: (place.line, place.file)))
    return f"{first} and {counted(len(places) - 1, 'other place')}" if len(places) > 1 else first


def _style(program: Program, style: Linted) -> Failure | None:
    if style.score >= 10:
        return None
    if not (style.count or style.score):
        return Failure("wrong", "pylint gave no score: there is no code, or too much to check.")
    shown = len(style.first_messages)
    return Failure(
        "wrong",
        f"pylint rates the code {style.score:g} out of 10.",
        advice=f"These are the first {shown} of its {style.count} messages."
        if shown < style.count
        else "",
        trace="\n".join(
            f"{wording.where(program.upload, place)}: {text}"
            for place, text in style.first_messages
        ),
    )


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
    tolerated = {*allowed, *retired, "IPython", "check"}  # A notebook may import the last two.
    others = {name: at for name, at in program.outline.imports if name not in tolerated}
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
    """Whether text follows the field's label, on its line or the next, before any other label."""

    def label(word: str) -> str:
        """A pattern that allows for "E-mail:", "Email address:", "Emails =" and "**Email**:"."""
        return "[- ]?".join(map(re.escape, word.removesuffix("s"))) + r"s?\b(?: \w+)?\**[ \t]*[:=-]"

    for found in re.finditer(rf"\b{label(field)}(.*\n?.*)", header, re.I):
        value = re.split("|".join(rf"\b{label(each)}" for each in fields), found[1], flags=re.I)[0]
        if re.search(r"\w", value):
            return True
    return field == "email" and bool(re.search(r"\w@\w+\.\w", header))
