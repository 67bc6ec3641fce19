"""`autograder grade-class`"""

import argparse
import zipfile
from pathlib import Path

import joblib
import msgspec

from autograder.authoring.assignment import BUNDLED, ENGINE, answer_folders, find_assignment
from autograder.authoring.key_cache import digest_of, key_for
from autograder.classroom import sheets
from autograder.classroom.folder import FEEDBACK, LEDGER, RESULTS, output_folder
from autograder.classroom.grading_process import Orders
from autograder.classroom.layouts import read_roster
from autograder.classroom.overview import overview
from autograder.classroom.pool import Pool
from autograder.classroom.run import grade_everyone
from autograder.classroom.student_result import Row
from autograder.common.errors import UsageError
from autograder.common.settings import Rules
from autograder.common.text import counted, listing, printable
from autograder.common.versions import differing, gradescope_versions, installed_versions
from autograder.grading.key import KEY_FILE, Key, read_key
from autograder.report.terminal import new_console

GRADES, CANVAS, REPORT = "grades.csv", "canvas.csv", "report.html"
MAX_PROBLEMS_PRINTED = 20


def run(options: argparse.Namespace) -> int:
    out, assignment = options.out, find_assignment(options.assignment)
    if out.resolve() == options.export.resolve():
        raise UsageError("Give --out a folder other than the export itself.")
    if options.key:
        key, requirements = _deployed(options.key)
    else:
        key, requirements = key_for(assignment), (BUNDLED / "requirements.txt").read_text("utf-8")
    export, roster = read_roster(options.export, key.settings, out)
    private = [options.export, *answer_folders(assignment.root), *filter(None, [options.key])]
    private += [out / name for name in (FEEDBACK, RESULTS, LEDGER, GRADES, CANVAS, REPORT)]
    conditions = repr((key.fingerprint, digest_of(ENGINE), options.show_hidden))
    orders = Orders(
        msgspec.msgpack.encode(key),
        export.path,
        export.inside,
        private,
        options.show_hidden,
        conditions,
    )
    layers: list[str] = []

    def approve(in_force: list[str]) -> None:
        layers[:] = in_force
        if not options.trust:
            _require_confinement(in_force)

    is_canvas, is_gradescope = roster.layout == "Canvas", roster.layout == "Gradescope"
    written = [GRADES, *[CANVAS] * is_canvas, REPORT]
    with output_folder(out) as folder:
        folder.claim(written)
        jobs = options.jobs or joblib.cpu_count()  # Which heeds a container's share.
        rows, kept = grade_everyone(key, roster.submissions, Pool(orders, approve), folder, jobs)
        facts = [
            f"Read as a {roster.layout} export, and graded with key {key.fingerprint}.",
            _about_rules(key.settings.rules),
            _about_versions(requirements),
            f"Confinement: {listing(layers)}.",
        ]
        folder.write(GRADES, sheets.grades_csv(rows, key.settings, is_gradescope))
        if is_canvas:
            folder.write(CANVAS, sheets.canvas_csv(rows, key.settings.title))
        folder.write(REPORT, overview(key, rows, facts, is_gradescope))
    lines = [*facts, *_about_rows(rows, kept, is_gradescope)]
    lines.append(f"Wrote {listing([*written, f'{FEEDBACK}/'])} in {out}.")
    for line in lines:
        new_console().print(printable(line), soft_wrap=True)
    return 2 if any(row.outcome.score is None for row in rows) else 0


def _deployed(path: Path) -> tuple[Key, str]:
    try:
        with zipfile.ZipFile(path) as archive:
            key = read_key(archive.read(KEY_FILE), str(path))
            return key, archive.read("requirements.txt").decode()
    except (zipfile.BadZipFile, KeyError) as error:
        raise UsageError(f"{path} is not an autograder.zip from `autograder build`.") from error


def _require_confinement(layers: list[str]) -> None:
    if "seccomp" not in layers or {"landlock", "user"}.isdisjoint(layers):
        raise UsageError(
            "Nothing was graded: students' code cannot be confined on this computer, so it could "
            "read your files or use the network. Run this on Linux (5.13 or newer, with "
            "libseccomp), in WSL 2, or as root in a container. Or add --trust to run it unconfined."
        )


def _about_rules(rules: Rules) -> str:
    named = {
        "the early bonus": rules.early_bonus,
        "the late penalty": rules.late_penalty,
        "the limit on attempts": rules.max_attempts,
    }
    if not (unapplied := [name for name, rule in named.items() if rule]):
        return "Course rules applied: none, as the assignment sets none."
    return (
        f"Course rules applied: none. Not applied: {listing(unapplied)}. An export lacks the due "
        "dates, extensions and counted attempts, so every score here is from the checks alone."
    )


def _about_versions(requirements: str) -> str:
    ours = installed_versions()
    text = f"Graded with {listing(f'{name} {version}' for name, version in ours.items())}."
    if others := differing(ours, gradescope_versions(requirements)):
        return f"{text} The Gradescope image differs: it has {listing(others)}."
    return f"{text} The Gradescope image has the same."


def _about_rows(rows: list[Row], kept: int, with_earlier: bool) -> list[str]:
    graded = sum(row.outcome.status == "graded" for row in rows)
    lines = [f"Graded {graded} of {counted(len(rows), 'student')}."]
    if kept:
        lines.append(f"Unchanged, so not graded again: {counted(kept, 'submission')}.")
    if with_earlier:
        changed = sum(bool(row.change) for row in rows)
        lines.append(f"{counted(changed, 'score')} would change on Gradescope.")
    problems = [f"  {row.label}: {row.reason}".replace("\n", " ") for row in rows if row.reason]
    if problems:
        lines += [f"Needing a look: {len(problems)}.", *problems[:MAX_PROBLEMS_PRINTED]]
    return lines
