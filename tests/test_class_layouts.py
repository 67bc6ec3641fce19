"""Whose each file is. test_class.py and test_class_gradebook.py grade such exports in full."""

import re

import pytest
from class_runs import WRONG, class_assignment, column, feedback_zip, grade_class
from harness import write
from hypothesis import given
from hypothesis import strategies as st
from scenarios.scenario import zipped
from toy import DOUBLE

from autograder.classroom.layouts import Clues, read_roster
from autograder.common.errors import UsageError
from autograder.common.settings import Function, Settings

SETTINGS = Settings(title="Toy", module="toy", functions={"double": Function()})
ANCHOR = "doejane_110_9010_toy.py"
STAMP = "2027-03-01-09-00-00"
# The names in an export, its layout, and each id's files.
CASES = {
    "a Canvas name that ends in a number": (
        [ANCHOR, "team_1_101_9001_toy.py", "smith_2_102_9002_toy.py", "smith_2_103_9003_toy.py"],
        "Canvas",
        {"110": ["toy.py"], "101": ["toy.py"], "102": ["toy.py"], "103": ["toy.py"]},
    ),
    "a Canvas file that starts with one": (
        [ANCHOR, "roe_102_9002_2027_toy.py", "poe_103_9003_12345678_toy.py"],
        "Canvas",
        {"110": ["toy.py"], "102": ["2027_toy.py"], "103": ["12345678_toy.py"]},
    ),
    "only teams": (
        ["team_1_101_9001_toy.py", "team_2_102_9002_toy.py"],
        "Canvas",
        {"101": ["toy.py"], "102": ["toy.py"]},
    ),
    "only files that start with the year": (
        ["roe_101_9001_2027_toy.py", "poe_102_9002_2027_toy.py"],
        "Canvas",
        {"101": ["2027_toy.py"], "102": ["2027_toy.py"]},
    ),
    "a late team": (["team_1_LATE_101_9001_7_toy.py"], "Canvas", {"101": ["7_toy.py"]}),
    "Canvas with a name like Blackboard's": (
        [ANCHOR, f"roe_102_9002_hw_roe_attempt_{STAMP}_toy.py"],
        "Canvas",
        {"110": ["toy.py"], "102": [f"hw_roe_attempt_{STAMP}_toy.py"]},
    ),
    "parts, and a data file that Canvas renamed": (
        [ANCHOR, "roe_102_9001_part-1.py", "roe_102_9002_part-2.py", "roe_102_9003_data-1.csv"],
        "Canvas",
        {"110": ["toy.py"], "102": ["part-1.py", "part-2.py", "data.csv", "data-1.csv"]},
    ),
    "a quiz": (
        ["doe_jane101_question_77_9001_toy.py", "doe_jane101_question_78_9002_helper.py"],
        "Canvas",
        {"101": ["toy.py", "helper.py"]},
    ),
    "a plain folder with dates": (
        ["toy_2027_01_ada.py", "toy_2027_01_bob.py"],
        "plain",
        {name: [f"{name}.py"] for name in ("toy_2027_01_ada", "toy_2027_01_bob")},
    ),
    "the same in November": (
        ["toy_2027_11_ada.py", "toy_2027_11_bob.py"],
        "plain",
        {name: [f"{name}.py"] for name in ("toy_2027_11_ada", "toy_2027_11_bob")},
    ),
    "Blackboard whose names also fit Canvas": (
        [f"HW_1_{user}_Versuch_{STAMP}_toy.py" for user in (123, 456)],
        "Blackboard",
        {"123": ["toy.py"], "456": ["toy.py"]},
    ),
    "flat Moodle": (
        [f"Ada Madeup_7_assignsubmission_file_{name}" for name in ("__init__.py", "_own.py")],
        "Moodle",
        {"7": ["__init__.py", "_own.py"]},
    ),
    "Moodle teams": (
        ["Default group_assignsubmission_file_toy.py", "Team_1_7_assignsubmission_file_toy.py"],
        "Moodle",
        {"group-default": ["toy.py"], "group-7": ["toy.py"]},
    ),
    "Brightspace's spellings": (
        [
            "1-55 - Mary-Jane Madeup- Sep 24, 2026 2126 - toy.py",
            "2-55 - Bob - Madeup - 24 sept. 2026 21h26 - a - b.py",
            "3-55 - Cy Madeup - 2026年9月24日 2126 - toy.py",
            "0124_Di Madeup_Sep 24, 2026 9:26 PM_my_toy.py",
            "0125_Ed Madeup_Sep 24, 2026 926 PM_toy.py",
        ],
        "Brightspace",
        {
            "1": ["toy.py"],
            "2": ["a - b.py"],
            "3": ["toy.py"],
            "0124": ["my_toy.py"],
            "0125": ["toy.py"],
        },
    ),
}
UNCLEAR = {
    "one team": (["team_1_101_9001_toy.py"], "could be 1 or 101.*--gradebook"),
    "two of one name": (["smith_2_101_9001_toy.py", "smith_2_102_9002_toy.py"], "--gradebook"),
    "one student or a class": (["hw_2027_11_ada.py", "hw_2027_12_bob.py"], "--layout plain"),
    "two students or a class": (
        ["hw_2027_01_15_ada.py", "hw_2027_01_16_bob.py", "hw_2027_02_11_cy.py"],
        "--layout plain",
    ),
    "half and half": ([ANCHOR, "bob.py"], "--layout canvas"),
    "uploads in no known order": (
        [f"3-55 - Cy Madeup - 2026年9月{day}日 2126 - toy.py" for day in (9, 10)],
        "Remove the older ones",
    ),
}


