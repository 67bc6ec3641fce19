"""The `autograder` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import gc
import importlib
import sys
from pathlib import Path
from typing import NoReturn

from autograder.deploy.command_line import add_output_options, exit_status

LAYOUTS = ("gradescope", "canvas", "moodle", "blackboard", "brightspace", "plain")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number from 1 up")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="autograder", description="Grade, audit and package programming assignments."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        if name != "new":
            added.add_argument(
                "--assignment",
                type=Path,
                metavar="DIR",
                help="default: the current folder if it is an assignment, else Program 11",
            )
        if name.startswith("grade"):
            added.add_argument("--show-hidden", action="store_true", help="show hidden checks too")
            added.add_argument(
                "--trust", action="store_true", help="run the code even if unconfined"
            )
        return added

    grade = command("grade", "grade one submission")
    grade.add_argument("path", type=Path, metavar="PATH", help="a file, notebook, folder or zip")
    add_output_options(grade)

    whole = command("grade-class", "grade a class from its download")
    whole.add_argument("export", type=Path, metavar="EXPORT", help="a zip or folder")
    whole.add_argument("--out", type=Path, metavar="DIR", required=True, help="where results go")
    whole.add_argument(
        "--gradebook", type=Path, metavar="FILE", help="the LMS's gradebook export, to fill in"
    )
    whole.add_argument("--column", metavar="HEADING", help="default: the assignment's title")
    whole.add_argument(
        "--points",
        choices=("scale", "keep"),
        help="what to do with the scores if the column is out of another total",
    )
    whole.add_argument(
        "--due", metavar="TIME", help="mark late work and apply the rules, e.g. 2027-03-10T23:59"
    )
    whole.add_argument(
        "--layout", type=str.lower, choices=LAYOUTS, help="default: decided from the file names"
    )
    whole.add_argument("--jobs", type=_positive, metavar="N", help="default: one for each core")
    whole.add_argument("--key", type=Path, metavar="ZIP", help="use a deployed autograder.zip")

    audit = command("audit", "show that the checks accept right work and catch wrong work")
    audit.add_argument(
        "--seeds", type=_positive, default=1, metavar="N", help="compare the scores over N seeds"
    )

    build = command("build", "write autograder.zip and student-kit.zip")
    build.add_argument(
        "--out", type=Path, default=Path("dist"), metavar="DIR", help="default: dist"
    )

    new = command("new", "start a new assignment")
    new.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    return parser


def main() -> NoReturn:
    options = _parser().parse_args()
    module = f"autograder.commands.{options.command.replace('-', '_')}"
    status = exit_status(lambda: importlib.import_module(module).run(options))
    gc.freeze()  # Skips the slow garbage collection at exit.
    sys.exit(status)
