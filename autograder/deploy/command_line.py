"""What the instructor's command and the student's check.py have in common."""

import argparse
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.common import system
from autograder.common.errors import GraderFault, UsageError
from autograder.common.text import printable

if TYPE_CHECKING:
    from autograder.report.outputs import Outputs


def _name(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("give the name of a function")
    return text.strip()


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--json", type=Path, metavar="FILE", help="write Gradescope's results format"
    )
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="write the feedback as a web page"
    )
    parser.add_argument("--only", type=_name, metavar="FUNCTION", help="grade just this one")
    parser.add_argument(
        "--all", action="store_true", help="show every check, and what the code printed"
    )
    parser.add_argument("--watch", action="store_true", help="grade again on each save")


def outputs_for(options: argparse.Namespace) -> "Outputs":
    from autograder.report.outputs import Outputs

    for path in (options.json, options.html):
        if path and path.suffix.lower() in (".py", ".ipynb"):
            raise UsageError(f"{path} looks like code, so the report is not written over it.")
    show_hidden = getattr(options, "show_hidden", False)
    return Outputs(options.json, options.html, show_hidden, options.all, options.only or "")


def exit_status(command: Callable[[], int]) -> int:
    """Run a command, and turn each way of not finishing into a message and a status."""
    system.tune_process()
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it clears up too.
    try:
        return command()
    except KeyboardInterrupt:
        return 130
    except GraderFault as fault:
        message = f"The assignment or the grader is at fault: {fault}"
    except (UsageError, OSError) as error:
        message = str(error)
    print(printable(message), file=sys.stderr)
    return 2
