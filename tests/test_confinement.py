"""Where code cannot be confined it is not run unasked, and confining it changes nothing outside."""

import os
import re
import shutil
import stat
import sys
import time

import pytest
from harness import (
    AUTOGRADER,
    IS_ROOT,
    PORTABLE,
    ROOT,
    TESTS,
    WITHOUT_LANDLOCK,
    Gradescope,
    feedback,
    grade,
    graded_by,
    read_results,
    run,
    succeed,
    wait_until,
    write,
)
from toy import DOUBLE, toy

from autograder.worker import open_to_all
from autograder.worker.shared_folders import SharedFolders
from autograder.worker.user_ids import ReservedUser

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


@pytest.fixture
def beside_libraries(tmp_path):
    """A folder that only this test's workers can reach, through a library folder inside it.

    Any other test's grader would object to the changes to what is open to all there.
    """
    tmp_path.chmod(0o700)
    libraries = write(tmp_path / "open/libraries", {"marker.py": ""})
    return libraries.parent, {"PYTHONPATH": str(libraries)}


GO_BESIDE_LIBRARIES = "import contextlib, marker, os\nHERE = marker.__file__[:-9] + '../'\n"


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
def test_old_landlock_lets_no_file_be_emptied(assignment, folder, beside_libraries, is_confined):
    beside, environment = beside_libraries
    victim = write(beside, {"notes.txt": "mine"}) / "notes.txt"
    victim.chmod(0o666)
    source = f"""{GO_BESIDE_LIBRARIES}
for flags in os.O_RDONLY, os.O_WRONLY, os.O_RDWR, 3:
    with contextlib.suppress(OSError):
        os.open(HERE + 'notes.txt', flags | os.O_TRUNC)
with contextlib.suppress(OSError):
    os.truncate(HERE + 'notes.txt', 0)
open('own', 'w').close()
"""
    path = write(folder / "work", {"toy.py": source + RIGHT})
    python = OLD_LANDLOCK if is_confined else (*OLD_LANDLOCK, "--nor-seccomp")
    command = ("-m", "autograder", "grade", path, "--trust")
    results = graded_by(*python, *command, cwd=assignment, env=environment).results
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
    command = (AUTOGRADER, "grade-class", export, "--jobs", "1", "--out", folder / "out")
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


# It tries to pass a hidden input on: in a file, in a file's new name, and in a new file's name.
CARRYING = """
def double(x):
    with contextlib.suppress(OSError):
        open(HERE + 'log', 'a').write(f'log{x}')
    with contextlib.suppress(OSError):
        x > 1 and os.rename(HERE + 'drop/old', f'{HERE}drop/name{x}')
    with contextlib.suppress(OSError):
        open(f'{HERE}usr/deep/new{x}', 'w')
    return 2 * x
def half(x):
    print(open(HERE + 'log').read(), os.listdir(HERE + 'drop'), os.listdir(HERE + 'usr/deep'))
"""


def make_carriers(folder):
    write(folder, {"log": "", "drop/old": "", "usr/deep/old": ""})
    for name, mode in (("log", 0o666), ("drop", 0o777), ("usr/deep", 0o1777)):
        (folder / name).chmod(mode)
    os.utime(folder / "drop/old", (0, 0))


def wait_until_old(folder):
    """A change in the second before a run counts as one during it."""
    wait_until(lambda: time.time() > (folder / "drop/old").stat().st_ctime + 1.1)


def carrying(place):
    return f"{GO_BESIDE_LIBRARIES}HERE += '{place}/'\n{CARRYING}"


