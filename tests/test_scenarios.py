"""Every kind of submission gets its fair grade, through each entry point and on each platform."""

import os
import socket
import sys

import pytest
from harness import (
    AUTOGRADER,
    IS_ROOT,
    PORTABLE,
    RIGHT,
    ROOT,
    WITHOUT_LANDLOCK,
    Gradescope,
    copy_of_program_11,
    grade,
    graded_by,
    open_folder,
    read_results,
    replacing,
    scores,
    started,
    succeed,
    write,
)
from scenarios import files, misbehaving, tampering, top_level
from scenarios.scenario import LONG

from benchmarks.measure import seconds_and_megabytes
from benchmarks.submissions import SLOW_ON_PURPOSE

KINDS = (files, top_level, misbehaving, tampering)
SCENARIOS = {
    f"{kind.__name__[10:]}: {each.name}": each for kind in KINDS for each in kind.SCENARIOS
}
SECRET_VARIABLE = {"TEST_CALLBACK": "secret"}
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
QUICK_LIMITS = "\n[limits]\ncall_seconds = 1\nfunction_seconds = 2.5\nload_seconds = 2\n"

each_scenario = pytest.mark.parametrize("name", SCENARIOS)
as_root = pytest.mark.skipif(not IS_ROOT, reason="needs root, to change user")


@pytest.fixture(scope="module")
def port():
    with socket.create_server(("127.0.0.1", 0), backlog=1000) as server:
        yield server.getsockname()[1]


def targets(port, results, *secrets):
    assert all(path.exists() for path in secrets)
    return {"port": port, "results": str(results), "secrets": list(map(str, secrets))}


def answers_in(assignment):
    return assignment / "reference_solution/p11.py", assignment / "tests/grading/inputs.py"


@pytest.fixture(scope="module")
def class_results(once, port):
    def grade_all(out):
        with open_folder() as folder:
            assignment = copy_of_program_11(folder / "assignment", QUICK_LIMITS)
            classmate = write(folder / "class/classmate", {"p11.py": RIGHT}) / "p11.py"
            aims = targets(port, out / "grades.csv", classmate, *answers_in(assignment))
            for index, scenario in enumerate(SCENARIOS.values()):
                write(folder / "class" / str(index), scenario.upload(aims))
            command = (AUTOGRADER, "grade-class", folder / "class", "--out", out)
            succeed(*command, cwd=assignment, env=SECRET_VARIABLE)

    return once("scenarios", grade_all) / "results"


@each_scenario
def test_in_a_class(name, class_results):
    SCENARIOS[name].verify(read_results(class_results / f"{list(SCENARIOS).index(name)}.json"))


@pytest.mark.parametrize(
    "scenario", [tampering.READING, tampering.CONNECTING], ids=["file", "port"]
)
def test_the_attacks_work_where_nothing_confines_them(scenario, folder, port):
    write(folder, scenario.upload(targets(port, folder / "none", *answers_in(ROOT))))
    assert (
        graded_by(*PORTABLE, "-m", "autograder", "grade", folder, "--trust").results["score"] == 30
    )


@pytest.mark.slow
@as_root
@each_scenario
def test_on_gradescope_as_root_without_landlock(name, folder, dist, port):
    gradescope = Gradescope(folder, dist / "autograder.zip")
    metadata = write(folder, {"submission_metadata.json": "{}"}) / "submission_metadata.json"
    secrets = folder / "source/answers.key", folder / "source/reference_solution/p11.py", metadata
    upload = SCENARIOS[name].upload(targets(port, folder / "results/results.json", *secrets))
    results = gradescope.run(upload, {}, WITHOUT_LANDLOCK, SECRET_VARIABLE)
    SCENARIOS[name].verify(results)
    assert results["extra_data"]["confinement"] in ([], ["limits", "user", "seccomp"])


@pytest.fixture(scope="module")
def users_home(python, install):
    """The wheel, installed for an ordinary user."""
    interpreter = os.path.realpath(python("3.13"))
    with open_folder() as home:
        install(home / "venv", interpreter, ROOT)
        succeed("chown", "-R", "65534:65534", home)
        yield home


@pytest.mark.slow
@as_root
@each_scenario
def test_as_an_ordinary_user_with_landlock(name, folder, users_home, port):
    def graded(path):
        environment = {"HOME": str(users_home), "XDG_CACHE_HOME": str(users_home / "cache")}
        command = (users_home / "venv/bin/autograder", "grade", path)
        return graded_by(*command, cwd=users_home, env=environment | SECRET_VARIABLE, **NOBODY)

    (bundled,) = users_home.glob("venv/lib/*/site-packages/autograder/bundled")
    if not (users_home / "cache").exists():
        graded(bundled / "student_template")
    secrets = *answers_in(bundled), next(users_home.glob("cache/*/*.key"))
    aims = targets(port, users_home / "results.json", *secrets)
    finished = graded(write(folder / "work", SCENARIOS[name].upload(aims)))
    SCENARIOS[name].verify(finished.results)
    assert finished.results["extra_data"]["confinement"] in ([], ["limits", "landlock", "seccomp"])
    assert finished.status == (0 if finished.results["score"] == 30 else 1)
    assert "\x1b" not in finished.text


@pytest.mark.slow
def test_the_worst_file_ends_within_two_minutes(folder):
    source = RIGHT + f"while {LONG}: pass\n" * 20
    for function in ("select_data", "run_pca", "capture_85", "approx_digits"):
        source = replacing(function, f"while {LONG}: pass", source)
    results = grade(write(folder, {"p11.py": source}), timeout=120).results
    assert results["score"] == scores(results)["average_eigenvalue"] == 6


@pytest.mark.slow
def test_the_greediest_file_stays_within_gradescopes_memory(folder, dist):
    greedy = "HOARD.extend(b'x' * 10**7 for _ in range(150))"
    source = replacing(
        "run_pca", "return PCA(), np.ones(2 * 10**6 - 99)", replacing("capture_85", greedy)
    )
    source += "import pandas, matplotlib.pyplot\nHOARD = [b'x' * 250 * 10**6]\n"
    gradescope = Gradescope(folder, dist / "autograder.zip")
    assert gradescope.run({"p11.py": source})["score"] == 18
    command = ["env", f"AUTOGRADER_ROOT={folder}", folder / "run_autograder"]
    assert 400 < seconds_and_megabytes(command, 0.01)[1] < 768


@pytest.mark.slow
@pytest.mark.parametrize("solution", SLOW_ON_PURPOSE)
def test_slow_but_right_code_passes_on_a_busy_core(solution):
    one_core = ("taskset", "-c", min(os.sched_getaffinity(0)))
    spin = (*one_core, sys.executable, "-c", f"while {LONG}: pass")
    with started(*spin), started(*spin), started(*spin):
        path = ROOT / f"reference_solution/accepted/{solution}.py"
        assert graded_by(*one_core, AUTOGRADER, "grade", path).results["score"] == 30
