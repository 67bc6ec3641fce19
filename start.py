"""Set up a private environment in .venv, then run the autograder or its tests in it.

python3 start.py grade examples/full_marks.py    any `autograder` command
python3 start.py test                            pytest, with any further arguments
python3 start.py benchmark                       the timings in docs/performance.md
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
DEFINITION = ("pyproject.toml", "requirements.in", "requirements-instructor.in")


def set_up(extras: str) -> None:
    stamp = ENVIRONMENT / f"installed{extras}"
    wanted = str(ROOT).encode() + b"".join((ROOT / name).read_bytes() for name in DEFINITION)
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This happens once and takes a minute.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    install = ["-m", "pip", "install", "--quiet", "--editable", f"{ROOT}{extras}"]
    if subprocess.call([str(PYTHON), *install], stdout=sys.stderr):
        sys.exit("The installation failed: see pip's message above.")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("Python 3.10 or newer is needed.")
    if arguments[:1] == ["test"]:
        set_up("[dev]")
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=auto", *arguments[1:]]
    elif arguments[:1] == ["benchmark"]:
        set_up("[dev]")
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "benchmarks", *arguments[1:]]
    else:
        set_up("")
        command = [str(PYTHON), "-m", "autograder", *(arguments or ["--help"])]
    if os.name == "nt":  # There, exec would not wait.
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
