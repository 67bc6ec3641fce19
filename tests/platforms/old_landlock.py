"""Stand in for a Python on Linux 5.19 to 6.1, whose Landlock (ABI 2) cannot deny truncation.

It takes Python's own command line, and each worker that it starts is another of the same. With
--nor-seccomp first, workers get no seccomp filter either.
"""

import os
import subprocess
import sys

import landlock.plumbing
from as_python import run_command_line

landlock.plumbing.landlock_abi_version = lambda: 2
arguments = sys.argv[1:]
options = [arguments.pop(0)] if arguments[0] == "--nor-seccomp" else []
if options:
    sys.modules["pyseccomp"] = None


class Popen(subprocess.Popen):
    def __init__(self, command, **more):
        if command[:4] == [sys.executable, "-S", "-X", "utf8"]:
            command = [sys.executable, HERE, *options, *command[4:]]
        super().__init__(command, **more)


HERE, subprocess.Popen = os.path.abspath(__file__), Popen
run_command_line(arguments)
