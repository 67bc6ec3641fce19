import queue
import signal
import threading
from contextlib import suppress

import psutil
import pytest
from harness import AUTOGRADER, started, wait_until, write
from scenarios.scenario import LONG
from toy import toy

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
    with started(AUTOGRADER, "grade", work / "toy.py", "--watch", cwd=folder / "toy") as process:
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
