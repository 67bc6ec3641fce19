"""What each medium makes of a Report, on Reports that are built here."""

import html as entities
import json

import pytest
from harness import SCHEMA, feedback
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from autograder.report import html
from autograder.report.gradescope import results_json
from autograder.report.layout import Layout
from autograder.report.model import (
    Adjustment,
    CheckReport,
    Curve,
    Diagnosis,
    Failure,
    Hint,
    Images,
    Points,
    Report,
)
from autograder.report.terminal import as_text, report_lines
from autograder.report.terminal_lines import Screen

SLIP = Diagnosis("operator", "A comparison points the wrong way.", 7, "    if a < b:")
HINT = Hint("reversed", "The order is reversed.")
CURVE = Curve("Share so far", [0.5, 0.8, 0.9, 1], 0.85, 3, 2)
POINTS = Points({"expected": [[0, 1], [1, 0]], "returned": [[0, 4], [4, 0]]})
IMAGES = Images({"expected": [[0, 4]] * 2, "returned": [[0, 16]] * 2, "difference": [[0, 12]] * 2})


def check(function, weight=1, failure=None, **more):
    score = more.pop("score", 0 if failure else weight)
    return CheckReport(
        id="",
        number="",
        title=more.pop("title", "Works"),
        function=function,
        score=score,
        max_score=weight,
        failure=failure,
        **more,
    )


def wrong(summary="The result should be 2, but is 3.", **more):
    return Failure("wrong", summary, **more)


def stub(function):
    return Failure("missing", f"{function} is not written yet.", cause=function)


def report(*results, **more):
    for position, result in enumerate(results, 1):
        result.id, result.number = f"check {position}", f"1.{position}"
    return Report(title="Made up", results=list(results), file="work.py", **more)


def terminal(made, wraps=False, **options):
    return as_text(report_lines(Layout(made), Screen(wraps), **options))


