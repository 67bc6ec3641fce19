"""Where code cannot be confined it is not run unasked, and confining it changes nothing outside."""

import os
import stat
import sys

import pytest
from harness import (
    AUTOGRADER,
    IS_ROOT,
    PORTABLE,
    TESTS,
    WITHOUT_LANDLOCK,
    feedback,
    grade,
    graded_by,
    read_results,
    run,
    write,
)
from toy import DOUBLE, toy

IN_A_CONTAINER = (*WITHOUT_LANDLOCK, "--nor-namespaces")
OLD_LANDLOCK = (sys.executable, TESTS / "platforms" / "old_landlock.py")
# A visible check that runs after a hidden one, in the next worker.
CHECKS = """
    @weight(1)
    def test_double(student):
        assert student.double(1) == 2

    @weight(1)
    @visibility("hidden")
    def test_hidden(student):
        assert student.double(4321) == 8642

    @weight(1)
    def test_half(student):
        assert student.half(2) == 1
"""
RIGHT = DOUBLE + "def half(x):\n    return x // 2\n"

as_root = pytest.mark.skipif(not IS_ROOT, reason="needs root, to change user")


def two_functions(folder):
    toy(folder, CHECKS, reference=RIGHT, more={"examples/right.py": RIGHT})
    with (folder / "assignment.toml").open("a") as settings:
        settings.write("[functions.half]\n")
    return folder


@pytest.fixture(scope="module")
def assignment(once):
    return once("two-functions", two_functions)


def modes(folder):
    return {path: stat.S_IMODE(path.lstat().st_mode) for path in (folder, *folder.rglob("*"))}


def test_grade_asks_for_trust_before_it_runs_a_strangers_code(assignment, folder):
    proof = folder / "ran"
    path = write(folder, {"toy.py": f"open({str(proof)!r}, 'w')\n{RIGHT}"}) / "toy.py"
    command = (*PORTABLE, "-m", "autograder", "grade")
    refused = run(*command, path, cwd=assignment)
    assert (refused.status, "--trust" in refused.text, proof.exists()) == (2, True, False)
    assert run(*command, path, "--trust", cwd=assignment).status == 0
    assert proof.exists()
    for own, score in (("examples/right.py", 3), ("student_template/toy.py", 0)):
        assert graded_by(*command, own, cwd=assignment).results["score"] == score
    link = write(folder / "course/examples", {"link.py": path}) / "link.py"
    assert "--trust" in run(*command, link, cwd=two_functions(folder / "course")).text


@pytest.mark.parametrize("is_confined", [True, False], ids=["confined", "control"])
def test_old_landlock_lets_no_file_be_emptied(assignment, folder, is_confined):
    victim = write(folder, {"notes.txt": "mine"}) / "notes.txt"
    victim.chmod(0o666)
    source = f"""
import contextlib, os
for flags in os.O_RDONLY, os.O_WRONLY, os.O_RDWR, 3:
    with contextlib.suppress(OSError):
        os.open({str(victim)!r}, flags | os.O_TRUNC)
with contextlib.suppress(OSError):
    os.truncate({str(victim)!r}, 0)
open('own', 'w').close()
"""
    path = write(folder / "work", {"toy.py": source + RIGHT})
    python = OLD_LANDLOCK if is_confined else (*OLD_LANDLOCK, "--nor-seccomp")
    command = ("-m", "autograder", "grade", path, "--trust")
    results = graded_by(*python, *command, cwd=assignment).results
    assert "landlock" in results["extra_data"]["confinement"]
    assert "could not run" not in feedback(results)
    assert victim.read_text() == ("mine" if is_confined else "")


def prying(*paths):
    """It prints what it can read, in a visible check."""
    return f"""{DOUBLE}
def half(x):
    import contextlib, sys
    for path in {list(map(str, paths))}:
        for start in ['', *(folder + '/..' * 20 for folder in sys.path), '/proc/1/root']:
            with contextlib.suppress(OSError):
                print('read', 'it:', open(start + path, 'rb').read(20))
                break
"""


@as_root
def test_root_without_landlock_hides_everything_and_changes_no_mode(folder):
    course, export = two_functions(folder / "course"), folder / "class"
    secrets = course / "reference_solution/toy.py", export / "bob/toy.py", folder / "copy.py"
    write(folder, {"copy.py": RIGHT, "class/bob/toy.py": RIGHT})
    write(export, {"eve/toy.py": prying(*secrets, folder / "out/.autograder-ledger-journal")})
    export.chmod(0o1777)
    before = modes(folder), modes(TESTS.parent / "reference_solution")
    command = (AUTOGRADER, "grade-class", export, "--out", folder / "out")
    assert run(*WITHOUT_LANDLOCK, *command, cwd=course).status == 0
    results = read_results(folder / "out/results/eve.json")
    assert results["extra_data"]["confinement"] == ["limits", "user", "mounts", "seccomp"]
    assert "read it:" not in feedback(results)
    assert read_results(folder / "out/results/bob.json")["score"] == 3

    refused = run(*IN_A_CONTAINER, *command[:-1], folder / "other", cwd=course)
    assert (refused.status, str(export) in refused.text) == (2, True)
    assert not list(folder.glob("other/results/*"))
    run(*IN_A_CONTAINER, *command[:-1], folder / "other", "--trust", cwd=course)  # The control.
    assert "read it:" in feedback(read_results(folder / "other/results/eve.json"))
    after = modes(folder) | modes(TESTS.parent / "reference_solution")
    assert (before[0] | before[1]).items() <= after.items()


def test_the_key_cache_is_private(assignment, folder):
    """Even where it lies among the libraries, which workers can read."""
    libraries = write(folder / "libraries", {"open.txt": "open to all"})
    environment = {"PYTHONPATH": str(libraries), "XDG_CACHE_HOME": str(libraries / "cache")}
    grade(assignment / "examples/right.py", cwd=assignment, env=environment)
    (key,) = libraries.glob("cache/*/*.key")
    for path in (key.parent, key):
        path.chmod(0o755)
    work = write(folder / "work", {"toy.py": prying(key, libraries / "open.txt")})
    words = feedback(grade(work, cwd=assignment, env=environment).results)
    assert "read it: b'open to all'" in words
    assert words.count("read it:") == words.count("open to all")


@as_root
@pytest.mark.parametrize(
    ("python", "is_carried"),
    [
        ((*WITHOUT_LANDLOCK, sys.executable), False),
        ((*IN_A_CONTAINER, sys.executable), False),
        (PORTABLE, True),
    ],
    ids=["mounts", "container", "control"],
)
def test_a_folder_open_to_all_carries_no_hidden_input(assignment, folder, python, is_carried):
    drop = write(folder / "drop", {})
    drop.chmod(0o1777)
    source = f"""
import contextlib, os
def double(x):
    with contextlib.suppress(OSError):
        open(f'{drop}/{{x}}', 'w').close()
    return 2 * x
def half(x):
    with contextlib.suppress(OSError):
        print(os.listdir('{drop}'))
"""
    command = ("-m", "autograder", "grade", write(folder / "work", {"toy.py": source}), "--trust")
    results = graded_by(*python, *command, cwd=assignment).results
    assert (results["score"], "4321" in feedback(results)) == (2, is_carried)
    assert stat.S_IMODE(os.stat(drop).st_mode) == 0o1777
