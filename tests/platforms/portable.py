"""Stand in for a Python that, as on Windows, has no fork, resource, POSIX signals or groups.

It takes Python's own command line, and each Python that it starts is another of the same.
"""

import faulthandler
import os
import signal
import subprocess
import sys

import psutil  # noqa: F401  (its Linux half needs what is removed below)
from as_python import run_command_line

for module, names in (
    (os, "fork killpg setsid getpgid geteuid"),
    (signal, "SIGUSR1 SIGALRM SIGXCPU alarm setitimer"),
    (faulthandler, "register"),
):
    for name in names.split():
        delattr(module, name)
sys.modules.update(dict.fromkeys(("resource", "fcntl", "pwd", "landlock", "pyseccomp")))


class Popen(subprocess.Popen):
    def __init__(self, command, **options):
        if command[0] == sys.executable and "ruff" not in command:
            command = [sys.executable, "-X", "utf8", HERE, *command[1:]]
        super().__init__(command, **options | {"start_new_session": False})


HERE, subprocess.Popen = os.path.abspath(__file__), Popen
arguments = [each for each in sys.argv[1:] if each not in ("-S", "-X", "utf8")]
run_command_line(arguments)
