"""The files that a run writes for the class as a whole."""

from collections.abc import Callable

from autograder.classroom import sheets, summary
from autograder.classroom.class_result import ClassResult
from autograder.classroom.feedback_zip import feedback_zip
from autograder.classroom.folder import OutputFolder
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.overview import overview
from autograder.classroom.roster import BLACKBOARD, CANVAS, Roster
from autograder.classroom.run import Work

GRADES, CANVAS_IMPORT, REPORT = "grades.csv", "canvas.csv", "report.html"
GRADEBOOK, FEEDBACK_ZIP = "gradebook.csv", "feedback.zip"
GRADEBOOK_WITH_TABS = "gradebook.xls"  # Blackboard takes tabs only under this ending.


def class_files(roster: Roster, gradebook: Gradebook | None) -> list[str]:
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
    def filled() -> bytes:
        assert run.gradebook
        assert run.column
        return run.gradebook.filled(run.column, run.gradebook_scores)

    makers: dict[str, Callable[[], bytes]] = {
        GRADES: lambda: sheets.grades_csv(run),
        CANVAS_IMPORT: lambda: sheets.canvas_csv(run),
        GRADEBOOK: filled,
        GRADEBOOK_WITH_TABS: filled,
        FEEDBACK_ZIP: lambda: feedback_zip(works, run.rows, folder.path),
        REPORT: lambda: overview(run, facts, summary.warnings(run)),
    }
    for name in class_files(run.roster, run.gradebook):
        folder.write(name, makers[name]())
