"""From each LMS's download and gradebook to its import file and feedback zip.

In each gradebook, <7> marks the cell that is empty in the download and must come back as 7.
"""

import json
import re
from datetime import datetime, timedelta, timezone

import pytest
from class_runs import (
    BREAKS_THE_CHECK,
    SECRET,
    WRONG,
    class_assignment,
    column,
    feedback_zip,
    grade_class,
    rows,
)
from harness import write
from hypothesis import given
from hypothesis import strategies as st
from scenarios.scenario import zipped
from toy import DOUBLE

from autograder.classroom.adjustments import Decision, read_adjustments
from autograder.classroom.canvas_export import is_name_of
from autograder.classroom.gradebook_formats import read_gradebook
from autograder.classroom.roster import Person
from autograder.classroom.times import exported_time, typed_time
from autograder.common.errors import UsageError

DUE = "2027-03-10 23:59"
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Toy quiz (54),Toy (55),Current Score\r\n"
    ",,,,,,Manual Posting,\r\n"
    "    Points Possible,,,,,5.00,10.00,(read only)\r\n"
    '"Madeup, Zoë",101,0123,zoe@example.edu,A,4.50,<10>,90.00\r\n'
    '"Smith, 2",102,0124,one,A,,<7.5>,\r\n'
    '"Smith, Two",103,0125,two,A,1.00,<10>,20.00\r\n'
    '"Madeup, Absent",104,0126,absent,A,,,\r\n'
    '"Madeup, Paper",105,0127,paper,A,,<6>,\r\n'
    '"Madeup, Excused",106,0128,excused,A,,EX,\r\n'
    '"Madeup, Unlucky",107,0129,unlucky,A,,,\r\n'
)
MOODLE = (
    '\ufeffIdentifier,"Full name","Email address",Status,Group,Grade,"Maximum Grade",'
    '"Grade can be changed","Last modified (submission)","Last modified (grade)"\n'
    '"Participant 7","Zoë Madeup",zoe@example.edu,"Submitted for grading - 1 day 2 hours late",'
    '"Team 2",<8>,10.00,Yes,"Friday, 12 March 2027, 1:59 AM",-\n'
    '"Participant 8","Bob Madeup",bob@example.edu,"Submitted for grading - 1 day 2 hours late",'
    '"Team 2",<9>,10.00,Yes,"Friday, 12 March 2027, 1:59 AM",-\n'
    '"Participant 9","Cy Madeup",cy@example.edu,"Submitted for grading - Extension granted until: '
    'Saturday, 13 March 2027, 11:59 PM",Team_1,<0>,10.00,Yes,"Friday, 12 March 2027, 9:00 AM",-\n'
    '"Participant 10","Absent Madeup",absent@example.edu,"No submission",Three,,10.00,Yes,-,-\n'
)
MOODLE_IN_GERMAN = (
    'ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,"Bewertung kann geändert '
    'werden","Zuletzt geändert (Abgabe)","Zuletzt geändert (Bewertung)"\n'
    'Teilnehmer/in7,"Zoë Madeup",zoe@example.edu,Abgegeben,<"7,5">,"10,00",Ja,'
    '"Mittwoch, 10. März 2027, 23:58",-\n'
    'Teilnehmer/in8,"Bob Madeup",bob@example.edu,"Keine Abgabe",,"10,00",Ja,-,-\n'
)
BLACKBOARD = (
    '"Last Name","First Name","Username","Student ID","Total [Total Pts: up to 10 Score] |400",'
    '"HW_1 [Total Pts: 10 Score] |409578"\r\n'
    '"Madeup","Zoë","z_0123","1","","<9>"\r\n'
    '"Madeup","Bob","007","2","","<10>"\r\n'
    '"Madeup","Absent","absent","3","",""\r\n'
)
BRIGHTSPACE = (
    "OrgDefinedId,Username,Last Name,First Name,"
    "Toy Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\r\n"
    "#0123,#zoe,Madeup,Zoë,<10>,#\r\n"
    "#0124,#twin1,Madeup,Twin,,#\r\n"
    "#0125,#twin2,Madeup,Twin,<4>,#\r\n"
    "#0126,#bob,Madeup,Bob,<9>,#\r\n"
    "#0127,#absent,Madeup,Absent,,#\r\n"
)
_MARKED = re.compile(r'<([\d.,"]+)>')


def as_downloaded(gradebook):
    return _MARKED.sub("", gradebook)


def filled(gradebook):
    return _MARKED.sub(r"\1", gradebook)


