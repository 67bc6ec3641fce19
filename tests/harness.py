"""Running the product as its users do, and checking that it leaves nothing behind."""

import html
import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
import zipfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import jsonschema
import psutil

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
FUNCTIONS = ("select_data", "run_pca", "capture_85", "average_eigenvalue", "approx_digits")
RIGHT = (ROOT / "examples" / "full_marks.py").read_text()
TWO_MISTAKES = (ROOT / "examples" / "two_mistakes.py").read_text()
TEMPLATE = (ROOT / "student_template" / "p11.py").read_text()
AUTOGRADER = Path(sys.executable).with_name("autograder")
IS_ROOT = os.geteuid() == 0
WITHOUT_LANDLOCK = (sys.executable, TESTS / "platforms" / "without_landlock.py")
PORTABLE = (sys.executable, TESTS / "platforms" / "portable.py")
SCHEMA = jsonschema.Draft202012Validator(json.loads((TESTS / "results.schema.json").read_text()))


@contextmanager
def open_folder():
    """Unlike pytest's tmp_path, it is open to other users, so it protects nothing by itself."""
    folder = Path(tempfile.mkdtemp(prefix="grader-test-"))
    folder.chmod(0o755)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def write(folder, files):
    """A Path as the content makes a link."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def unzip(path, folder):
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder)
    return folder


def processes_using(scratch):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TMPDIR", "").startswith(str(scratch)):
                found.append(process)
    return found


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


@contextmanager
def started(*command, env=None, **options):
    """A running command. Once it is over, none of its processes or scratch files may remain."""
    with open_folder() as scratch:
        scratch.chmod(0o1777)
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
        environment = os.environ | {"TMPDIR": str(scratch)} | (env or {})
        with subprocess.Popen(list(map(str, command)), env=environment, **options) as process:
            try:
                yield process
            finally:
                process.kill()
        wait_until(lambda: not processes_using(scratch), 15)
        assert list(scratch.iterdir()) == []


@dataclass
class Finished:
    status: int
    raw: bytes
    results: dict | None = None

    @property
    def text(self):
        return self.raw.decode(errors="replace")


def run(*command, timeout=900, **options):
    with started(*command, **options) as process:
        output = process.communicate(timeout=timeout)[0]
    return Finished(process.returncode, output)


def succeed(*command, **options):
    finished = run(*command, **options)
    assert finished.status == 0, finished.text
    return finished


def read_results(path):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    assert path.stat().st_size < 2**20
    results = json.loads(path.read_bytes(), parse_constant=refuse)
    SCHEMA.validate(results)
    return results


def graded_by(*command, **options):
    with open_folder() as folder:
        folder.chmod(0o777)
        finished = run(*command, "--json", folder / "results.json", **options)
        assert (folder / "results.json").exists(), finished.text
        finished.results = read_results(folder / "results.json")
    return finished


def grade(path, *arguments, **options):
    return graded_by(AUTOGRADER, "grade", path, *arguments, **options)


def scores(results):
    totals = {}
    for test in results["tests"]:
        if test["tags"][0] != "file":
            totals[test["tags"][0]] = totals.get(test["tags"][0], 0) + test["score"]
    return totals


def mistakes(results):
    return {test["extra_data"].get("mistake") for test in results["tests"]} - {None}


def feedback(results):
    """All the words that a student can see."""
    visible = [test for test in results["tests"] if test["visibility"] == "visible"]
    return html.unescape("\n".join(part["output"] for part in (results, *visible)))


def replacing(function, body, source=RIGHT):
    """The source with one function's body replaced. The old one remains as right_FUNCTION."""
    start = source.index(f"def {function}(")
    signature = source[start : source.index("\n", start)]
    new = f"{signature}\n{textwrap.indent(textwrap.dedent(body).strip(), '    ')}\n\n\n"
    return source[:start] + new + source[start:].replace("def ", "def right_", 1)


def copy_of_program_11(folder, settings=""):
    for part in ("reference_solution", "student_template", "tests/grading"):
        shutil.copytree(ROOT / part, folder / part)
    return write(folder, {"assignment.toml": (ROOT / "assignment.toml").read_text() + settings})


class Gradescope:
    """Gradescope's layout, in a folder of the test's own."""

    def __init__(self, root, autograder_zip, venv=sys.prefix):
        self.root, self.environment = root, {"AUTOGRADER_ROOT": str(root)}
        unzip(autograder_zip, root / "source")
        shutil.copy(root / "source" / "run_autograder", root)
        (root / "run_autograder").chmod(0o755)
        if venv:
            (root / "venv").symlink_to(venv)

    def run(self, files, metadata=None, prefix=(), env=None):
        for folder in ("submission", "results"):
            shutil.rmtree(self.root / folder, ignore_errors=True)
            write(self.root / folder, files if folder == "submission" else {})
        (self.root / "submission_metadata.json").unlink(missing_ok=True)
        if metadata is not None:
            text = metadata if isinstance(metadata, str) else json.dumps(metadata)
            write(self.root, {"submission_metadata.json": text})
        environment = self.environment | (env or {})
        succeed(*prefix, self.root / "run_autograder", cwd=self.root, env=environment)
        return read_results(self.root / "results" / "results.json")
