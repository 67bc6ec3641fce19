"""report.html in a browser, as an instructor uses it."""

import io
import json
import re
import shutil
import sqlite3
from contextlib import closing, contextmanager

import msgspec
import pytest
from class_runs import BREAKS_THE_CHECK, SECRET, class_assignment, column, grade_class
from harness import write
from PIL import Image
from scenarios.scenario import LONG
from toy import DOUBLE

from autograder.report.model import Diagnosis, Report

LONG_NAME = "Madeup" * 20
MARKUP = "<img src=x onerror=alert(1)>"
OFF_BY_ONE = f"""import math
import os

def extra():
    return math.ceil(0.5)

def unused():
    pass

def double(x):
    return 2 * x + extra()  # </pre>{MARKUP}
"""
# Groups make a class of 1,000 from a few submissions: each one's work, and its members.
GROUPS = [
    (DOUBLE, [f"Right{number} Madeup" for number in range(985)]),
    (DOUBLE, ["Zoë Tardy"]),
    ("def double(x):\n    return 3 * x\n", [f"Triple{number} Madeup" for number in range(6)]),
    (OFF_BY_ONE, [LONG_NAME, MARKUP]),
    (f"def double(x):\n    return 0 if x == {SECRET} else 2 * x\n", ["Secret Madeup"]),
    (f"def double(x):\n    while {LONG}: pass", ["Loop Madeup"]),
    ("import ctypes\ndef double(x):\n    ctypes.string_at(0)", ["Crash Madeup"]),
    ("def double(x):\n    return [][x]", ["Raise Madeup"]),
    (BREAKS_THE_CHECK, ["Unlucky Madeup"]),
    ("%PDF-1.7", ["Essay Madeup"]),
]


def grade_groups(folder, groups, assignment, jobs=1):
    files, entries = {}, []
    for number, (work, members) in enumerate(groups):
        files[f"submission_{number}/toy.py"] = work
        people = [{":name": name, ":sid": f"{number}-{n}"} for n, name in enumerate(members)]
        time = f"2027-03-{11 if 'Zoë Tardy' in members else 10} 12:00:00 Z"
        entry = json.dumps({":submitters": people, ":created_at": time})
        entries.append(f"submission_{number}: {entry}\n")
    write(folder / "class", files | {"submission_metadata.yml": "".join(entries)})
    return grade_class(
        folder / "class", folder / "out", "--due", "2027-03-10T23:59Z", jobs=jobs, cwd=assignment
    )


@pytest.fixture(scope="module")
def out(once):
    assignment = class_assignment(once)
    return once("class of 1000", lambda folder: grade_groups(folder, GROUPS, assignment, 2)) / "out"


@pytest.fixture(scope="module")
def browser():
    """One for the whole module, since starting it takes longer than most of these tests."""
    from playwright.sync_api import sync_playwright

    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on the PATH")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=path)) as it,
    ):
        yield it


@contextmanager
def opened(browser, out):
    with browser.new_page(viewport={"width": 1280, "height": 720}) as tab:
        errors = []
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto((out / "report.html").as_uri())
        yield tab
    assert errors == []


@pytest.fixture
def own_report(browser, out):
    """For a test that sorts, unfolds or follows a link."""
    with opened(browser, out) as tab:
        yield tab


@pytest.fixture(scope="module")
def shared_tab(browser, out):
    with opened(browser, out) as tab:
        yield tab


@pytest.fixture
def report(shared_tab):
    """Laying out 1,000 students is slow, so the other tests share a tab, and this resets it."""
    yield shared_tab
    shared_tab.emulate_media(media="screen", color_scheme="light")
    if shared_tab.input_value("#find"):
        shared_tab.fill("#find", "")
    shared_tab.evaluate("scrollTo(0, 0)")


def listed(report, cell=".name"):
    return report.locator(f"#students tbody tr:not([hidden]) {cell}").all_text_contents()


def find(report, text):
    report.fill("#find", text)
    return [name.strip() for name in listed(report)]


def test_it_opens_on_the_hardest_checks_and_commonest_mistakes(report):
    for first in ("#hardest li", "#mistakes li"):
        assert report.locator(first).first.bounding_box()["y"] < 300
    assert "hidden" in report.locator("#hardest li").first.inner_text()
    assert re.search("tripled.*three times.*6 students", report.inner_text("#mistakes"), re.S)
    assert (
        report.locator("#facts").bounding_box()["y"] > report.locator("#checks").bounding_box()["y"]
    )
    mark = "button => getComputedStyle(button, '::after').content"
    assert "↕" in report.locator("th button").first.evaluate(mark)


def test_a_page_has_its_students_name_and_nobody_elses(own_report):
    report = own_report
    for name, partner in ((LONG_NAME, MARKUP), (MARKUP, LONG_NAME)):
        report.locator("#students a", has_text=name).click()
        assert (name in report.title(), name in report.inner_text("h1")) == (True, True)
        assert partner not in report.inner_text("body")
        assert SECRET not in report.content()
        assert report.locator("a:not([href^='#']), img[src=x]").count() == 0
        report.go_back()


def test_going_back_shows_the_same_list(own_report):
    report = own_report
    report.click("nav a[href='#students']")
    report.fill("#find", "under 10")
    for _ in range(2):
        report.click("#students th:has-text('Score')")
    before = listed(report)
    assert listed(report, ".score") == ["9", *"0" * 12]
    report.click("#students tr:not([hidden]) a")
    assert "Handed in late" in report.inner_text("body")
    report.go_back()
    assert (report.input_value("#find"), listed(report)) == ("under 10", before)
    assert report.inner_text("#count") == "13 of 1000 students"