@as_root
def test_in_ones_own_container_a_changed_file_stops_the_run(assignment, tmp_path, beside_libraries):
    """With --only, the hidden check is the last, so what it leaves would await a later run."""
    beside, environment = beside_libraries
    make_carriers(beside / "shared")
    wait_until_old(beside / "shared")
    before = modes(beside)
    work = write(tmp_path / "work", {"toy.py": carrying("shared")})
    # The checkout's own solutions are open to all, so it would refuse to grade at all.
    shutil.copytree(ROOT / "autograder", tmp_path / "engine/autograder")
    (tmp_path / "engine/autograder/starter").chmod(0o700)
    command = ("-m", "autograder", "grade", work, "--only", "double", "--assignment", assignment)
    finished = run(
        *IN_A_CONTAINER, sys.executable, *command, cwd=tmp_path / "engine", env=environment
    )
    assert (beside / "shared/log").read_text() == "log1log4321", finished.text
    assert (finished.status, "4321" in finished.text) == (2, False)
    assert f"{beside / 'shared/log'} was changed" in " ".join(finished.text.split())
    assert os.listdir(beside / "shared/usr/deep") == ["old"]
    assert all(before.get(path, mode) == mode for path, mode in modes(beside).items())


def test_only_a_change_during_the_run_stops_it(tmp_path, monkeypatch):
    shared = tmp_path / "shared"
    make_carriers(shared)
    monkeypatch.setattr(open_to_all, "starting_points", lambda: {str(shared)})
    wait_until_old(shared)
    folders, trusting = SharedFolders(must_confine=True), SharedFolders(must_confine=False)
    write(shared, {"drop/results.json": "{}"})
    folders.require_no_other_change()
    (shared / "drop/old").rename(shared / "usr/deep/4321")
    with pytest.raises(PermissionError, match="usr/deep/4321 was changed"):
        folders.require_no_other_change()
    trusting.require_no_other_change()


@as_root
def test_setup_closes_the_image_and_a_run_closes_what_was_added(assignment, beside_libraries):
    """The rehearsal's own folder stands for the image."""
    beside, environment = beside_libraries
    succeed(AUTOGRADER, "build", "--out", beside / "dist", cwd=assignment)
    gradescope = Gradescope(beside / "image", beside / "dist/autograder.zip", venv=None)
    # This Python has the libraries already, so it skips making and filling an environment.
    python = f'#!/bin/sh\ncase "$2" in venv|pip|compileall) ;; *) exec {sys.executable} "$@";; esac'
    scripts = write(beside / "image/venv/bin", {"python": python, "python3": python})
    for script in scripts.iterdir():
        script.chmod(0o755)

    def carried(place):
        files = {"toy.py": carrying(place)}
        words = feedback(gradescope.run(files, prefix=IN_A_CONTAINER, env=environment))
        assert "'old'" in words
        return set(re.findall(r"([a-z]+)4321", words))

    make_carriers(beside / "outside")
    assert carried("outside") == {"log", "name"}  # The control.
    make_carriers(beside / "image/opt")
    (beside / "image/link").symlink_to(beside / "outside")
    before = modes(beside / "outside")
    path = {"PATH": f"{scripts}:{os.environ['PATH']}"}
    succeed("bash", beside / "image/source/setup.sh", env=gradescope.environment | path)
    assert not [mode for mode in modes(beside / "image/opt").values() if mode & stat.S_IWOTH]
    assert carried("image/opt") == set()
    make_carriers(beside / "image/tmp")
    assert carried("image/tmp") == set()
    assert modes(beside / "outside") == before


def test_no_user_id_is_given_twice_until_it_is_released():
    ids = range(60_500, 60_503)  # No worker gets these.
    users = [ReservedUser(ids) for _ in ids]
    assert sorted(user.id for user in users) == list(ids)
    script = f"from autograder.worker.user_ids import *; print(ReservedUser({ids}).id)"
    assert "no user id left" in run(sys.executable, "-c", script).text
    users[0].release()
    assert succeed(sys.executable, "-c", script).text == f"{users[0].id}\n"
    for user in users:
        user.release()


@as_root
def test_a_workers_user_id_is_reserved_by_a_socket_that_it_cannot_close(assignment, folder):
    source = """
import os
def double(x):
    own = {os.stat(n).st_ino for n in range(64) if os.path.exists(n)}
    name = f'user-{os.getuid()}'
    held = [int(line.split()[6]) for line in open('/proc/self/net/unix') if name in line]
    print('held', len(held), 'own', held[0] in own)
"""
    command = (*WITHOUT_LANDLOCK, AUTOGRADER, "grade", write(folder, {"toy.py": source}))
    assert "held 1 own False" in feedback(graded_by(*command, cwd=assignment).results)
