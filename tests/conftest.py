import fcntl
import os
import shutil
import signal
import sys

import pytest
from harness import AUTOGRADER, ROOT, open_folder, run, succeed
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Or each command under test would compile the engine anew, which takes longer than most tests.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# Every test in these files waits on a limit, builds a kit, or starts a browser or a kernel.
SLOW_FILES = {
    *("test_class_report", "test_confinement", "test_key_cache", "test_machine_trouble"),
    *("test_notebook", "test_released_assignment", "test_stripping", "test_workers"),
}


def pytest_itemcollected(item):
    if item.path.stem in SLOW_FILES:
        item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """One folder for all of xdist's processes."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def own_cache(shared):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(shared / "cache"))
        yield


@pytest.fixture(scope="session")
def once(shared):
    """once(name, make) has make(folder) fill a folder, in whichever process asks first."""

    def made(name, make):
        with (shared / f"{name}.lock").open("a+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not lock.tell() and not os.path.getsize(lock.name):
                shutil.rmtree(shared / name, ignore_errors=True)
                (shared / name).mkdir()
                make(shared / name)
                lock.write("made")
        return shared / name

    return made


@pytest.fixture
def folder():
    with open_folder() as path:
        yield path


@pytest.fixture(scope="session")
def dist(once):
    """Program 11, built."""

    def build(out):
        (out / "output.txt").write_bytes(succeed(AUTOGRADER, "build", "--out", out, cwd=ROOT).raw)

    return once("dist", build)


@pytest.fixture(scope="session")
def python():
    def find(version):
        path = shutil.which(f"python{version}")
        if not path or run(path, "-c", "import ensurepip").status:
            pytest.skip(f"needs python{version} on the PATH")
        return path

    return find


@pytest.fixture(scope="session")
def install():
    def make(venv, interpreter, *packages, link_mode="hardlink"):
        uv = (sys.executable, "-m", "uv")
        succeed(*uv, "venv", "--python", interpreter, venv)
        options = (f"--link-mode={link_mode}", "--python", venv / "bin" / "python")
        succeed(*uv, "pip", "install", *options, *packages)
        return venv / "bin"

    return make


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        tab, errors = browser.new_page(), []
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("dialog", lambda dialog: errors.append(dialog) or dialog.dismiss())
        yield tab
        browser.close()
    assert errors == []
