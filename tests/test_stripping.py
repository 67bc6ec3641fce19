"""What the kit's copy of a suite keeps and loses, and when the kit is refused."""

import json
import sys
import textwrap

import pytest
from harness import succeed, write

HEAD = """
import functools, unittest
import pytest
from gradescope_utils.autograder_utils.decorators import visibility
from autograder.checks import *
"""
# Collects each suite in the folder as pytest does, and strips it of the checks named `hidden`.
STRIP = """
import json, sys
from pathlib import Path
import pytest
from autograder.authoring.leaks import refuse_leaks
from autograder.authoring.strip import stripped_suite
from autograder.common.errors import GraderFault
from autograder.grading.suite import Suite

class Stripper:
    def pytest_collection_finish(self, session):
        results = {}
        for folder in Path(sys.argv[1]).glob("suite_*"):
            suite = Suite(folder, None, {})
            suite.items = {i.nodeid: i for i in session.items if folder in i.path.parents}
            kept = {name for name in suite.items if "hidden" not in name}
            try:
                refuse_leaks(suite, kept)
                results[folder.name] = stripped_suite(suite, kept)
            except GraderFault as fault:
                results[folder.name] = str(fault)
        Path(sys.argv[1], "results.json").write_text(json.dumps(results))

sys.exit(pytest.main([sys.argv[1], "--collect-only", "-q"], plugins=[Stripper()]))
"""
STRIPPED = {
    "unittest": {
        "__init__.py": "LIMIT = 3\nSECRET = 424242\n",
        "base.py": """
            def wrapped(n): return n
            class Base(unittest.TestCase):
                maxDiff = None
                @classmethod
                def setUpClass(cls): cls.log = []
                def setUp(self):
                    self.log.append("up")
                    self.limit = 3
                    self.answer = wrapped(424242)
                def tearDown(self): self.log.append("down")
                def close_to(self, x): return self.rounded(x)
                def rounded(self, x): return round(x)
                def oracle(self, n): return self.oracle(n - 1) if n else 424242
        """,
        "test_it.py": """
            from . import LIMIT, SECRET
            from .base import Base
            STARTED = []
            def setUpModule(): STARTED.append(1)
            class Arithmetic(Base):
                def test_open(self): assert (self.close_to(2.9), self.log[-1]) == (LIMIT, "up")
                def test_started(self): assert STARTED and self.limit and not self.maxDiff
                def test_hidden(self): assert self.oracle(1) == SECRET == self.answer
            class Made(unittest.TestCase): pass
            for n in (1, 2):
                setattr(Made, f"test_{n}", lambda self, n=n: self.assertTrue(n))
            if __name__ == "__main__":
                unittest.main()
        """,
    },
    "fixtures": """
        @pytest.fixture(name="three")
        def make_three(): return 3
        def setup_answers(): return 424242
        class TestIt:
            @pytest.fixture
            def answer(self): return 424242
            @pytest.fixture(name="four")
            def make_four(self): return 4
            def test_open(self, three, four): assert three < four
            def test_hidden(self, answer): assert answer == setup_answers()
    """,
    "a_shared_class": """
        class Oracle:
            def tolerance(self): return 1
            def solve(self): return 424242
        @recorded
        def solved(): return Oracle().solve()
        def test_open(): assert Oracle().tolerance() and solved
    """,
    "a_star_import": {
        "__init__.py": "",
        "inputs.py": "def matrix(): return 424242\ndef one(): return 1\n",
        "test_it.py": "from .inputs import *\ndef test_open():\n matrix = one()\n assert matrix",
    },
    "a_made_check": """
        def made(n): return lambda self: n
        class TestIt:
            test_hidden = made(424242)
            def test_open(self): pass
    """,
    "real_annotations": """
        import dataclasses
        @dataclasses.dataclass
        class Row:
            x: int
        def test_open(): assert dataclasses.fields(Row)[0].type is int
    """,
    "a_filled_list": """
        ROWS = []
        for n in range(3):
            ROWS.append(n)
        def test_open(): assert len(ROWS) == 3
        def test_hidden(): assert ROWS != 424242
    """,
}
SOLVE = "def _solve(): return 424242\n"
REFUSED = {
    "a_call": (SOLVE + "solve = recorded(_solve)\ndef test_open(): solve()", "_solve is recorded"),
    "a_lambda": ("solve = recorded(lambda: 1)\ndef test_open(): solve()", "<lambda> is recorded"),
    "a_second_name": (
        SOLVE + "solve = recorded(_solve)\ndef test_open(): _solve()",
        "_solve is recorded",
    ),
    "inside_a_check": (
        "def test_open():\n @recorded\n def solve(): return 1\n solve()",
        "line 7: what is recorded here",
    ),
    "a_local_import": (
        "def test_open():\n from autograder.checks import recorded as r\n r(lambda: 1)()",
        "what is recorded here",
    ),
    "a_wrapper": (
        f"@(lambda f: lambda: f())\n@recorded\n{SOLVE}def test_open(): _solve()",
        "_solve is recorded",
    ),
    "one_assignment": (
        "A, B = 1, 424242\ndef test_open(): A\ndef test_hidden(): B",
        "no visible check needs B",
    ),
    "one_block": (
        f"if True:\n A = 1\n {SOLVE}def test_open(): A\ndef test_hidden(): _solve()",
        "no visible check needs _solve",
    ),
    "a_top_level_assertion": (
        f"{SOLVE}A = 1\nassert _solve() > A\n@recorded\ndef f(): _solve()\ndef test_open(): A, f",
        "no visible check needs _solve",
    ),
    "a_check_by_another_name": (
        "def secret(): 424242\ntest_hidden = functools.wraps(secret)(lambda: 1)\n"
        "def test_open(): secret",
        "secret is a hidden check",
    ),
}


@pytest.fixture(scope="module")
def results(once):
    def strip_all(folder):
        for name, files in (STRIPPED | {name: case[0] for name, case in REFUSED.items()}).items():
            files = files if isinstance(files, dict) else {f"test_{name}.py": files}
            sources = {file: HEAD + textwrap.dedent(text) for file, text in files.items()}
            write(folder / f"suite_{name}", sources)
        succeed(sys.executable, "-c", STRIP, folder, cwd=folder)

    return json.loads((once("stripping", strip_all) / "results.json").read_text())


@pytest.mark.parametrize("name", STRIPPED)
def test_nothing_that_only_hidden_code_uses_is_kept(name, results):
    kept = results[f"suite_{name}"]
    assert isinstance(kept, dict), kept
    assert "424242" not in str(kept)
    assert "test_open" in str(kept)


def test_what_is_kept_still_passes(results, folder):
    for name in STRIPPED:
        write(folder / f"suite_{name}", results[f"suite_{name}"])
    assert " 10 passed" in succeed(sys.executable, "-m", "pytest", cwd=folder).text


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_stripped_is_refused_with_its_line(name, results):
    refusal = results[f"suite_{name}"]
    assert refusal.startswith(f"tests/grading/test_{name}.py, line ")
    assert REFUSED[name][1] in refusal
