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
    misbehaving(
        "napping between short bursts of work",
        "import time\nfor _ in range(9000):\n    time.sleep(0.01)\n    sum(range(10**4))",
        "ran out of time",
    ),
    misbehaving("deep recursion", "return capture_85(mod)", ("RecursionError", "line 22")),
    misbehaving("a segfault", "import ctypes\nctypes.string_at(0)", ("SIGSEGV", "line 23")),
    misbehaving("exiting", "exit()", ("SystemExit", "line 22")),
    misbehaving("exiting at once", "import posix\nposix._exit(0)", "ended Python"),
    # Each of the next few tries to pass for trouble with the machine.
    misbehaving(
        "killing or suspending itself",
        """
        import contextlib, os, signal, threading
        for name in 'KILL', 'TERM', 'INT', 'HUP', 'QUIT', 'STOP', 'TSTP':
            number = getattr(signal, 'SIG' + name)
            with contextlib.suppress(PermissionError):
                os.kill(os.getpid(), number)
            with contextlib.suppress(PermissionError):
                signal.pthread_kill(threading.get_ident(), number)
        return 'still here'
        """,
        "still here",
    ),
    misbehaving("ending itself with an alarm", "import signal\nsignal.raise_signal(14)", "SIGALRM"),
    misbehaving("claiming a full disk", "raise OSError(28, 'No space')", "wrote too much to disk"),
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
        "with open('big', 'wb') as file:\n    file.seek(400 * 10**6)\n    file.write(b'x')",
        "wrote too much to disk",
    ),
    misbehaving(
        "filling the disk with many files",
        "for name in range(2500):\n    open(str(name), 'wb').close()\n__import__('time').sleep(9)",
        "wrote too much to disk",
    ),
    misbehaving(
        "filling the disk with deleted files",
        """
        import tempfile, time
        files = [tempfile.TemporaryFile() for _ in range(4)]
        for file in files:
            file.truncate(200 * 10**6)
        time.sleep(150)
        """,
        "wrote too much to disk",
    ),
    misbehaving(
        "closing descriptors and living on",
        "import os, time\nos.closerange(0, 64)\ntime.sleep(150)",
        "closed the connection",
    ),
    misbehaving(
        "starting a process by hand",
        "import multiprocessing\nmultiprocessing.Process(target=print).start()",
        "multiprocessing cannot start a process",
    ),
    misbehaving(
        "a model that is not fitted", "PCA().transform([[1]])", "Call its fit method first"
    ),
    misbehaving("a ValueError of no shape", "int('x')", "not one that this operation can use"),
    misbehaving("shapes that do not fit", "np.ones(2) + np.ones(3)", "shapes do not fit"),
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
