import queue
import signal
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest
from harness import AUTOGRADER, started, wait_until, write
from scenarios.scenario import LONG
from toy import toy
from toy_kit import toy_kit

MAIN = "from helper import FACTOR\ndef double(x):\n    return FACTOR * x\n"


class Screen:
    def __init__(self, process):
        self.lines = queue.Queue()
        threading.Thread(target=lambda: [*map(self.lines.put, process.stdout)], daemon=True).start()

    def next_report(self):
        text = ""
        while "Watching" not in text:
            text += self.lines.get(timeout=60).decode()
        return text


def save(path, text):
    """By renaming, as many editors do."""
    path.with_suffix(".tmp~").write_text(text)
    path.with_suffix(".tmp~").replace(path)


def test_it_follows_each_save_and_stops_cleanly(folder):
    toy(folder / "toy", settings="limits = {call_seconds = 0.5}")
    work = write(folder / "work", {"toy.py": MAIN, "helper.py": "FACTOR = 3"})
    with started(AUTOGRADER, "grade", work, "--watch", cwd=folder / "toy") as process:
        screen = Screen(process)
        assert "Now: 0 / 10" in screen.next_report()
        save(work / "helper.py", "FACTOR = 2")
        assert "Now: 10 / 10, was 0\nFixed: double (1.1)" in screen.next_report()
        save(work / "toy.py", "def double(x):\n    return (")
        assert "syntax error in toy.py, line 2" in screen.next_report()
        save(work / "toy.py", f"def double(x):\n    while {LONG}: pass")
        assert "ran out of time" in screen.next_report()
        save(work / "toy.py", MAIN)
        assert "Now: 10 / 10" in screen.next_report()
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130


def test_it_never_reports_on_a_half_saved_file(once, folder):
    def version(factor):
        return f"def double(x):\n    result = x\n    result *= {factor}\n    return result\n"

    kit = write(toy_kit(once, folder), {"toy.py": version(3)})
    with started(sys.executable, kit / "check.py", kit / "toy.py", "--watch") as process:
        screen = Screen(process)
        assert "Now: 0 / 10" in screen.next_report()
        # A slow save, in which each part is valid Python.
        with (kit / "toy.py").open("w") as file:
            for line in version(2).splitlines(keepends=True):
                time.sleep(0.4)
                file.write(line)
                file.flush()
        assert "Now: 10 / 10, was 0" in screen.next_report()
        # A save that closes the file between its parts.
        for size in (0, 10, 42, None):
            (kit / "toy.py").write_text(version(4)[:size])
            time.sleep(0.05)
        report = screen.next_report()
        assert ("Now: 0 / 10, was 10" in report, "The result should be" in report) == (True, True)
        # A file that really is empty is reported in the end.
        (kit / "toy.py").write_text("")
        assert "toy.py is empty" in screen.next_report()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_being_stopped_inside_an_endless_loop_leaves_nothing(folder, ending):
    work = write(folder / "work", {"toy.py": f"def double(x):\n    while {LONG}: pass"})
    with started(AUTOGRADER, "grade", work, "--watch", cwd=toy(folder / "toy")) as process:

        def is_looping():
            with suppress(psutil.Error):
                family = psutil.Process(process.pid).children(recursive=True)
                workers = [each for each in family if "boot.py" in str(each.parent().cmdline())]
                return any(worker.cpu_times().user > 0.5 for worker in workers)

        wait_until(is_looping)
        process.send_signal(ending)
        assert process.wait(20) == (-9 if ending == signal.SIGKILL else 130)