def owners(names, folder):
    export = write(folder, {"download.zip": zipped(dict.fromkeys(names, DOUBLE))}) / "download.zip"
    _, roster = read_roster(export, Clues(SETTINGS, None, None, []))
    files = {each.people[0].id: [name for _, name in each.items] for each in roster.submissions}
    assert len(files) == len(roster.submissions)
    return roster.layout, files


@pytest.mark.parametrize("case", CASES)
def test_whose_each_file_is(case, tmp_path):
    names, *expected = CASES[case]
    assert list(owners(names, tmp_path)) == expected


@pytest.mark.parametrize("case", UNCLEAR)
def test_what_is_unclear_stops_the_run(case, once, folder):
    names, message = UNCLEAR[case]
    export = write(folder / "class", dict.fromkeys(names, DOUBLE))
    refused = grade_class(export, folder / "out", cwd=class_assignment(once))
    assert (refused.status, (folder / "out").exists()) == (2, False)
    assert re.search(message, " ".join(refused.text.split()))


NEEDS_PART_1 = "import importlib\ntwice = importlib.import_module('part-1').twice\n"
# Every spelling of one layout in one download, and each id's score.
WHOLE_DOWNLOADS = {
    "Canvas": (
        {
            "team_1_101_9001_toy.py": DOUBLE,
            "smith_2_102_9002_toy.py": DOUBLE,
            "smith_2_103_9003_toy.py": WRONG,
            f"roe_104_9004_hw_roe_attempt_{STAMP}_toy.py": DOUBLE,
            "poe_105_9005_part-1.py": DOUBLE.replace("double", "twice"),
            "poe_105_9006_part-2.py": f"{NEEDS_PART_1}def double(x):\n    return twice(x)\n",
            "_106_9007_toy.py": DOUBLE,
        },
        {"101": "10", "102": "10", "103": "0", "104": "10", "105": "10", "106": "10"},
    ),
    "a Canvas quiz": (
        {
            "doe_jane101_question_77_9001_toy.py": "from helper import double\n",
            "doe_jane101_question_78_9002_helper.py": DOUBLE,
        },
        {"101": "10"},
    ),
    "plain": (
        {"toy_2027_01_ada.py": DOUBLE, "toy_2027_01_bob.py": WRONG},
        {"toy_2027_01_ada": "10", "toy_2027_01_bob": "0"},
    ),
    "Moodle": (
        {
            "Default group_assignsubmission_file_toy.py": WRONG,
            "Team_1_7_assignsubmission_file_toy.py": "from _own import twice as double\n",
            "Team_1_7_assignsubmission_file__own.py": DOUBLE.replace("double", "twice"),
        },
        {"group-default": "0", "group-7": "10"},
    ),
    "Brightspace": (
        dict.fromkeys(CASES["Brightspace's spellings"][0], DOUBLE)
        | {"1-55 - Mary-Jane Madeup- Sep 25, 2026 905 - notes.pdf": "%PDF"},
        dict.fromkeys(("1", "2", "3", "0124", "0125"), "10"),
    ),
}


@pytest.mark.parametrize("case", WHOLE_DOWNLOADS)
def test_each_score_goes_to_its_owner(case, once, folder):
    files, scores = WHOLE_DOWNLOADS[case]
    export = write(folder, {"download.zip": zipped(files)}) / "download.zip"
    finished = grade_class(export, folder / "out", cwd=class_assignment(once))
    assert column(folder / "out", "score") == scores, finished.text


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["doe", "van_doe", "team_1", "team_2", "smith_2", "lab_3_4"]),
            st.sampled_from(["", "_LATE"]),
            st.sampled_from(
                ["toy.py", "1_toy.py", "2027_03_toy.py", "24001234_toy.py", "a_1_2_b.py"]
            ),
        ),
        min_size=2,
        max_size=6,
    )
)
def test_a_canvas_id_is_right_or_the_run_stops(tmp_path_factory, parts):
    names = [f"{a}{late}_{500 + n}_{90000 + n}_{b}" for n, (a, late, b) in enumerate(parts)]
    expected = {str(500 + n): [file] for n, (_, _, file) in enumerate(parts)}
    try:
        found = owners(names, tmp_path_factory.mktemp("canvas"))
    except UsageError as refusal:
        found = re.search("--gradebook", str(refusal)) and ("Canvas", expected)
    assert found == ("Canvas", expected)


def test_the_option_settles_it(once, folder):
    export = write(folder / "class", {"hw_2027_11_ada.py": DOUBLE, "hw_2027_12_bob.py": WRONG})
    refused = grade_class(export, folder / "out", cwd=class_assignment(once))
    assert (refused.status, "--layout plain" in refused.text) == (2, True)
    grade_class(export, folder / "out", "--layout", "plain", cwd=class_assignment(once))
    assert column(folder / "out", "score") == {"hw_2027_11_ada": "10", "hw_2027_12_bob": "0"}


def test_an_anonymous_code_is_no_canvas_id(once, folder):
    files = {
        "LATE_anon_aB3xZ_9001_toy.py": "from helper import double\n",
        "LATE_anon_aB3xZ_9002_helper.py": DOUBLE,
        "anon_12345_9003_toy.py": WRONG,
    }
    out = folder / "out"
    grade_class(write(folder / "class", files), out, cwd=class_assignment(once))
    assert column(out, "score") == {"aB3xZ": "10", "12345": "0"}
    assert column(out, "late") == {"aB3xZ": "yes", "12345": ""}
    assert not (out / "canvas.csv").exists()
    assert set(feedback_zip(out)) == {
        f"anon_{id}_feedback.html" for id in ("aB3xZ_9002", "12345_9003")
    }
