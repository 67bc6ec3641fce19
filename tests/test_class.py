"""`autograder grade-class`, on exports of made-up people."""

import signal

import pytest
from class_runs import WRONG, grade_class, rows
from harness import (
    AUTOGRADER,
    RIGHT,
    TWO_MISTAKES,
    grade,
    read_results,
    replacing,
    started,
    wait_until,
    write,
)
from scenarios.scenario import LONG, zipped
from toy import DOUBLE, toy

METADATA = """---
submission_11:
  :submitters:
  - :name: Zoë Madeup
    :sid: 0123
    :email: zoe@example.edu
  - :name: "=Formula Madeup"
    :sid:
    :email: formula@example.edu
  :created_at: 2027-03-02 10:00:00.000000000 Z
  :score: 4.0
  :results: &1
    tests:
    - score: 4.0
      output: |
        submission_99:
...
submission_12:
  :submitters:
  - :name: Twin Madeup
    :sid: '7'
  :created_at: 2027-03-02 10:00:00.000000000 Z
  :score: 0.0
  :results: *1
submission_13:
  :submitters:
  - :name: Twin Madeup
    :sid: '8'
    :email: twin8@example.edu
  :score: 10.0
submission_9:
  :submitters:
  - :name: Zoë Madeup
    :sid: '0123'
    :email: zoe@example.edu
  :created_at: 2027-03-01 10:00:00.000000000 Z
"""
RECEIPT = "Name: {} ({})\r\nAssignment: HW_1\r\n"
EXPORTS = {
    "Gradescope": (
        {
            "assignment_5_export/submission_metadata.yml": METADATA,
            "assignment_5_export/submission_9/toy.py": WRONG,
            "assignment_5_export/submission_11/src/toy.py": DOUBLE,
            "assignment_5_export/submission_12/toy.py": WRONG,
            "assignment_5_export/submission_14/toy.py": DOUBLE,
        },
        {
            "0123": ("Zoë Madeup", "10"),
            "formula@example.edu": ("'=Formula Madeup", "10"),
            "7": ("Twin Madeup", "0"),
            "8": ("Twin Madeup", "0"),
            "submission_14": ("", "10"),
        },
    ),
    "Canvas": (
        {
            "madeup_zoë_LATE_0123_1000_toy-1.py": "from helper import double\n",
            "madeup_zoë_LATE_0123_1001_helper-1.py": DOUBLE,
            "madeuptwin_7_902_hw_1_2_final.py": WRONG,
            "madeuptwin_8_903_toy.zip": zipped({"toy.py": DOUBLE}),
            "madeupparts_6_904_part-1.py": DOUBLE,
            "madeupparts_6_905_part-2.py": "print(1)",
            "madeuptext_9_text.html": "<p>See my email</p>",
            "team_1_10_906_toy.py": DOUBLE,
            "notes.txt": "Whose?",
        },
        {
            "0123": ("madeup_zoë", "10"),
            "6": ("madeupparts", "10"),
            "7": ("madeuptwin", "0"),
            "8": ("madeuptwin", "10"),
            "9": ("madeuptext", "0"),
            "10": ("team_1", "10"),
            "notes": ("", "0"),
        },
    ),
    "Blackboard": (
        {
            "HW_1_z_0123_attempt_2027-03-01-09-00-00.txt": RECEIPT.format("Zoë Madeup", "z_0123"),
            "HW_1_z_0123_attempt_2027-03-01-09-00-00_toy.py": WRONG,
            "HW_1_z_0123_attempt_2027-03-02-08-00-00.txt": RECEIPT.format("Zoë Madeup", "z_0123"),
            "HW_1_z_0123_attempt_2027-03-02-08-00-00_my_toy.py": DOUBLE,
            "HW_1_007_attempt_2027-03-01-09-00-00.txt": RECEIPT.format("Twin Madeup", "007"),
            "HW_1_a_008_attempt_2027-03-01-09-00-00_toy.py": DOUBLE,
        },
        {"z_0123": ("Zoë Madeup", "10"), "007": ("Twin Madeup", "0"), "a_008": ("", "10")},
    ),
    "Moodle": (
        {
            "Zoe\u0308 Madeup_0123_assignsubmission_file_/toy.py": DOUBLE,
            "Twin Madeup_7_assignsubmission_file/toy.py": WRONG,
            "Twin Madeup_8_assignsubmission_file_toy.py": DOUBLE,
            "Twin Madeup_8_assignsubmission_onlinetext_onlinetext.html": "Done",
        },
        {"0123": ("Zoë Madeup", "10"), "7": ("Twin Madeup", "0"), "8": ("Twin Madeup", "10")},
    ),
    "Brightspace": (
        {
            "0123-55 - Zoë Madeup - Sep 24, 2026 926 PM/toy.py": WRONG,
            "0123-55 - Zoë Madeup - Sep 24, 2026 1015 PM/toy.py": DOUBLE,
            "7-55 - Twin Madeup - Oct 1, 2026 1201 AM - toy.py": WRONG,
            "7-55 - Twin Madeup - Sep 30, 2026 111 PM - toy.py": DOUBLE,
            "8-55 - Twin Madeup - Sep 30, 2026 111 PM - a - b.py": DOUBLE,
            "index.html": "",
        },
        {"0123": ("Zoë Madeup", "10"), "7": ("Twin Madeup", "0"), "8": ("Twin Madeup", "10")},
    ),
    "plain": (
        {
            "class/0123.py": DOUBLE,
            "class/zoë/hw/toy.py": DOUBLE,
            "class/copycat.py": "from original import double\n",
            "class/original.py": DOUBLE,
            "class/hw_2027_01_a.py": WRONG,
            "__MACOSX/class/._0123.py": "",
        },
        {
            "0123": ("", "10"),
            "zoë": ("", "10"),
            "copycat": ("", "0"),
            "original": ("", "10"),
            "hw_2027_01_a": ("", "0"),
        },
    ),
}


