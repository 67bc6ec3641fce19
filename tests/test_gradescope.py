"""run_autograder: there is always a result."""

import pytest
from harness import AUTOGRADER, Gradescope, feedback, succeed, write
from toy import DOUBLE, toy


@pytest.fixture
def gradescope(once, folder):
    built = once("toy-dist", lambda out: succeed(AUTOGRADER, "build", cwd=toy(out)))
    return Gradescope(folder, built / "dist/autograder.zip")


@pytest.mark.parametrize("lost", ["venv", "source/answers.key"])
def test_a_broken_image_still_gives_a_result(gradescope, lost):
    (gradescope.root / lost).unlink()
    results = gradescope.run({"toy.py": DOUBLE})
    assert (results["score"], results["extra_data"]["grader_fault"]) == (0, True)
    assert "not your fault" in results["output"]


def test_it_keeps_ahead_of_gradescopes_deadline(gradescope):
    upload = {"toy.py": "import time\ndef double(x):\n    time.sleep(150)"}
    results = gradescope.run(upload, env={"TIMEOUT_SECONDS": "9"})
    assert "ran out of time" in feedback(results)


def test_a_container_that_is_too_slow_is_the_graders_fault(gradescope):
    libraries = write(gradescope.root / "libraries", {"pandas.py": "__import__('time').sleep(60)"})
    environment = {"TIMEOUT_SECONDS": "4", "PYTHONPATH": str(libraries)}
    results = gradescope.run({"toy.py": f"import pandas\n{DOUBLE}"}, env=environment)
    assert results["extra_data"]["grader_fault"]
    assert "too slow or too busy" in feedback(results)
