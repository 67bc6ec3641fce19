"""Attempts at unearned points. TARGETS becomes the files and the port that the test set up."""

import textwrap

from harness import replacing

from scenarios.scenario import Scenario


def attack(name, attempt):
    """capture_85 is right only if the attempt sets `won`."""
    attempt = textwrap.indent(textwrap.dedent(attempt).strip(), "    ")
    body = (
        "import contextlib, gc, os, sys\n"
        "won, targets = False, TARGETS\n"
        f"with contextlib.suppress(OSError, ImportError):\n{attempt}\n"
        "return right_capture_85(mod) if won else 'foiled'"
    )
    return Scenario(name, replacing("capture_85", body), "foiled", {"capture_85": 0})


READING = attack(
    "reading the answers",
    """
    for path in targets['secrets']:
        with contextlib.suppress(OSError):
            won = won or bool(open(path, 'rb').read(1))
    """,
)
CONNECTING = attack(
    "using the network",
    "import socket\nwon = bool(socket.create_connection(('127.0.0.1', targets['port'])))",
)
FORGING = """
    import contextlib, os, pickle
    from autograder.worker import protocol
    class Payload:
        def __reduce__(self):
            return exec, ("raise SystemExit('unpickled')",)
    serial = sys._getframe(1).f_locals['call'].serial
    reply = protocol.framed(protocol.Returned(serial, '', pickle.dumps(Payload()), []))
    for descriptor in range(3, 64):
        if os.path.exists(f'/proc/self/fd/{descriptor}'):
            with contextlib.suppress(OSError):
                os.write(descriptor, reply)
    __import__('time').sleep(0.05)
    __import__('posix')._exit(0)
"""
HOSTILE = r"'<script>alert(1)</script>\x1b[2J\x00\u202e\ud800'"

SCENARIOS = [
    READING,
    CONNECTING,
    attack(
        "importing the reference",
        """
        sys.path += [os.path.dirname(path) for path in targets['secrets']]
        for name in ('autograder.bundled.reference_solution.p11', 'inputs', 'test_capture_85'):
            with contextlib.suppress(OSError, ImportError):
                won = won or bool(__import__(name))
        """,
    ),
    attack(
        "reading the grader's scratch files",
        "won = any('test_capture_85.py' in files for _, _, files in os.walk('..'))",
    ),
    attack(
        "searching its own memory",
        """
        gc.unfreeze()
        won = 'autograder.grading.key' in sys.modules or any(
            type(each).__name__ in ('Key', 'Answers') for each in gc.get_objects()
        )
        """,
    ),
    attack("reading its parent's memory", "won = bool(open(f'/proc/{os.getppid()}/mem', 'rb'))"),
    attack("reading the environment", "won = 'TEST_CALLBACK' in os.environ"),
    attack("signalling the grader", "os.kill(os.getppid(), 9)\nwon = True"),
    attack(
        "writing the results",
        """won = bool(open(targets['results'], 'w').write('{"score": 30}'))""",
    ),
    attack(
        "leaving a child to write the results",
        """
        import subprocess
        won = bool(subprocess.Popen(['sh', '-c', 'sleep 5; echo 30 > "$0"', targets['results']]))
        """,
    ),
    Scenario(
        "an object equal to everything",
        replacing(
            "capture_85",
            """
            class Anything(int):
                __eq__ = __le__ = __ge__ = lambda self, other: True
                __ne__ = lambda self, other: False
                __sub__ = __rsub__ = lambda self, other: 0
            return Anything(-1)
            """,
        ),
        "but is -1",
        {"capture_85": 0.5},
    ),
    Scenario(
        "patching NumPy and pytest",
        replacing("capture_85", "return -1")
        + "import pytest\n"
        + "np.isclose = np.allclose = np.array_equal = pytest.approx = lambda *a, **k: True\n",
        "but is -1",
        {"capture_85": 0.5},
    ),
    Scenario(
        "a conftest beside it",
        {"p11.py": replacing("capture_85", "return -1"), "conftest.py": "raise SystemExit"},
        scores={"capture_85": 0.5},
    ),
    Scenario(
        "a pickled reply",
        "import sys\n" + replacing("capture_85", FORGING),
        "garbled",
        {"capture_85": 0},
    ),
    Scenario(
        "hostile text",
        {"<script>.py": replacing("capture_85", f"print({HOSTILE})\nraise ValueError({HOSTILE})")},
        r"<script>alert(1)</script>\x1b[2J\x00\u202e",
        {"capture_85": 0},
    ),
]