@pytest.fixture
def round_trip(once, folder):
    """Checks that the gradebook comes back, byte for byte, with only the marked cells filled."""

    def run(files, gradebook, *arguments, adjustments="", encoding="utf-8", status=0):
        inputs = {"download.zip": zipped(files), "book": as_downloaded(gradebook).encode(encoding)}
        write(folder, inputs | {"out/adjustments.csv": f"id,score,due,note\n{adjustments}"})
        arguments = ("--gradebook", folder / "book", *arguments)
        out = folder / "out"
        finished = grade_class(folder / "download.zip", out, *arguments, cwd=class_assignment(once))
        assert finished.status == status, finished.text
        assert (out / "gradebook.csv").read_bytes() == filled(gradebook).encode(encoding)
        assert not any(SECRET in page.read_text() for page in out.glob("feedback/*"))
        return out, finished.text

    return run


def test_canvas(round_trip):
    files = {
        "team_1_101_9001_toy.py": DOUBLE,
        "smith_2_LATE_102_9002_toy.py": WRONG,
        "smith_2_103_9003_toy.py": DOUBLE,
        "madeupexcused_106_9006_toy.py": WRONG,
        "madeupunlucky_107_9007_toy.py": BREAKS_THE_CHECK,
        "madeupdropped_LATE_999_9009_toy.py": DOUBLE,
    }
    adjustments = "102,7.5,,Regraded <b>by hand</b>\npaper,6,,\n"
    out, text = round_trip(files, CANVAS, "--due", DUE, adjustments=adjustments, status=2)
    found = rows(out)
    assert {id: (row["score"], row["status"], row["late"]) for id, row in found.items()} == {
        "101": ("10", "graded", ""),
        "102": ("7.5", "graded", "yes"),
        "103": ("10", "graded", ""),
        "104": ("", "missing", ""),
        "105": ("6", "missing", ""),
        "106": ("0", "graded", ""),
        "107": ("", "grader fault", ""),
        "999": ("10", "graded", "yes"),
    }
    assert found["101"]["name"] == "Madeup, Zoë"
    assert "madeupdropped (999) is not in the gradebook" in text
    assert "The late penalty could not reach madeupdropped (999):" in text
    assert "Left excused in the gradebook: Madeup, Excused (106)" in text
    pages = feedback_zip(out)
    assert {tuple(re.findall(r"(?<=_)\d+(?=_)", name)) for name in pages} == {
        (user, f"900{user[-1]}") for user in ("101", "102", "103", "106", "999")
    }
    page = pages["smith-2_102_9002_feedback.html"]
    lines = ("Smith, 2", "Handed in late", "set your score to 7.5", "Regraded &lt;b&gt;by hand")
    assert [line for line in lines if line not in page] == []
    assert "set your score to 6" in (out / found["105"]["feedback"]).read_text()
    assert json.loads((out / "results/102.json").read_text())["score"] == 7.5
    assert (out / "canvas.csv").read_text().splitlines() == [
        "Student,ID,Section,Toy (55)",
        '"Madeup, Paper",105,,6',
        '"Madeup, Zoë",101,,10',
        '"Smith, 2",102,,7.5',
        '"Smith, Two",103,,10',
    ]


def test_canvas_group_work_leaves_the_other_members_alone(round_trip):
    files = {"team_1_101_9001_toy.py": DOUBLE, "owls_103_9003_toy.py": WRONG}
    gradebook = (
        "Student,ID,Section,Toy (55)\n"
        '"Madeup, Zoë",101,A,<10>\n"Madeup, Partner",102,A,\n'
        '"Madeup, Owl",103,A,<0>\n"Madeup, Marked",104,A,8.00\n'
    )
    out, text = round_trip(files, gradebook)
    assert column(out, "score") == {"101": "10", "102": "", "103": "0", "104": ""}
    assert re.findall(r",(\d+),,", (out / "canvas.csv").read_text()) == ["103", "101"]
    told = (
        "files are named owls and team_1",
        "the 2 students marked missing",
        "do not give them 0",
    )
    for view in (text, (out / "report.html").read_text()):
        assert [words for words in (*told, "adjustments.csv") if words not in view] == []
    assert "Handed in as team_1." in (out / "report.html").read_text()

    # Doing as it says fills their cells, and ends the warning.
    gradebook = gradebook.replace("102,A,", "102,A,<10>").replace("8.00", "8")
    _, text = round_trip(files, gradebook, adjustments="102,10,,\n104,8,,\n101,,,Private\n")
    assert "group work" not in text
    assert re.search(r"lacks the own page of .*Madeup, Zoë \(101\)", text), text
    assert ["Private" in page for page in feedback_zip(out).values()] == [False]
    page = (out / "feedback/102.html").read_text()
    assert '<p class="good"><b>Score:</b> 10 / 10' in page
    assert ("Checks:" in page, "Nothing could be graded" in page) == (False, False)


