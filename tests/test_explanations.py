"""What is shown of a wrong answer is true, short, and tells it from the right one."""

import html
import re

import pytest
from harness import AUTOGRADER, read_results, succeed, write
from toy import toy

REFERENCE = """
import numpy as np

def double(x):
    if x == "text":
        return "a" * 900 + "b"
    if x == "set":
        return set(range(100))
    if x == "list":
        return [0] * 60 + [1]
    if x == "array":
        return np.ones(64)
    if x == "vector":
        return np.array([[3.0, 4.0]])
    if x == "pickle":
        return __import__("pickle").dumps([1] * 50)
    if x == "small.txt":
        return len(open(x).read())
    return 2 * x(4) if callable(x) else 2 * x

def half(x):
    return x / 2
"""
WRONG = (
    REFERENCE.replace('"b"', '"c"')
    .replace("set(range(100))", "set(range(99)) | {990}")
    .replace("[1]", "[2]")
    .replace("np.ones(64)", "np.where(np.arange(64) == 30, 1.5, 1)")
    .replace("3.0, 4.0", "-3.0, -5.0")
    .replace("read())", "read()) + 1")
    .replace("else 2 * x", "else 2 * x + (x == 25)")
    .replace("def half", "def other")
)
CHECKS = """
    @weight(1)
    @pytest.mark.parametrize("x", ["text", "set", "list", "array"])
    def test_long(student, reference, x):
        assert_same(student.double(x), reference.double(x))

    @weight(1)
    def test_sign(student, reference):
        wanted = reference.double("vector")
        assert_same(signs_matched(as_array(student.double("vector")), wanted, axis=1), wanted)

    @weight(1)
    def test_many(student):
        for x in range(30):
            assert_same(student.double(x), 2 * x)

    @weight(1)
    def test_pickle(student):
        assert_same(unpickled(student.double("pickle")), [1] * 50)

    @weight(1)
    def test_half(student):
        assert_same(student.half(4), 2)

    @weight(1)
    def test_with_half(student):
        assert_same(student.double(student.half), 4)

    @weight(1)
    def test_files(student):
        data_file("large.txt", "x" * 5000)
        assert_same(student.double(data_file("small.txt", "abc")), 3)
"""


@pytest.fixture(scope="module")
def shown(once):
    def grade(folder):
        write(folder / "class" / "one", {"toy.py": WRONG})
        assignment = toy(folder / "toy", CHECKS, "diagnosis = false\n[functions.half]", REFERENCE)
        succeed(
            AUTOGRADER, "grade-class", folder / "class", "--out", folder / "out", cwd=assignment
        )

    tests = read_results(once("explained", grade) / "out" / "results" / "one.json")["tests"]
    return {
        test["extra_data"]["id"].rpartition("::test_")[2]: html.unescape(
            re.sub(r"<[^>]*>", "\n", test["output"])
        )
        for test in tests
    }


@pytest.mark.parametrize(
    ("kind", "expected", "got"),
    [("text", "aab'", "aac'"), ("set", "{99}", "{990}"), ("list", "on: [1]", "on: [2]")],
)
def test_long_values_are_shown_where_they_differ(kind, expected, got, shown):
    before, _, after = shown[f"long[{kind}]"].partition("Expected")[2].partition("Got")
    assert expected in before
    assert got in after


def test_arrays_that_would_print_alike_are_left_to_the_summary(shown):
    assert "at [30], should be 1, but is 1.5" in shown["long[array]"]
    assert "Expected" not in shown["long[array]"]


def test_got_is_what_was_returned_and_not_what_the_check_made_of_it(shown):
    assert "[[-3. -5.]]" in shown["sign"].partition("Got")[2].partition("The check made")[0]


def test_of_many_separate_calls_only_the_wrong_one_is_shown(shown):
    assert set(re.findall(r"double\((?:x=)?(\d+)\)", shown["many"])) == {"25"}


def test_only_the_file_that_the_call_reads_is_described(shown):
    assert "small.txt holds 'abc'" in shown["files"]
    assert "print(double('small.txt'))" in shown["files"]
    assert "large.txt" not in shown["files"]


def test_a_result_that_is_passed_on_gets_a_name(shown):
    assert "result = double('pickle')" in shown["pickle"]
    assert "pickle.loads(result)" in shown["pickle"]


def test_a_part_that_is_handed_a_missing_one_is_told_so(shown):
    assert "Fix half first" in shown["with_half"]
