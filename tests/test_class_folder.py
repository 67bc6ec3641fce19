"""Running grade-class again into the same folder: what is kept, replaced, removed and refused."""

import shutil

import pytest
from class_runs import BREAKS_THE_CHECK, WRONG, class_assignment, column, grade_class
from harness import TESTS, unzip, write
from toy import DOUBLE, toy

CANVAS = {"ada_101_9001_toy.py": DOUBLE, "bob_102_9002_toy.py": WRONG}
# Windows refuses to open for writing a file that Excel has open. This does the same on any system.
LIKE_EXCEL = """
import sys
def refuse(event, arguments):
    if event == "open" and str(arguments[0]).endswith("grades.csv") and arguments[1] != "r":
        raise PermissionError(13, "Permission denied")
sys.addaudithook(refuse)
"""


@pytest.fixture
def again(once, folder):
    """Runs grade-class on a copy of a class that was graded once already."""

    def grade_first(made):
        export = write(made / "class", CANVAS)
        assert grade_class(export, made / "out", cwd=assignment).status == 0

    assignment = class_assignment(once)
    shutil.copytree(once("graded class", grade_first), folder, dirs_exist_ok=True)
    return lambda *arguments, **options: grade_class(
        folder / "class", folder / "out", *arguments, cwd=assignment, **options
    )


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_adjustments_and_names_run_no_code_again(again, folder):
    out = folder / "out"
    assert (out / "adjustments.csv").read_text("utf-8-sig") == "id,score,due,note\n"
    mine = "id,score,due,note\r\n102,6,,See me\r\n"
    gradebook = "Student,ID,Toy (5)\nAda Madeup,101,\nBob Madeup,102,\n"
    write(folder, {"out/adjustments.csv": mine, "book.csv": gradebook})
    text = again("--gradebook", folder / "book.csv", "--due", "2027-03-10").text
    assert "not graded again: 2 submissions" in text
    assert "1 score changed since the last run.\n  Bob Madeup (102): 0 -> 6\n" in text
    assert "See me" in column(out, "adjustments")["102"]
    assert (out / "adjustments.csv").read_bytes() == mine.encode()

    write(out, {"adjustments.csv": "id,score,due,note\n103,6,,\n"})
    refused = again()
    assert (refused.status, "adjustments.csv, row 2" in refused.text) == (2, True)
    assert column(out, "score") == {"101": "10", "102": "6"}


def test_another_export_leaves_nothing_of_the_last(again, folder):
    shutil.rmtree(folder / "class")
    write(folder, {"class/Con.py": DOUBLE, "class/nul.py": WRONG, "out/feedback/mine.txt": ""})
    assert again().status == 0
    assert files_in(folder / "out") == {
        *(".autograder-ledger", "adjustments.csv", "grades.csv", "report.html"),
        *("feedback/Con_.html", "feedback/nul_.html", "results/Con_.json", "results/nul_.json"),
        "feedback/mine.txt",
    }


def test_an_edited_page_of_the_last_export_is_not_removed(again, folder):
    (folder / "class/bob_102_9002_toy.py").unlink()
    write(folder, {"out/feedback/102.html": "My comments"})
    assert "feedback/102.html, which" in again().text
    assert (folder / "out/feedback/102.html").read_text() == "My comments"


def test_a_graders_fault_is_not_kept(again, folder):
    write(folder / "class", {"bob_102_9002_toy.py": BREAKS_THE_CHECK})
    assert "bob (102): 0 -> no score" in again().text
    second = again()
    assert (second.status, "not graded again: 1 submission." in second.text) == (2, True)


def test_a_damaged_ledger(again, folder):
    ledger = folder / "out/.autograder-ledger"
    whole = ledger.read_bytes()
    for damaged in (b"Not a database" * 99, whole[:4096] + b"\xff" * (len(whole) - 4096)):
        ledger.write_bytes(damaged)
        refused = again()
        assert (refused.status, "is damaged" in refused.text) == (2, True)
        assert "Give a new --out" in refused.text


def test_grades_that_are_open_in_excel(again, folder):
    refused = again(
        env={"PYTHONPATH": str(write(folder / "site", {"sitecustomize.py": LIKE_EXCEL}))}
    )
    assert (refused.status, "If it is open in Excel" in refused.text) == (2, True)


def test_code_cannot_read_the_gradebook_or_the_output_folder(again, folder):
    write(folder, {"book.csv": "Student,ID,Toy (5)\nAda Madeup,101,\nBob Madeup,102,\n"})
    for user, name in ((101, "book.csv"), (102, "out/adjustments.csv")):
        spy = f"def double(x):\n    open({str(folder / name)!r}).read()\n    return 2 * x\n"
        write(folder / "class", {next(each for each in CANVAS if str(user) in each): spy})
        exec(spy, unconfined := {})
        assert unconfined["double"](2) == 4
    again("--gradebook", folder / "book.csv")
    assert column(folder / "out", "score") == {"101": "0", "102": "0"}


def test_a_folder_of_release_1_0_0_opens(folder):
    """The zip holds a download, and what that release's grade-class made of it with toy()."""
    unzip(TESTS / "released/class_folder_1.0.0.zip", folder)
    out, assignment = folder / "out", toy(folder / "toy")
    before = {name: (out / f"feedback/{name}").read_bytes() for name in ("101.json", "102.json")}
    write(out, {"adjustments.csv": "id,score,due,note\nnobody,1,,\n"})  # Stops it once it is open.
    assert "row 2" in grade_class(folder / "download", out, cwd=assignment).text
    assert files_in(out / "feedback") == {"101.html", "102.html"}
    assert {path.name: path.read_bytes() for path in (out / "results").iterdir()} == before

    write(out, {"adjustments.csv": "id,score,due,note\n102,5,,\n"})
    finished = grade_class(folder / "download", out, cwd=assignment)
    assert finished.status == 0
    assert "1 score changed since the last run.\n  madeupbob (102): 0 -> 5" in finished.text
