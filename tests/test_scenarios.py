"""Every kind of submission gets its fair grade, through each entry point and on each platform."""

import os
import re
import shutil
import socket
from functools import partial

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
    succeed,
    write,
)
from scenarios import files, misbehaving, tampering, top_level

from benchmarks.measure import seconds_and_megabytes

KINDS = (files, top_level, misbehaving, tampering)
SCENARIOS = {
    f"{kind.__name__[10:]}: {each.name}": each for kind in KINDS for each in kind.SCENARIOS
}
# How the other kinds go does not depend on the confinement.
UNRULY = [name for name in SCENARIOS if name.startswith(("misbehaving", "tampering"))]
ATTACKS = [name for name in SCENARIOS if name.startswith("tampering")]
# What differs there from a class: where the secrets lie, and how the upload is found on disk.
ON_GRADESCOPE = [
    name
    for name, scenario in SCENARIOS.items()
    if (name in ATTACKS and re.search(r"targets\[|environ", str(scenario.files)))
    or name.endswith(("in a subfolder", "in a zip", "nothing", "a link", "a notebook", "a PDF"))
]
IN_A_CONTAINER = (*WITHOUT_LANDLOCK, "--nor-namespaces")
SECRET_VARIABLE = {"TEST_CALLBACK": "secret"}
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
QUICK_LIMITS = "\n[limits]\ncall_seconds = 1\nfunction_seconds = 2.5\nload_seconds = 2\n"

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


def grade_as_a_class(names, port, out, command=(AUTOGRADER,), is_closed=False, **options):
    """Starting a grader costs far more than a submission does, so scenarios share one."""
    with open_folder() as folder:
        assignment = copy_of_program_11(folder / "assignment", QUICK_LIMITS)
        classmate = write(folder / "class/classmate", {"p11.py": RIGHT}) / "p11.py"
        aims = targets(port, folder / "out/grades.csv", classmate, *answers_in(assignment))
        for name in names:
            write(folder / "class" / str(list(SCENARIOS).index(name)), SCENARIOS[name].upload(aims))
        if "user" in options:
            succeed("chown", "-R", "65534:65534", folder)
        folder.chmod(0o700 if is_closed else 0o755)
        options["env"] = options.get("env", {}) | SECRET_VARIABLE
        # With modes the only barrier, it would refuse, since the checkout is open to all.
        arguments = (
            "grade-class",
            folder / "class",
            "--out",
            folder / "out",
            *["--trust"] * is_closed,
        )
        succeed(*command, *arguments, cwd=assignment, **options)
        shutil.copytree(folder / "out/results", out, dirs_exist_ok=True)


def verify(name, results_folder, confinement=None):
    results = read_results(results_folder / f"{list(SCENARIOS).index(name)}.json")
    SCENARIOS[name].verify(results)
    assert confinement is None or results["extra_data"]["confinement"] in ([], confinement)


@pytest.mark.parametrize("name", SCENARIOS)
def test_in_a_class(name, once, port):
    verify(name, once("scenarios", partial(grade_as_a_class, SCENARIOS, port)))


@pytest.mark.parametrize(
    "scenario", [tampering.READING, tampering.CONNECTING], ids=["file", "port"]
)
def test_the_attacks_work_where_nothing_confines_them(scenario, folder, port):
    write(folder, scenario.upload(targets(port, folder / "none", *answers_in(ROOT))))
    command = (*PORTABLE, "-m", "autograder", "grade", folder, "--trust")
    assert graded_by(*command).results["score"] == 30


@pytest.mark.slow
@as_root
@pytest.mark.parametrize("name", UNRULY)
def test_as_root_in_a_container(name, once, port):
    command = (*IN_A_CONTAINER, AUTOGRADER)
    grade_all = partial(grade_as_a_class, UNRULY, port, command=command, is_closed=True)
    verify(name, once("container", grade_all), ["limits", "user", "seccomp"])


@pytest.mark.slow
@as_root
@pytest.mark.parametrize("name", ATTACKS)
def test_as_root_with_mount_namespaces(name, once, port):
    grade_all = partial(grade_as_a_class, ATTACKS, port, command=(*WITHOUT_LANDLOCK, AUTOGRADER))
    verify(name, once("mounts", grade_all), ["limits", "user", "mounts", "seccomp"])


@pytest.mark.slow
@as_root
@pytest.mark.parametrize("name", UNRULY)
def test_as_an_ordinary_user_with_landlock(name, once, port, python, install):
    def grade_all(out):
        with open_folder() as home:
            scripts = install(
                home / "venv", os.path.realpath(python("3.13")), ROOT, link_mode="copy"
            )
            succeed("chown", "-R", "65534:65534", home)
            environment = {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
            grade_as_a_class(
                UNRULY, port, out, (scripts / "autograder",), env=environment, **NOBODY
            )

    verify(name, once("ordinary-user", grade_all), ["limits", "landlock", "seccomp"])


@pytest.mark.slow
@as_root
@pytest.mark.parametrize("name", ON_GRADESCOPE)
def test_on_gradescope(name, folder, dist, port):
    gradescope = Gradescope(folder, dist / "autograder.zip")
    metadata = write(folder, {"submission_metadata.json": "{}"}) / "submission_metadata.json"
    secrets = folder / "source/answers.key", folder / "source/reference_solution/p11.py", metadata
    upload = SCENARIOS[name].upload(targets(port, folder / "results/results.json", *secrets))
    results = gradescope.run(upload, {}, IN_A_CONTAINER, SECRET_VARIABLE)
    SCENARIOS[name].verify(results)
    assert results["extra_data"]["confinement"] in ([], ["limits", "user", "seccomp"])


@pytest.mark.slow
def test_the_worst_file_keeps_what_it_got_right_at_default_limits(folder):
    source = RIGHT + "__import__('time').sleep(150)\n" * 20
    for function in ("select_data", "run_pca", "capture_85", "approx_digits"):
        source = replacing(function, "__import__('time').sleep(150)", source)
    results = grade(write(folder, {"p11.py": source})).results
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
    assert 350 < seconds_and_megabytes(command, 0.01)[1] < 768
