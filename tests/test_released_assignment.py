"""An assignment and its autograder.zip, as release 1.0.0 (commit f25fb02) made them."""

import pytest
from harness import AUTOGRADER, TESTS, feedback, mistakes, read_results, succeed, unzip, write

RELEASED = TESTS / "released"
WIDTH = "def width(model):\n    return model.n_features_in_\n"
CLASS = {
    "right/old.py": f"def total(values):\n    return sum(values)\n{WIDTH}",
    "other_reading/old.py": f"def add_up(values):\n    return sum(values) / 2\n{WIDTH}",
    "wrong/old.py": "def total(values):\n    return sum(values, 2)\ndef width(m):\n    return 2\n",
}


@pytest.mark.parametrize("source", ["folder", "zip"])
def test_it_still_grades_with_its_readings_hints_and_hidden_checks(source, folder):
    assignment = unzip(RELEASED / "assignment.zip", folder) / "assignment"
    if source == "folder":
        built = succeed(AUTOGRADER, "build", cwd=assignment).text
        assert "2 right solutions, the template and 2 known mistakes" in built
    key = ("--key", RELEASED / "autograder.zip") if source == "zip" else ()
    export, out = write(folder / "class", CLASS), folder / "out"
    succeed(AUTOGRADER, "grade-class", export, "--out", out, *key, cwd=assignment)
    results = {path.stem: read_results(path) for path in out.glob("results/*.json")}
    scores = {name: each["score"] for name, each in results.items()}
    assert scores == {"right": 7, "other_reading": 7, "wrong": 0}
    assert mistakes(results["wrong"]) == {"over", "components"}
    assert "from sklearn.datasets import load_digits" in feedback(results["wrong"])