def test_finding(report):
    for text in ("Tardy ", " tardy  zoe", "late", "1-0 tardy", ">0 <10"):
        assert (find(report, text), report.inner_text("#count")) == (
            ["Zoë Tardy"],
            "1 of 1000 students",
        )
    for text in ("<9", "< 9", "scores under 9"):
        assert len(find(report, text)) == 12
    assert (find(report, "nobody"), report.inner_text("#count")) == ([], "0 of 1000 students")


def test_whoever_got_no_answer_is_listed_with_the_cause(report, out):
    causes = {"Loop": "ran out of time", "Crash": "crashed Python", "Unlucky": "has a bug"}
    for name, cause in causes.items():
        assert cause in report.locator("#attention li", has_text=f"{name} Madeup").inner_text()
    for name, cause in (causes | {"Raise": "IndexError", "Essay": "PDF"}).items():
        assert find(report, cause) == [f"{name} Madeup"]
    assert "ran out of time" in column(out, "reason")["5-0"]


def test_a_wrong_answer_with_no_hint(own_report):
    report = own_report
    answer = report.locator(".answer", has_text="2 students")
    answer.locator("summary").click()
    start = answer.locator("pre").inner_text()
    assert (MARKUP in start, "unused" in start, "import os" in start) == (True, False, False)
    exec(start, mistake := {})
    assert (mistake["double"](5), "what went wrong" in mistake["__doc__"]) == (11, True)
    assert report.locator("img").count() == 0
    answer.locator("a").first.click()
    assert "double" in report.inner_text(":target")
    report.go_back()
    assert answer.locator("pre").is_visible()


def test_a_diagnosis_and_81_in_82(browser, once, folder):
    groups = [(DOUBLE, [f"Right{n} Madeup" for n in range(81)]), (OFF_BY_ONE, ["Odd Madeup"])]
    grade_groups(folder, groups, class_assignment(once))
    # A diagnosis with markup in it is put into the kept Reports, from which the next run draws.
    with closing(sqlite3.connect(folder / "out/.autograder-ledger")) as ledger, ledger:
        for work, encoded in ledger.execute("SELECT work, report FROM reports").fetchall():
            kept = msgspec.msgpack.decode(encoded, type=Report)
            kept.results[0].diagnosis = Diagnosis("edit", f'"""{MARKUP} is too much.', 11, "return")
            update = "UPDATE reports SET report = ? WHERE work = ?"
            ledger.execute(update, (msgspec.msgpack.encode(kept), work))
    write(folder / "out", {"adjustments.csv": "id,score\n1-0,4\n"})
    grade_groups(folder, groups, class_assignment(once))
    with opened(browser, folder / "out") as report:
        assert "99% passed" in report.inner_text("#hardest")
        assert "Odd Madeup: 0 → 4" in report.inner_text("#changes")
        report.click(".answer summary")
        assert f"{MARKUP} is too much.\nLine 11: return" in report.inner_text(".diagnosis")
        exec(report.inner_text(".answer pre"), mistake := {})
    assert "too much" in " ".join(mistake["__doc__"].split())


def test_the_histogram_accounts_for_everyone(report):
    counts = list(map(int, report.locator("#histogram b").all_inner_texts()))
    assert counts == [11, *[0] * 8, 1, 986, 2]
    assert "1 could not be graded and 1 met a fault" in report.inner_text("#scores")


def test_on_a_phone(own_report):
    report = own_report
    report.set_viewport_size({"width": 390, "height": 800})
    report.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert report.evaluate("document.documentElement.scrollWidth") <= 390
    cut_off = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).length"
    assert report.locator("section, li, pre, p").evaluate_all(cut_off) == 0


def brightness(picture):
    return Image.open(io.BytesIO(picture)).convert("L").resize((1, 1), Image.BOX).getpixel((0, 0))


def test_in_dark_mode(report):
    light = brightness(report.screenshot())
    report.emulate_media(color_scheme="dark")
    assert brightness(report.screenshot()) < 60 < 200 < light
    colour = report.evaluate("getComputedStyle(document.body).color")
    assert min(map(int, re.findall(r"\d+", colour))) > 200


def test_by_keyboard(own_report):
    report = own_report
    report.locator("#students th button").first.focus()
    report.keyboard.press("Enter")
    assert report.locator("#students th").first.get_attribute("aria-sort") == "ascending"
    report.locator("#students a").nth(60).focus()
    is_uncovered = """() => {
        const box = document.activeElement.getClientRects()[0];
        return document.elementFromPoint(box.x + 2, box.y + 2) === document.activeElement;
    }"""
    for _ in range(30):
        report.keyboard.press("Shift+Tab")
        assert report.evaluate(is_uncovered)


def test_in_print(report):
    report.emulate_media(media="print", color_scheme="dark")
    styles = "each => [getComputedStyle(each).printColorAdjust, getComputedStyle(each).color]"
    for bar in ("#histogram .bar", ".meter span"):  # Without "exact", paper gets no backgrounds.
        assert report.locator(bar).first.evaluate(styles) == ["exact", "rgb(31, 35, 40)"]