@pytest.fixture
def assignment(once):
    settings = "diagnosis = false\nlimits = {call_seconds = 1}\nrules.max_attempts = 3"
    return once("toy", lambda folder: toy(folder, settings=settings))


@pytest.mark.parametrize(
    ("layout", "as_zip"),
    [(layout, False) for layout in EXPORTS] + [("Gradescope", True), ("plain", True)],
)
def test_each_layout(layout, as_zip, assignment, folder):
    files, expected = EXPORTS[layout]
    export, out = folder / "download", folder / "out"
    write(folder, {"download": zipped(files)}) if as_zip else write(export, files)
    finished = grade_class(export, out, cwd=assignment)
    assert (finished.status, f"Read as a {layout} export" in finished.text) == (0, True)
    assert "Not applied: the limit on attempts" in finished.text
    found = rows(out)
    assert {id: (row["name"], row["score"]) for id, row in found.items()} == expected
    assert all((out / row["feedback"]).is_file() for row in found.values())
    assert (
        (out / "grades.csv")
        .read_bytes()
        .startswith(b"\xef\xbb\xbfid,name,email,score,max_score,double")
    )
    assert (out / "canvas.csv").exists() == (layout == "Canvas")
    if layout == "Canvas":
        assert "does not say whose" in found["notes"]["reason"]
        assert "If this is group work, canvas.csv has only one member" in finished.text
        assert "part-1.py and part-2.py were handed in together" in found["6"]["reason"]
        assert [id for id, row in found.items() if row["late"]] == ["0123"]
        assert (out / "canvas.csv").read_text().splitlines() == [
            "Student,ID,Section,Toy",
            "madeup_zoë,0123,,10",
            "madeupparts,6,,10",
            "madeuptext,9,,0",
            "madeuptwin,7,,0",
            "madeuptwin,8,,10",
            "team_1,10,,10",
        ]
    if layout == "Gradescope":
        assert "no folder submission_13" in found["8"]["reason"]
        assert [found[id]["gradescope_score"] for id in ("0123", "7", "8")] == ["4", "4", "10"]
        assert "4 scores would change" in finished.text


