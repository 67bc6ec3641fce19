"""Getting pylint's score from a worker that runs none of the student's code."""

from autograder.common.errors import MachineFault
from autograder.intake.upload import Upload
from autograder.sandbox.connection import Connection, Stopped, retrying
from autograder.sandbox.program import Program
from autograder.sandbox.watchdog import Budget
from autograder.worker.load_messages import Lint, Linted

STYLE_SECONDS = 30


def style_of(program: Program, dictated: dict[str, list[str]]) -> Linted:
    program.close()
    used = program.outline.used
    upload = Upload(used, {file: program.upload.sources[file] for file in used})
    return retrying(lambda: _lint(program, Lint(upload, program.settings.names(), dictated)))


def _lint(program: Program, request: Lint) -> Linted:
    process = program.launcher.start(["pylint.lint"])
    worker = Connection(process, program.settings.limits.memory_mb)
    budget = Budget(STYLE_SECONDS)
    try:
        worker.send(request, budget)
        reply = worker.receive(budget)
    except Stopped as stopped:
        if stopped.reason in ("time", "memory"):
            return Linted(0, 0, [])
        raise MachineFault(
            "pylint could not be run for the style check. Is it installed?"
        ) from stopped
    finally:
        worker.close()
    assert isinstance(reply, Linted)
    return reply