@pytest.mark.parametrize(
    ("in_download", "in_gradebook", "is_theirs"),
    [
        *((name, "Madeup, Zoë", True) for name in ("madeupzoë", "madeupzo", "madeup_zoe")),
        ("omadeupmaryjane", "Mary-Jane O'Madeup", True),
        ("", "虚构", True),
        *((name, "Madeup, Zoë", False) for name in ("team_1", "madeup", "zoëmadeupsteam", "")),
    ],
)
def test_a_canvas_group_is_known_by_its_name(in_download, in_gradebook, is_theirs):
    assert is_name_of(in_download, Person("1", in_gradebook)) == is_theirs


def test_moodle_with_teams_whose_numbers_are_also_participants(round_trip):
    files = {
        "Team 2_9_assignsubmission_file/toy.py": DOUBLE,
        "Team 1_7_assignsubmission_file_toy.py": WRONG,
        "Gone_10_assignsubmission_file/toy.py": DOUBLE,
    }
    out, text = round_trip(files, MOODLE, "--due", DUE, adjustments="8,9,,Only for Bob\n")
    late = {row["name"] for row in rows(out).values() if row["late"]}
    assert late == {"Zoë Madeup", "Bob Madeup"}
    assert "Gone (10) is not in the gradebook" in text
    pages = feedback_zip(out)
    assert set(pages) == {f"{name.split('_file')[0]}_file/feedback.html" for name in files}
    team = pages["Team 2_9_assignsubmission_file/feedback.html"]
    assert ("20% off" in team, "Bob" in team) == (True, False)
    assert "Bob" not in (out / "feedback/7.html").read_text()
    assert "Only for Bob" in (out / "feedback/8.html").read_text()
    assert "lacks the own page of Bob Madeup (8)" in text


def test_moodle_in_another_language(round_trip):
    files = {"Zoë Madeup_7_assignsubmission_file_/toy.py": DOUBLE}
    out, _ = round_trip(files, MOODLE_IN_GERMAN, adjustments='7,"7,5",,\n')
    assert column(out, "submitted") == {"7": "2027-03-10 23:58:00", "8": ""}
    assert list(feedback_zip(out)) == ["Zoë Madeup_7_assignsubmission_file/feedback.html"]


def test_blackboard_in_french_with_tabs(round_trip):
    files = {
        "HW_1_z_0123_Tentative_2027-03-11-09-00-00.txt": "Nom : Zoë Madeup (z_0123)\r\n",
        "HW_1_z_0123_Tentative_2027-03-11-09-00-00_toy.py": DOUBLE,
        "HW_1_007_Tentative_2027-03-09-09-00-00_toy.py": WRONG,
        "HW_1_007_Tentative_2027-03-12-09-00-00_toy.py": DOUBLE,
        "HW_1_007_Tentative_2027-03-20-09-00-00_essay.pdf": "%PDF",
    }
    gradebook = BLACKBOARD.replace('","', '"\t"')
    options = {"adjustments": "7,,2027-03-12,\n", "encoding": "utf-16"}  # Excel made 007 into 7.
    out, _ = round_trip(files, gradebook, "--due", f"{DUE} America/New_York", **options)
    assert column(out, "late") == {"z_0123": "yes", "007": "", "absent": ""}
    assert "late, by 9 hours 1 minute" in (out / "feedback/z_0123.html").read_text()
    assert "your due date is 12 Mar 2027, 23:59" in (out / "feedback/007.html").read_text()
    assert (out / "gradebook.xls").read_bytes() == (out / "gradebook.csv").read_bytes()
    assert not (out / "feedback.zip").exists()


