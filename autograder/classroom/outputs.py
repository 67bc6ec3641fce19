"""The files that a run writes for the class as a whole."""

import io
import zipfile

from autograder.classroom import sheets
from autograder.classroom.class_result import ClassResult
from autograder.classroom.folder import OutputFolder, page_file
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.overview import overview
from autograder.classroom.roster import BLACKBOARD, CANVAS, Roster
from autograder.classroom.run import Work

GRADES, CANVAS_IMPORT, REPORT = "grades.csv", "canvas.csv", "report.html"
GRADEBOOK, FEEDBACK_ZIP = "gradebook.csv", "feedback.zip"
GRADEBOOK_WITH_TABS = "gradebook.xls"  # Blackboard takes tabs only under this ending.


def class_files(roster: Roster, gradebook: Gradebook | None) -> list[str]:
    """The names of the files that apply to this download."""
    submissions = roster.submissions
    wanted = {
        GRADES: True,
        CANVAS_IMPORT: roster.layout == CANVAS and any(each.is_attributed for each in submissions),
        GRADEBOOK: gradebook,
        GRADEBOOK_WITH_TABS: gradebook
        and (gradebook.system, gradebook.sheet.separator) == (BLACKBOARD, "\t"),
        FEEDBACK_ZIP: any(each.return_as for each in submissions),
        REPORT: True,
    }
    return [name for name, is_wanted in wanted.items() if is_wanted]


def write_class_files(
    run: ClassResult, works: list[Work], facts: list[str], folder: OutputFolder
) -> None:
    contents = {
        GRADES: sheets.grades_csv(run),
        CANVAS_IMPORT: sheets.canvas_csv(run),
        FEEDBACK_ZIP: _feedback_zip(run, works, folder),
        REPORT: overview(run, facts),
    }
    if run.gradebook and run.column:
        filled = run.gradebook.filled(run.column, run.gradebook_scores)
        contents[GRADEBOOK] = contents[GRADEBOOK_WITH_TABS] = filled
    for name in class_files(run.roster, run.gradebook):
        folder.write(name, contents[name])


def _feedback_zip(run: ClassResult, works: list[Work], folder: OutputFolder) -> bytes:
    """Each page under the name that the LMS expects, unless it is private or reports a fault."""
    scored = {row.name for row in run.rows if row.outcome.score is not None}
    scored -= {row.name for row in run.rows if run.is_private_from_group(row)}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for work in works:
            members = work.names[: len(work.submission.people)]  # A team's own name comes last.
            if work.submission.return_as and scored.issuperset(members):
                member = zipfile.ZipInfo(work.submission.return_as)  # With a fixed date.
                member.external_attr = 0o644 << 16
                page = (folder.path / page_file(work.names[-1])).read_bytes()
                archive.writestr(member, page, zipfile.ZIP_DEFLATED)
    return content.getvalue()
