"""Stand in for a Python on Linux 5.19 to 6.1, whose Landlock (ABI 2) cannot deny truncation.

It takes Python's own command line, and each worker that it starts is another of the same. With
--nor-seccomp first, workers get no seccomp filter either.
"""

import os
import runpy
import subprocess
import sys

import landlock.plumbing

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
if arguments[0] == "-m":
    sys.argv = arguments[1:]
    runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
else:
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")
