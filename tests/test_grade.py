"""`autograder grade` and plain pytest, on Program 11."""

import fcntl
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from contextlib import suppress

import pytest
from harness import (
    AUTOGRADER,
    FUNCTIONS,
    RIGHT,
    ROOT,
    TWO_MISTAKES,
    feedback,
    grade,
    mistakes,
    read_results,
    replacing,
    run,
    scores,
    started,
    write,
)


def screen_rows(text):
    return sum(max(1, -(-len(line) // 80)) for line in text.splitlines())


def test_the_reference_gets_full_marks_from_any_folder(folder):
    finished = grade(ROOT / "reference_solution/p11.py", cwd=folder)
    assert (finished.status, scores(finished.results)) == (0, dict.fromkeys(FUNCTIONS, 6))
    assert finished.text.endswith("passed.\nScore: 30 / 30\nNext: nothing is left to fix.\n")
    assert screen_rows(finished.text) <= 15
    assert max(test["max_score"] for test in finished.results["tests"]) == 2


def test_the_worked_examples_reading_gets_full_marks():
    finished = grade(ROOT / "reference_solution/accepted/worked_example.py")
    assert (finished.status, finished.results["score"]) == (0, 30)
    assert "img is already transformed" in finished.text


def test_the_template_gets_nothing():
    finished = grade(ROOT / "student_template")
    assert (finished.status, finished.results["score"]) == (1, 0)
    assert "select_data is not written yet" in finished.text


def test_mistakes_cost_only_their_functions_and_the_same_each_time():
    first, second = (grade(ROOT / "examples/two_mistakes.py") for _ in range(2))
    assert scores(first.results) == dict(zip(FUNCTIONS, (6, 6, 0.5, 6, 1), strict=True))
    assert mistakes(first.results) == {"unsquared_singular_values", "mean_left_out"}
    assert first.text.count("Hint:") == feedback(first.results).count("Hint:") == 2
    assert "Fix this first: capture_85" in first.text
    assert "singular_values_ is [" in first.text  # An example that can be worked by hand.
    del first.results["execution_time"], second.results["execution_time"]
    assert (first.results, first.text) == (second.results, second.text)


def test_only_one_function_in_a_real_terminal(folder):
    near, far = pty.openpty()
    fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
    options = ("--only", "approx_digits", "--json", folder / "r.json")
    command = (AUTOGRADER, "grade", ROOT / "examples/two_mistakes.py", *options)
    shown = b""
    with started(*command, stdout=far, env={"TERM": "xterm", "COLUMNS": ""}) as process:
        os.close(far)
        with open(near, "rb", buffering=0) as screen, suppress(OSError):  # The end of the output.
            while chunk := screen.read(4096):
                shown += chunk
        assert process.wait(60) == 1
    text = re.sub(r"\x1b\[[\d;]*m", "", shown.decode())
    assert screen_rows(text) <= 50
    assert all(part in text for part in ("Hint:", "▒▒", "Key:", "paste this"))
    assert text.splitlines()[-2] == "approx_digits only: 1 / 6. The rest was not graded."
    assert scores(read_results(folder / "r.json")) == {"approx_digits": 1}


def test_the_pasted_lines_reproduce_each_failure(folder):
    source = replacing("select_data", "return data, target", TWO_MISTAKES)
    source = replacing("run_pca", "return PCA().fit(xes), xes", source)
    text = grade(write(folder, {"p11.py": source}), "--all").text
    reproduced = []
    for section in text.split("\nFAIL ")[1:]:
        if "paste this" in section:
            lines = section.partition("functions:\n")[2].partition("\n\n")[0]
            exec(source + lines, {"print": reproduced.append})
            if "The count should" in section:
                assert f"Got: {reproduced[-1]}\n" in section
    assert len(reproduced) >= 4  # One for each function, at the least.


def test_an_exception_shows_only_the_students_lines(folder):
    source = replacing("run_pca", "print('so far ' * 999)\nreturn fit(xes)")
    text = grade(write(folder, {"p11.py": source + "def fit(x):\n    PCA(-3).fit(x)\n"})).text
    assert text.count("InvalidParameterError: The 'n_components'") == 1
    assert "return fit(xes)" in text
    assert "PCA(-3).fit(x)" in text
    assert 100 < text.count("so far") < 150
    assert "site-packages" not in text
    assert "autograder" not in text


def test_the_page_in_a_browser(folder, page):
    source = replacing(
        "run_pca",
        "print('<img src=x onerror=alert(1)>')\nreturn PCA().fit(xes), 2 * xes",
        TWO_MISTAKES,
    )
    grade(write(folder / "work", {"p11.py": source}), "--html", folder / "feedback.html")
    page.goto((folder / "feedback.html").as_uri())
    assert "Score: 14 / 30" in page.inner_text("header")
    assert "<img src=x onerror=alert(1)>" in page.text_content("main")
    pictures = page.eval_on_selector_all("img", "all => all.map(i => [i.naturalWidth, i.alt])")
    assert [(width > 400, len(words) > 40) for width, words in pictures] == [(True, True)] * 3
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.py"], "There is no file or folder at nowhere.py"),
        (["p11.py", "--assignment", "."], "has no assignment.toml"),
        (["p11.py", "--json", "p11.py"], "looks like code"),
        (["p11.py", "--only", "capture85"], "Did you mean capture_85? Choose select_data, run_pca"),
    ],
)
def test_a_usage_error_is_one_line(arguments, message, folder):
    finished = run(AUTOGRADER, "grade", *arguments, cwd=write(folder, {"p11.py": RIGHT}))
    assert (finished.status, finished.text.count("\n")) == (2, 1)
    assert message in finished.text
    assert (folder / "p11.py").read_text() == RIGHT


def test_a_closed_pipe_loses_no_result(folder):
    command = f"'{AUTOGRADER}' grade examples/two_mistakes.py --json '{folder}/r.json' | true"
    assert subprocess.run(command, shell=True, cwd=ROOT, capture_output=True).stderr == b""
    assert (folder / "r.json").exists()


def test_plain_pytest_grades_a_submission():
    command = (sys.executable, "-m", "pytest", "tests/grading", "-p", "no:cacheprovider")
    finished = run(*command, "--submission", "examples/two_mistakes.py", cwd=ROOT)
    assert finished.status == 1
    assert "10 failed, 21 passed" in finished.text
    assert "shares of the squares" in finished.text
