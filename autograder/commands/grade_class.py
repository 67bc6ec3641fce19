"""`autograder grade-class`"""

import argparse
import zipfile
from datetime import datetime
from pathlib import Path

import msgspec

from autograder.authoring.assignment import BUNDLED, ENGINE, answer_folders, find_assignment
from autograder.authoring.key_cache import digest_of, key_for
from autograder.classroom import enrolment, summary
from autograder.classroom.adjustments import ADJUSTMENTS, create_if_absent, read_adjustments
from autograder.classroom.class_result import ClassResult
from autograder.classroom.export import Export
from autograder.classroom.folder import FEEDBACK, RESULTS, output_folder
from autograder.classroom.gradebook_formats import read_gradebook
from autograder.classroom.grading_process import Orders
from autograder.classroom.layouts import Clues, read_roster
from autograder.classroom.outputs import GRADEBOOK, REPORT, class_files, write_class_files
from autograder.classroom.pool import Pool
from autograder.classroom.roster import PLAIN
from autograder.classroom.run import grade_everyone, plan
from autograder.classroom.terms import Course
from autograder.classroom.times import typed_time
from autograder.common.errors import UsageError
from autograder.common.text import listing, printable
from autograder.common.versions import differing, gradescope_versions, installed_versions
from autograder.feedback.results import ungraded
from autograder.grading.key import KEY_FILE, Key, read_key
from autograder.report.terminal import new_console
from autograder.sandbox.trust import require_confinement


def run(options: argparse.Namespace) -> int:
    out, assignment = options.out, find_assignment(options.assignment)
    _refuse_writing_over_inputs(options)
    due = _due(options.due)
    gradebook = read_gradebook(options.gradebook) if options.gradebook else None
    if options.key:
        key, requirements = _deployed(options.key)
    else:
        key, requirements = key_for(assignment), (BUNDLED / "requirements.txt").read_text("utf-8")
    max_score = ungraded(key, "").max_score

    own_files = list(filter(None, [out, options.gradebook, options.key]))
    layout = options.layout if options.layout in (None, PLAIN) else options.layout.capitalize()
    clues = Clues(key.settings, layout, gradebook, own_files)
    export, roster = read_roster(options.export, clues)
    column = None
    if gradebook:
        enrolment.join(roster, gradebook)
        column = gradebook.column_for([key.settings.title, roster.title], options.column)
        column.fit(max_score, options.points)

    private = [options.export, *own_files, *answer_folders(assignment.root)]
    layers: list[str] = []

    def approve(in_force: list[str]) -> None:
        layers[:] = in_force
        if not options.trust:
            require_confinement(in_force, private)

    pool = Pool(_orders(key, export, private, options.show_hidden), approve)
    with output_folder(out) as folder:
        create_if_absent(out / ADJUSTMENTS)
        people = [person for each in roster.submissions for person in each.people]
        decisions = read_adjustments(out / ADJUSTMENTS, people, max_score)
        course = Course(roster, key.settings.rules, due, decisions)
        works = plan(roster.submissions, course)
        written = class_files(roster, gradebook)
        files = [*written, *(file for work in works for file in work.files())]
        folder.check_writable(files)

        rows, kept = grade_everyone(key, works, pool, folder, options.jobs or _cores())
        earlier = folder.earlier_scores()
        result = ClassResult(key, max_score, roster, course, gradebook, column, rows, earlier)
        facts = [
            f"Read as a {roster.layout} export, and graded with key {key.fingerprint}.",
            summary.about_rules(result),
            _about_versions(requirements),
            f"Confinement: {listing(layers or ['none'])}.",
        ]
        folder.keep_only(files)
        write_class_files(result, works, facts, folder)
        folder.finish({row.key: row.outcome.score for row in rows}, [work.key for work in works])

    lines = [*facts, *summary.about_students(result, kept), *summary.warnings(result)]
    lines.append(f"Wrote {listing([*written, f'{FEEDBACK}/', f'{RESULTS}/'])} in {out}.")
    lines.append(f"Open {out / REPORT} next. Changes to scores go in {out / ADJUSTMENTS}.")
    new_console().print(printable("\n".join(lines)), soft_wrap=True)
    return 2 if any(row.outcome.score is None and not row.submission.absence for row in rows) else 0


def _refuse_writing_over_inputs(options: argparse.Namespace) -> None:
    if options.out.resolve() == options.export.resolve():
        raise UsageError("Give --out a folder other than the export itself.")
    if options.gradebook and options.gradebook.resolve() == (options.out / GRADEBOOK).resolve():
        raise UsageError(
            f"{options.gradebook} is where the filled gradebook goes. Keep the LMS's own download "
            "under another name, and give that to --gradebook."
        )
    if (options.column or options.points) and not options.gradebook:
        raise UsageError("--column and --points are about the file given to --gradebook.")


def _cores() -> int:
    import joblib  # Slow to import, but unlike os.cpu_count it heeds a container's limit.

    return int(joblib.cpu_count())


def _due(text: str | None) -> datetime | None:
    try:
        return None if text is None else typed_time(text)
    except ValueError as problem:
        raise UsageError(f'--due "{text}" {problem}.') from None


def _orders(key: Key, export: Export, private: list[Path], show_hidden: bool) -> Orders:
    conditions = repr((key.fingerprint, digest_of(ENGINE)))
    encoded = msgspec.msgpack.encode(key)
    return Orders(encoded, export.path, export.inside, private, show_hidden, conditions)


def _deployed(path: Path) -> tuple[Key, str]:
    try:
        with zipfile.ZipFile(path) as archive:
            key = read_key(archive.read(KEY_FILE), str(path))
            return key, archive.read("requirements.txt").decode()
    except (zipfile.BadZipFile, KeyError) as error:
        raise UsageError(f"{path} is not an autograder.zip from `autograder build`.") from error


def _about_versions(requirements: str) -> str:
    ours = installed_versions()
    text = f"Graded with {listing(f'{name} {version}' for name, version in ours.items())}."
    if others := differing(ours, gradescope_versions(requirements)):
        return f"{text} The Gradescope image differs: it has {listing(others)}."
    return f"{text} The Gradescope image has the same."