def test_trouble_gets_a_row_for_everyone(assignment, folder):
    files = {
        "loop.py": f"def double(x):\n    while {LONG}: pass",
        "crash.py": "import ctypes\ndef double(x):\n    ctypes.string_at(0)",
        "essay.pdf": b"%PDF-1.7",
        "absent/.keep": "",
        "Right.py": DOUBLE,
        "right.py": WRONG,
    }
    assert grade_class(write(folder, files), folder / "out", cwd=assignment).status == 0
    found = rows(folder / "out")
    assert {id: (row["score"], row["status"]) for id, row in found.items()} == {
        **dict.fromkeys(("loop", "crash", "right"), ("0", "graded")),
        **dict.fromkeys(("essay", "absent"), ("0", "not graded")),
        "Right": ("10", "graded"),
    }
    assert ("PDF" in found["essay"]["reason"], "empty" in found["absent"]["reason"]) == (True, True)
    assert len({row["feedback"].casefold() for row in found.values()}) == 6


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_to_the_same_csv(ending, assignment, once, folder):
    files = {f"{n}.py": (DOUBLE, WRONG)[n % 2] for n in range(6)}
    whole = once(
        "uninterrupted class",
        lambda made: grade_class(write(made / "class", files), made / "out", cwd=assignment),
    )
    # The last file loops while it loads, which keeps the run from ending before it is stopped.
    export = write(folder / "class", files | {"5.py": f"while {LONG}: pass\n" * 2 + WRONG})
    out = folder / "out"
    command = AUTOGRADER, "grade-class", export, "--out", out, "--jobs", 2
    with started(*command, cwd=assignment) as process:
        wait_until(lambda: len(list(out.glob("results/*.json"))) >= 5)
        process.send_signal(ending)
        assert b"Traceback" not in process.communicate(timeout=30)[0]
    assert not (out / "grades.csv").exists()
    done = {path: path.stat().st_mtime_ns for path in out.glob("results/*.json")}
    resumed = grade_class(write(export, files), out, cwd=assignment)
    assert (resumed.status, "not graded again: 5 submissions" in resumed.text) == (0, True)
    assert {path: path.stat().st_mtime_ns for path in done} == done
    assert (out / "grades.csv").read_bytes() == (whole / "out/grades.csv").read_bytes()


@pytest.mark.slow
def test_only_what_changed_is_graded_again_and_nothing_of_ones_own_is_overwritten(folder):
    assignment, out = toy(folder / "toy", settings="diagnosis = false"), folder / "out"
    export = write(folder / "class", {"a.py": DOUBLE, "b.py": WRONG})
    write(out, {"grades.csv": "mine", "notes.txt": "mine"})
    refused = grade_class(export, out, cwd=assignment)
    assert (refused.status, (out / "grades.csv").read_text()) == (2, "mine")
    (out / "grades.csv").unlink()
    grade_class(export, out, cwd=assignment)
    write(export, {"b.py": DOUBLE})
    assert "not graded again: 1 submission" in grade_class(export, out, cwd=assignment).text
    assert [row["score"] for row in rows(out).values()] == ["10", "10"]
    toy(assignment, settings="diagnosis = false", reference=WRONG)
    text = grade_class(export, out, cwd=assignment).text
    assert ("not graded again" in text, "  a: 10 -> 0\n  b: 10 -> 0\n" in text) == (False, True)
    assert [row["score"] for row in rows(out).values()] == ["0", "0"]
    write(out, {"feedback/a.html": "my comments"})
    assert "feedback/a.html, which" in grade_class(export, out, cwd=assignment).text
    assert [(out / name).read_text() for name in ("feedback/a.html", "notes.txt")] == [
        "my comments",
        "mine",
    ]


def test_it_refuses_without_confinement_unless_trusted(assignment, folder):
    export = write(folder / "class", {"a.py": DOUBLE})
    lacking = write(folder / "lacking", {"pyseccomp.py": "raise ImportError"})
    options = {"cwd": assignment, "env": {"PYTHONPATH": str(lacking)}}
    refused = grade_class(export, folder / "out", **options)
    assert refused.status == 2
    assert all(way in refused.text for way in ("Linux", "WSL", "container", "--trust"))
    assert list(folder.glob("out/feedback/*")) == []
    assert grade_class(export, folder / "out", "--trust", **options).status == 0
    assert rows(folder / "out")["a"]["score"] == "10"


def test_the_report_in_a_browser_with_the_deployed_key(dist, folder, page):
    odd = replacing("capture_85", "return 40")
    files = {"a.py": RIGHT, "b.py": TWO_MISTAKES, "c.py": odd, "d.py": odd + "# too\n"}
    files["<img src=x onerror=alert(1)>.pdf"] = "%PDF"
    export, out = write(folder / "class", files), folder / "out"
    assert grade_class(export, out, "--key", dist / "autograder.zip").status == 0
    in_class, alone = read_results(out / "results/b.json"), grade(export / "b.py").results
    assert in_class["tests"] == alone["tests"]
    assert in_class["extra_data"]["key"] in (dist / "output.txt").read_text()

    page.goto((out / "report.html").as_uri())
    assert "4 of 5 graded" in page.inner_text("#headline")
    assert "scikit-learn" in page.inner_text("#facts")
    assert page.locator("#histogram b").all_inner_texts() == list("000000102011")
    assert "<img src=x onerror=alert(1)>.pdf is a PDF" in page.inner_text("#attention")
    assert "unsquared_singular_values" in page.inner_text("#mistakes")
    assert page.locator("#unexplained summary b").all_inner_texts() == ["2 students"]
    assert "25%" in page.locator("#checks tr", has_text="3.1").inner_text()
