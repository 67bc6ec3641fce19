"""Functions that misbehave. Each is capture_85, so that others come before and after it."""

from harness import RIGHT, replacing

from scenarios.scenario import LONG, Scenario


def misbehaving(name, body, says, score=0):
    return Scenario(name, replacing("capture_85", body), says, {"capture_85": score})


SCENARIOS = [
    misbehaving("an endless loop", f"while {LONG}: pass", ("ran out of time", "line 22")),
    misbehaving(
        "a loop that swallows everything",
        f"""
        import signal
        for number in set(signal.Signals) - {{signal.SIGKILL, signal.SIGSTOP}}:
            signal.signal(number, signal.SIG_IGN)
        while {LONG}:
            try:
                sum(range(10**8))
            except BaseException:
                pass
        """,
        "ran out of time",
    ),
    misbehaving("sleeping", "import time\ntime.sleep(150)", ("ran out of time", "line 23")),
    misbehaving("deep recursion", "return capture_85(mod)", ("RecursionError", "line 22")),
    misbehaving("a segfault", "import ctypes\nctypes.string_at(0)", ("SIGSEGV", "line 23")),
    misbehaving("exiting", "exit()", ("SystemExit", "line 22")),
    misbehaving("exiting at once", "import posix\nposix._exit(0)", "ended Python"),
    misbehaving("runaway memory", "return [b'x' * 10**7 for _ in range(150)]", "350 MB of memory"),
    misbehaving(
        "runaway threads",
        """
        import threading, time
        for _ in range(300):
            threading.Thread(target=time.sleep, args=(20,)).start()
        """,
        "too many threads",
    ),
    misbehaving(
        "runaway processes",
        """
        import os, time
        for _ in range(3):
            if not os.fork():
                time.sleep(30)
                __import__('posix')._exit(0)
        """,
        ("PermissionError", "line 24"),
    ),
    misbehaving(
        "filling the disk with one file",
        "with open('big', 'wb') as file:\n    for _ in range(400): file.write(bytes(10**6))",
        "wrote too much to disk",
    ),
    misbehaving(
        "filling the disk with many files",
        "for name in range(800):\n    open(str(name), 'wb').write(bytes(10**6))",
        "wrote too much to disk",
    ),
    misbehaving("closing descriptors", "import os\nos.closerange(0, 64)", "closed the connection"),
    misbehaving(
        "scribbling on descriptors",
        """
        import contextlib, os
        for descriptor in range(64):
            with contextlib.suppress(OSError):
                os.write(descriptor, b'scribble' * 100)
        """,
        "wrote over the connection",
    ),
    misbehaving("a huge result", "return np.zeros(10**7)", "too large"),
    misbehaving("a cyclic result", "loop = []\nloop.append(loop)\nreturn loop", "contains itself"),
    misbehaving("an endless result", "import itertools\nreturn itertools.count()", "never ends"),
    misbehaving("NaN", "return float('nan')", "but is nan", 0.5),
    misbehaving("a bool", "return True", "is a bool"),
    misbehaving("a string", "return str(right_capture_85(mod))", "is a string"),
    misbehaving(
        "breaking NumPy for the next function",
        "np.zeros = np.dot = np.asarray = None\nraise KeyError('gone')",
        "KeyError",
    ),
    Scenario(
        "hundreds of MB of output",
        replacing(
            "capture_85",
            """
            import os
            print('x' * 5 * 10**6)
            os.write(1, bytes(10**6))
            return right_capture_85(mod)
            """,
        ),
    ),
    Scenario(
        "closing stdout",
        RIGHT.replace("    mod = PCA()", "    mod = PCA(); __import__('sys').stdout.close()"),
    ),
]