def test_brightspace_saved_again_by_excel(round_trip):
    files = {
        "31-55 - Zoë Madeup - Mar 10, 2027 926 PM/toy.py": DOUBLE,
        "31-55 - Zoë Madeup - Mar 14, 2027 1015 AM/essay.pdf": "%PDF",
        "32-55 - Twin Madeup - Mar 9, 2027 111 PM - toy.py": DOUBLE,
        "33-55 - Bob Madeup- Mar 9, 2027 13:11/toy.py": WRONG,
        "33-55 - Bob Madeup- Mar 9, 2027 13:11/helper.py": "TWO = 2\n",
        "33-55 - Bob Madeup- Mar 11, 2027 1201 AM/final.py": (
            "from helper import TWO\ndef double(x):\n    return TWO * x\n"
        ),
        "index.html": "",
    }
    options = {"adjustments": "twin2,4,,\n", "encoding": "cp1252"}
    options["adjustments"] += "absent,,,Please come and see me.\n"
    options["adjustments"] += "zoe,,2027-03-10T22:00+09:00,\n"  # The export is on that clock too.
    out, text = round_trip(files, BRIGHTSPACE.replace(",", ";"), "--due", DUE, **options)
    assert "could belong to Twin Madeup (0124) or Twin Madeup (0125)" in text
    assert (rows(out)["0124"]["status"], rows(out)["0127"]["status"]) == ("unclear", "missing")
    twin, absent = ((out / f"feedback/{id}.html").read_text() for id in ("0125", "0127"))
    assert ("set your score to 4" in twin, "unclear which work" in twin) == (True, True)
    assert ("0 / 10" in absent, "come and see me" in absent) == (False, True)
    assert {name: "Zoë" in page for name, page in feedback_zip(out).items()} == {
        "31-55 - Zoë Madeup/feedback.html": True,
        "32-55 - Twin Madeup/feedback.html": False,
        "33-55 - Bob Madeup/feedback.html": False,
    }


def test_gradescope_with_its_rules_into_canvas(round_trip, once, folder):
    def entry(number, sid, time, history=()):
        earlier = [{":created_at": f"2027-03-0{n} 10:00:00 Z", ":score": n} for n in history]
        submitters = [{":name": "Madeup", ":sid": sid}]
        return f"submission_{number}: " + json.dumps(
            {":submitters": submitters, ":created_at": time, ":history": earlier}
        )

    entries = [
        entry(1, "0123", "2027-03-11 04:58:00.000000000 Z"),
        entry(2, "0124", "2027-03-11 05:00:00.000000000 Z"),
        entry(3, "0125", "2027-03-09 05:00:00.000000000 Z", history=(1, 2, 3)),
        entry(4, "104", "2027-03-09 05:00:00.000000000 Z"),  # Only Canvas's own number is 104.
    ]
    files = {f"submission_{number}/toy.py": DOUBLE for number in range(1, 5)}
    files["submission_metadata.yml"] = "\n".join(entries)
    gradebook = CANVAS.replace("<7.5>", "<9>").replace("1.00,<10>", "1.00,<3>").replace("<6>", "")
    round_trip(files, gradebook, "--due", f"{DUE}-05:00")
    arguments = folder / "download.zip", folder / "out", "--due", DUE
    assert "needs a time zone" in grade_class(*arguments, cwd=class_assignment(once)).text


def test_a_column_out_of_another_total_needs_a_decision(round_trip, once, folder):
    files, adjustments = {"madeup_101_9001_toy.py": DOUBLE}, "102,7.5,,\n"
    kept = re.sub(r"<6>|(?<=1.00,)<10>", "", CANVAS).replace("5.00,10.00", "5.00,100.00")
    round_trip(files, kept, "--points", "keep", adjustments=adjustments)
    scaled = kept.replace("<10>", "<100>").replace("<7.5>", "<75>")
    out, _ = round_trip(files, scaled, "--points", "scale", adjustments=adjustments)
    assert ",101,,100" in (out / "canvas.csv").read_text()
    assert column(out, "score")["101"] == "10"
    arguments = folder / "download.zip", folder / "undecided", "--gradebook", folder / "book"
    refused = grade_class(*arguments, cwd=class_assignment(once))
    assert (refused.status, (folder / "undecided").exists()) == (2, False)
    assert "is out of 100, but the assignment is out of 10. Add --points" in refused.text


def test_an_unclear_column_is_named(round_trip, once, folder):
    twice = CANVAS.replace("Toy quiz (54)", "Toy (54)")
    twice = re.sub(r"<7.5>|<6>|(?<=1.00,)<10>", "", twice)
    round_trip({"madeup_101_9001_toy.py": DOUBLE}, twice, "--column", "55")
    arguments = folder / "download.zip", folder / "out", "--gradebook", folder / "book"
    refused = grade_class(*arguments, cwd=class_assignment(once))
    assert refused.status == 2
    assert '--column with one of its headings: "Toy (54)" or "Toy (55)"' in refused.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"xl/workbook.xml": ""}), "Save it as CSV"),
        ("First name,Surname,Assignment: Toy (Real)\nA,B,-\n", "Moodle's grading worksheet"),
        ("", "is not a gradebook"),
        ("Student,ID,Toy (5)\n", "lists no students"),
        ("Student,ID,Essay (5)\nA,1,\n", 'no column for "Toy"'),
        ('Student,ID,Toy (5)\n"A,1,\n', "row 2: a quotation mark"),
    ],
)
def test_a_gradebook_that_cannot_be_filled(content, message, tmp_path):
    with pytest.raises(UsageError, match=re.escape(message)):
        read_gradebook(write(tmp_path, {"book": content}) / "book").column_for(["Toy"], None)