def screen_rows(text):
    return sum(max(1, -(-len(line) // 80)) for line in text.split("\n"))


def results(made):
    decoded = json.loads(results_json(made))
    SCHEMA.validate(decoded)
    return decoded


def every_view(made):
    checks = entities.unescape("".join(test["output"] for test in results(made)["tests"]))
    pages = [entities.unescape(page(made)) for page in (html.page, html.for_notebook)]
    return [terminal(made), terminal(made, show_all=True), checks, *pages]


@pytest.mark.parametrize(
    ("made", "first"),
    [
        (report(check("small", 0.5, wrong(), hint=HINT), check("big", 5.5, wrong())), "big"),
        (report(check("stub", 6, stub("stub")), check("begun", 1, wrong())), "begun"),
        (
            report(check("idle", 6, wrong()), check("begun", 1, wrong()), unwritten=["idle"]),
            "begun",
        ),
        (report(check("one", 1, stub("one")), check("two", 6, stub("two"))), "one"),
        (
            report(
                check("stub", 6, stub("stub")),
                check("typo", 1, Failure("missing", "A syntax error.", trace="def typo(")),
            ),
            "typo",
        ),
        (
            report(
                check("top", 4, wrong(depends_on="middle")),
                check("other", 5, wrong()),
                check("middle", 2, wrong(depends_on="root")),
                check("root", 0.5, wrong()),
            ),
            "root",
        ),
        (
            report(
                check("other", 1, wrong()),
                check("caller", 1, wrong(depends_on="stub")),
                check("stub", 1, stub("stub")),
            ),
            "stub",
        ),
        (report(check("broken", 9, Failure("fault", "Broken.")), check("own", 1, wrong())), "own"),
    ],
)
def test_fix_this_first_picks_the_root_cause_and_begun_work(made, first):
    text = terminal(made)
    assert f"Fix this first: {first}, check" in text
    assert text.endswith(f" {first}, and check again.")
    assert f"Fix this first:</b> {first}, check" in results(made)["output"]
    assert html.page(made).split('<section id="part-')[1].startswith(f'{first}"')


def test_functions_that_blame_each_other_still_get_a_first_problem():
    made = report(check("a", 1, wrong(depends_on="b")), check("b", 2, wrong(depends_on="a")))
    assert "Fix this first: b, check" in terminal(made)


def test_a_function_that_fails_through_another_is_told_so():
    made = report(check("caller", 4, wrong(depends_on="root")), check("root", 1, wrong()))
    assert "fails because of root" in terminal(made)
    assert "Fix root first" in results(made)["tests"][0]["output"]


def test_a_diagnosis_is_shown_once_and_recorded_on_every_failed_check():
    failed = [check("f", 1, wrong(f"Summary {n}."), diagnosis=SLIP) for n in range(3)]
    made = report(*failed, check("f", diagnosis=SLIP))
    for view in every_view(made):
        assert [view.count(words) for words in (SLIP.text, "line 7", "if a < b:")] == [1, 1, 1]
    tests = results(made)["tests"]
    recorded = {"kind": "operator", "text": SLIP.text, "line": 7}
    assert [test["extra_data"].get("diagnosis") for test in tests] == [recorded] * 3 + [None]
    assert all(f"Summary {n}." in tests[n]["output"] for n in range(3))
    assert SLIP.text in results(made)["output"]


def test_beside_a_hint_a_diagnosis_adds_only_the_line():
    placed = Diagnosis("operator", SLIP.text, 40, "if a < b:", place="work.ipynb, cell 3, line 2")
    made = report(
        check("f", 1, wrong(), hint=HINT), check("f", 1, wrong(), hint=HINT, diagnosis=placed)
    )
    for view in every_view(made):
        assert (view.count(HINT.text), view.count(placed.place), SLIP.text in view) == (1, 1, False)
    assert results(made)["tests"][1]["extra_data"]["diagnosis"]["line"] == 40


def test_a_diagnosis_without_a_line_names_none():
    made = report(check("f", 1, wrong(), diagnosis=Diagnosis("factor", "It is twice too large.")))
    assert all("twice too large" in view and "Look at" not in view for view in every_view(made))
    assert results(made)["tests"][0]["extra_data"]["diagnosis"]["line"] is None


def test_a_hidden_check_changes_nothing_that_a_student_sees():
    def views(**hidden):
        made = report(
            check("g", 9, visibility="hidden", **hidden),
            check("f", 1, wrong(), hint=HINT),
            check("g", 0.5, wrong()),
        )
        return (
            terminal(made),
            terminal(made, show_all=True),
            html.page(made),
            feedback(results(made)),
        )

    secret = wrong("SECRET", reproduce="SECRET", figure=CURVE)
    assert views() == views(failure=secret, hint=HINT, diagnosis=SLIP, printed="SECRET")


def test_a_partial_report_never_looks_like_a_grade():
    made = report(check("f", 6), check("g", 6, wrong()), left_out={"g": 3})
    made.restrict_to("f")
    for view in (terminal(made), html.page(made), results(made)["output"]):
        assert ("f only" in view, "The rest was not graded" in view) == (True, True)
        assert ("Score" in view, "pending" in view) == (False, False)
    assert results(made)["extra_data"]["only"] == "f"


def test_printed_output_is_shown_on_request():
    made = report(check("f", printed="total is 7\n"), check("f", printed="total is 7\n"))
    assert "total is 7" not in terminal(made) + feedback(results(made))
    assert "--all shows every check, and what your code printed" in terminal(made)
    assert terminal(made, show_all=True).count("total is 7") == 1
    made.restrict_to("f")
    assert "total is 7" in terminal(made)


@pytest.mark.parametrize("why", [{"refusal": "It is a PDF."}, {"fault": "The disk is full."}])
def test_notes_and_rules_show_even_when_nothing_was_graded(why):
    rules = [Adjustment("A day late.", -1)]
    made = report(check("f", 1, stub("f")), notes=["See me."], adjustments=rules, **why)
    for view in (terminal(made), html.page(made), results(made)["output"]):
        assert all(words in view for words in ("See me.", "A day late.", *why.values()))
        assert "Fix this first" not in view


def test_shortened_values_keep_the_row_in_which_they_differ():
    table = "\n".join(f"row {n}" for n in range(200))
    failure = wrong(expected=table, returned=table.replace("row 120", "row 120 differs"))
    text = terminal(report(check("f", 1, failure)))
    assert ("| row 120\n" in text, "| row 120 differs\n" in text) == (True, True)
    assert screen_rows(text) <= 50


def test_gradescopes_output_is_never_long_enough_to_be_cut():
    bulk = dict.fromkeys(("call", "expected", "returned", "trace", "printed"), "&" * 5000)
    output = results(report(check("f", 1, wrong(**bulk), hint=HINT)))["tests"][0]["output"]
    assert (len(output) <= 50_000, HINT.text in output) == (True, True)


def test_a_terminal_draws_images_on_one_scale_with_a_key():
    text = terminal(report(check("f", 1, wrong(figure=IMAGES))))
    assert "|  ░░    | |  ██    | |  ▓▓      |" in text
    assert "Key: ░░ 4   ▒▒ 8   ▓▓ 12   ██ 16" in text


WORDS = st.builds(
    lambda word, count, end: (word + end) * count,
    st.sampled_from(["word", "x" * 45, "漢字", "\x1b[2J", "<script>", "\ud800"]),
    st.sampled_from([0, 1, 8, 40, 600]),
    st.sampled_from([" ", "\n", ""]),
)
FAILURES = st.builds(
    Failure,
    kind=st.sampled_from(["wrong", "raised"]),
    figure=st.sampled_from([None, IMAGES]),
    **dict.fromkeys(
        ("summary", "advice", "call", "expected", "returned", "trace", "printed", "reproduce"),
        WORDS,
    ),
)
WRONG_CHECKS = st.builds(
    check,
    st.just("wrong_one"),
    failure=FAILURES,
    hint=st.none() | st.builds(Hint, st.sampled_from("ab"), WORDS),
    diagnosis=st.none() | st.builds(Diagnosis, st.just("edit"), WORDS, st.just(3), WORDS),
)


@settings(max_examples=40, phases=[Phase.generate])
@given(st.lists(WRONG_CHECKS, max_size=3), st.sampled_from([1, 5, 30]), st.lists(WORDS, max_size=4))
def test_the_terminal_keeps_to_its_rows_and_ends_on_the_score(failed, functions, notes):
    passed = [check(f"function_number_{n}", printed="hello") for n in range(functions)]
    made = report(*passed, *failed, notes=notes, hand_in=["work.py", "helper.py"])
    for wraps in (True, False):
        text = terminal(made, wraps)
        assert screen_rows(text) <= (50 if failed else 15)
        score, step = text.split("\n")[-2:]
        assert (score, step[:6]) == (f"Score: {functions} / {made.max_score:g}", "Next: ")
        assert text.replace("\n", "").isprintable()
    assert "<script>" not in html.page(made) + "".join(t["output"] for t in results(made)["tests"])


def contrast(colours):
    def luminance(colour):
        parts = [int(part) / 255 for part in colour[4:-1].split(",")]
        linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    return max(map(luminance, colours)) / min(map(luminance, colours))


COLOURS = """all => all.map(element => {
    let behind = element;
    while (getComputedStyle(behind).backgroundColor.startsWith("rgba"))
        behind = behind.parentElement;
    return [getComputedStyle(element).color, getComputedStyle(behind).backgroundColor];
})"""


def test_the_page_on_a_phone_in_the_dark_by_keyboard_and_in_print(page, tmp_path):
    def show(made):
        (tmp_path / "page.html").write_text(html.page(made), encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())

    wide = wrong(figure=CURVE, call="f(1)\nf(2)", expected="1 " * 300 + "\n2", reproduce="x" * 300)
    page.set_viewport_size({"width": 390, "height": 844})
    show(
        report(
            *(check("fine", title="Passes quietly", printed="<b>hello</b>") for _ in range(12)),
            check("a_function_with_a_very_long_name_indeed" * 2, 1, wrong(figure=POINTS)),
            check("pixels", 1, wrong(figure=IMAGES), diagnosis=SLIP),
            check("worst", 3, wide, hint=HINT),
            student="Made-up <Student>",
        )
    )
    assert page.title() == page.inner_text("h1") == "Made up: Made-up <Student>"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    hint = page.get_by_text(HINT.text).bounding_box()
    assert hint["y"] + hint["height"] < 844
    assert page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth)") == [720] * 3

    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours = page.eval_on_selector_all("body, body *", COLOURS)
        assert min(map(contrast, colours)) >= 4.5
        backgrounds.add(colours[0][1])
    assert len(backgrounds) == 2

    passing = page.get_by_text("Passes quietly").first
    assert not passing.is_visible()
    for key in ("Tab", "Enter", "Tab", "Enter"):  # The first link, and then the fold it leads to.
        page.keyboard.press(key)
    assert (page.url.endswith("#part-fine"), passing.is_visible()) == (True, True)

    printed = "document.querySelector('#part-fine code').checkVisibility()"
    assert not page.evaluate(printed)
    page.emulate_media(media="print")
    assert page.evaluate(printed)
    assert page.eval_on_selector_all("body", COLOURS)[0][1] == "rgb(255, 255, 255)"
    assert page.eval_on_selector_all("pre", "all => all.every(e => e.scrollWidth <= e.clientWidth)")

    show(report(check("f"), check("g")))
    assert "All 2 checks passed." in page.inner_text("header")
