"""The cached key follows all that shapes it, and is never trusted when damaged."""

import re

import pytest
from harness import AUTOGRADER, grade, mistakes, read_results, succeed, write

TRIPLE = "def double(x):\n    return 3 * x\n"
CHECK = """
from gradescope_utils.autograder_utils.decorators import weight
from autograder.checks import assert_same

@weight(1)
def test_{0}(student, reference):
    assert_same(student.{0}(8), reference.{0}(8))
"""
HALVE = "def halve(x):\n    return x / 2\n"
FILES = {
    "assignment.toml": 'title = "Toy"\nmodule = "toy"\n[functions.double]\n[functions.halve]\n',
    "reference_solution/toy.py": HALVE + "def double(x): return x * int(open('n.dat').read())",
    "reference_solution/mistakes/tripled.py": f'"""Tripled."""\n{TRIPLE}',
    "student_template/toy.py": "def double(x): pass\ndef halve(x): pass\n",
    "student_template/n.dat": "2",
    "tests/grading/test_double.py": CHECK.format("double"),
    "tests/grading/test_halve.py": CHECK.format("halve"),
    "class/ada/toy.py": TRIPLE + HALVE,
}


@pytest.fixture
def cache(folder, monkeypatch):
    """An assignment in `folder`, with a cache of its own."""
    monkeypatch.chdir(write(folder, FILES))
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    return folder / "cache/digit-dimensions-autograder"


def test_it_follows_a_data_file_and_a_hint(cache, folder):
    first = grade("class/ada").results
    assert (first["score"], mistakes(first)) == (1, {"tripled"})
    write(folder, {"reference_solution/mistakes/tripled.py": f'"""A new hint."""\n{TRIPLE}'})
    assert "A new hint." in grade("class/ada").text
    write(folder, {"student_template/n.dat": "3"})
    assert grade("class/ada").results["score"] == 2


def test_it_follows_a_file_that_a_check_reads_from_elsewhere(cache, folder):
    check = """
from pathlib import Path
from autograder.checks import recorded

@recorded
def wanted():
    return int((Path(__file__).parents[2] / "most.txt").read_text())

@weight(5)
def test_most(student):
    assert 0 < student.double(8) <= wanted()
"""
    write(folder, {"tests/grading/test_double.py": CHECK.format("double") + check})
    for limit, score in (("20", 1), ("30", 6)):
        write(folder, {"most.txt": limit})
        assert grade("class/ada").results["score"] == score


def test_damage_is_noticed_and_every_command_has_one_fingerprint(cache, folder):
    first = grade("class/ada").results
    for entry in (each for each in cache.iterdir() if each.is_file()):
        # Still well formed, so only a checksum can tell.
        content = entry.read_bytes()
        entry.write_bytes(content.replace(b"(8)", b"(9)").replace(b"Tripled", b"Damaged"))
    again = grade("class/ada").results
    assert again["tests"] == first["tests"]
    (built,) = re.findall(r"\(key (\w+)\)", succeed(AUTOGRADER, "build").text)
    succeed(AUTOGRADER, "grade-class", "class", "--out", "out")
    in_class = read_results(folder / "out/results/ada.json")
    assert {each["extra_data"]["key"] for each in (first, again, in_class)} == {built}


def test_an_audit_redoes_only_the_function_that_an_edit_touches(cache, folder):
    def rewritten_by_an_audit():
        before = {entry: entry.stat().st_mtime_ns for entry in cache.glob("*.*")}
        text = succeed(AUTOGRADER, "audit").text
        changed = [e for e in cache.glob("*.*") if e.stat().st_mtime_ns != before.get(e)]
        return [sum(e.suffix == suffix for e in changed) for suffix in (".key", ".grades")], text

    # Gradescope's key and the kit's, with the grades for each of two functions.
    assert rewritten_by_an_audit()[0] == [2, 4]
    write(folder, {"reference_solution/mistakes/whole.py": '"""Hint."""\nhalve = lambda x: x\n'})
    assert rewritten_by_an_audit()[0] == [0, 2]
    write(folder, {"tests/grading/test_halve.py": CHECK.format("halve").replace("(1)", "(4)")})
    counts, text = rewritten_by_an_audit()
    assert (counts, bool(re.search(r"whole +1 / 5", text))) == ([2, 2], True)
