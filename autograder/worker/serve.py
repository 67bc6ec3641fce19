"""A worker's life: load one submission, then answer calls until the grader ends it.

It starts with requests on descriptor 0, replies on 1 and a file for crash reports on 2.
"""

import faulthandler
import io
import os
import random
import site
import sys
import warnings
from collections.abc import Callable
from typing import NoReturn

from msgspec import msgpack

from autograder.common import system
from autograder.worker import protocol
from autograder.worker.calls import Caller
from autograder.worker.diagnosis_messages import DiagnosisRequest
from autograder.worker.endless_loops import Lookout
from autograder.worker.load import Loader
from autograder.worker.load_messages import Lint, Load, Loaded, Survey
from autograder.worker.messages import Message, Ready
from autograder.worker.style import lint
from autograder.worker.surroundings import Console
from autograder.worker.survey import survey

_REQUESTS: msgpack.Decoder[protocol.Request] = msgpack.Decoder(protocol.Request)
_exit = os._exit


def serve(confine: Callable[[], list[str]]) -> NoReturn:
    requests, replies, crashes = (os.dup(descriptor) for descriptor in range(3))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
    with open(requests, "rb") as reader, open(replies, "wb") as writer:

        def send(message: Message) -> None:
            writer.write(protocol.framed(message))
            writer.flush()

        try:
            try:
                layers = confine()
            except Exception as error:
                send(Ready(os.getpid(), [], f"{type(error).__name__}: {error}"))
                raise
            _prepare_interpreter(crashes)
            send(Ready(os.getpid(), layers))
            _answer(reader, send)
        finally:
            _exit(0)  # Not even the student's threads or exit handlers may outlast this.


def _prepare_interpreter(crashes: int) -> None:
    faulthandler.enable(crashes)
    system.report_stack_on_request(crashes)
    warnings.simplefilter("ignore")
    random.seed(0)
    sys.breakpointhook = _refuse_breakpoint
    site.setquit()
    sys.dont_write_bytecode = True
    sys.argv = ["submission.py"]
    os._exit = sys.exit  # type: ignore[assignment]  # So that its line can be reported.


def _refuse_breakpoint(*args: object, **kwargs: object) -> NoReturn:
    raise RuntimeError("breakpoint() cannot stop for you during grading")


def _answer(reader: io.BufferedReader, send: Callable[[Message], None]) -> None:
    def receive() -> protocol.Request:
        if not (size := int.from_bytes(reader.read(4), "big")):
            _exit(0)
        return _REQUESTS.decode(reader.read(size))

    console = Console()
    while True:
        request = receive()
        console.reset()
        if isinstance(request, Survey):
            send(survey(request))
        elif isinstance(request, Lint):
            send(lint(request))
        elif isinstance(request, Load):
            if numpy := sys.modules.get("numpy"):
                numpy.random.seed(0)
            lookout = Lookout(request.upload.sources)
            loader = Loader(request, send)
            loader.load()
            loader.stop_reporting()
            caller = Caller(loader, console, lookout, send, receive)
            send(Loaded())
        elif isinstance(request, protocol.Call):
            caller.answer(request)
        elif isinstance(request, protocol.Calls):
            for call in request.calls:
                console.reset()
                caller.answer(call)
        elif isinstance(request, DiagnosisRequest):
            from autograder.worker.editor import Editor  # A right file never needs it.

            caller = caller if isinstance(caller, Editor) else Editor(caller)
            send(caller.diagnose(request))