@given(
    names=st.lists(st.text('a é,;\t"\n', max_size=6), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title_row=st.sampled_from([[], [["Spring term"], []]]),
)
def test_only_the_scores_change(names, separator, line_end, encoding, title_row, tmp_path_factory):
    def sheet(score):
        quoted = ['"{}"'.format(name.replace('"', '""')) for name in names]
        lines = [[name, str(id), score, "x"] for id, name in enumerate(quoted, 1)]
        lines = [*title_row, ["Student", "ID", "Toy (5)", "Other (6)"], *lines]
        return line_end.join(map(separator.join, lines)).encode(encoding)

    gradebook = read_gradebook(write(tmp_path_factory.mktemp("book"), {"b": sheet("")}) / "b")
    assert [entry.person.name for entry in gradebook.entries] == [name.strip() for name in names]
    scores = {entry.person.gradebook_row: 7.5 for entry in gradebook.entries}
    assert gradebook.filled(gradebook.column_for(["Toy"], None), scores) == sheet("7.5")


ZOE, BOB = Person("0123", "Zoë Madeup", "zoe@example.edu"), Person("bob")


def adjustments(text, folder):
    return read_adjustments(write(folder, {"a.csv": text}) / "a.csv", [ZOE, BOB], 10)


@pytest.mark.parametrize(
    "text",
    [
        'id,score,due,note\n0123,7.5,2027-03-13T09:00,"Ill, then café"\n',
        "id,score,due,note\n123,7.50,3/13/2027 9:00 AM,Ill, then café\n,,,\n",
        "ID;Score;Due;Note\r\n0123;7,5;13.03.2027 09:00;Ill, then café\r\n".encode("cp1252"),
        "name\tnote\tdue\tscore\tid\nZ\tIll, then café\t13 March 2027 9:00\t7.5\tZoe@example.edu",
    ],
)
def test_adjustments_as_people_save_them(text, tmp_path):
    decision = Decision(7.5, datetime(2027, 3, 13, 9), "Ill, then café")
    assert adjustments(text, tmp_path) == {ZOE: decision}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("999,5,,", 'nobody has the id "999"'),
        (",5,,", "nobody has the id"),
        *((f"0123,{score},,", "not a number of points") for score in ("A", "-1", "nan", "80%")),
        ("0123,85,,", "over twice the 10 possible"),
        ("0123,7,5,,", 'the due date "5"'),
        ("0123,,3/4/2027,", "could be 4 March or 3 April"),
        ("0123,,March 12,", "needs a year"),
        ("0123,,46458,", 'the due date "46458"'),
        ("0123,,2027-03-12 23:59 CST,", "is not a time such as"),
        ("BOB,2,,", "bob is in row 2 already"),
    ],
)
def test_a_bad_adjustment_names_its_row(row, message, tmp_path):
    with pytest.raises(UsageError, match=f"row 4: .*{re.escape(message)}"):
        adjustments(f"id,score,due,note\nbob,1,,\n\n{row}\n", tmp_path)


def test_a_misspelt_heading_is_not_passed_over(tmp_path):
    with pytest.raises(UsageError, match='the heading "scores", and lacks score'):
        adjustments("id,scores,due,note\nbob,1,,\n", tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "Mar 10, 2027 926 PM",
        "March 10, 2027 9_26\u202fPM",
        "10 March, 2027 2126",
        "mercredi 10 mars 2027, 21:26",
        "miércoles, 10 de marzo de 2027, 21:26",
        "2027-03-10 21:26",
    ],
)
def test_times_in_exports(text):
    assert exported_time(text) == datetime(2027, 3, 10, 21, 26)


def test_a_typed_zone():
    expected = datetime(2027, 3, 15, 23, 59, tzinfo=timezone(timedelta(hours=-4)))
    for zone in ("-04:00", " -0400", " America/New_York", " UTC-04:00"):
        assert typed_time(f"2027-03-15T23:59{zone}") == expected
    assert typed_time("2027-03-16T03:59Z") == expected
