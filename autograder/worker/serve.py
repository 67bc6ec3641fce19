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
from typing import Any, NoReturn

import numpy as np
from msgspec import msgpack

from autograder.common import system
from autograder.values import codec
from autograder.worker import protocol
from autograder.worker.load import Loader
from autograder.worker.load_messages import Load, Loaded, Survey
from autograder.worker.messages import MAX_PRINTED, Message, Ready
from autograder.worker.protocol import Call
from autograder.worker.survey import survey

_REQUESTS: msgpack.Decoder[protocol.Request] = msgpack.Decoder(protocol.Request)
_exit = os._exit


class _Printed(io.RawIOBase):
    """Keeps the start of what is written, and drops the rest."""

    def __init__(self) -> None:
        self.kept = b""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        if len(self.kept) <= MAX_PRINTED:
            self.kept += data[: MAX_PRINTED + 1 - len(self.kept)]
        return len(data)

    def text(self) -> str:
        return self.kept.decode(errors="replace")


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
    np.random.seed(0)
    site.setquit()
    sys.dont_write_bytecode = True
    sys.argv = ["submission.py"]
    os._exit = sys.exit  # type: ignore[assignment]  # So that its line can be reported.


def _answer(reader: io.BufferedReader, send: Callable[[Message], None]) -> None:
    while size := int.from_bytes(reader.read(4), "big"):
        request = _REQUESTS.decode(reader.read(size))
        printed = _Printed()
        sys.stdin = io.StringIO()
        sys.stdout = sys.stderr = io.TextIOWrapper(printed, "utf-8", "replace", write_through=True)
        if isinstance(request, Survey):
            send(survey(request))
        elif isinstance(request, Load):
            loader = Loader(request, send)
            loader.load()
            loader.stop_reporting()
            send(Loaded())
        else:
            send(_call(loader, request, printed))


def _call(loader: Loader, call: Call, printed: _Printed) -> Message:
    if call.function not in loader.functions:
        return protocol.Missing(call.serial, "")
    args = [codec.decode(value, live=True) for value in call.args]
    kwargs = {name: codec.decode(value, live=True) for name, value in call.kwargs.items()}
    watched: dict[int | str, Any] = dict([*enumerate(args), *kwargs.items()])
    before = {where: _parts(value) for where, value in watched.items() if call.watch_arguments}
    try:
        # Encoding runs the student's code too, if what came back is a generator.
        value = codec.encode(loader.functions[call.function](*args, **kwargs))
    except codec.BadValue as reason:
        return protocol.Unsendable(call.serial, printed.text(), str(reason))
    except BaseException as error:
        return protocol.Raised(call.serial, printed.text(), loader.describe(error))
    changed = [
        (where, part)
        for where, parts in before.items()
        for part in sorted({part for part, _ in parts ^ _parts(watched[where])})
    ]
    return protocol.Returned(call.serial, printed.text(), value, changed[:20])


def _parts(argument: object) -> set[tuple[str, bytes]]:
    """A snapshot: of each attribute for an estimator, else of the whole."""
    parts = vars(argument) if hasattr(type(argument), "get_params") else {"": argument}
    try:
        return {(name[:100], codec.encode(value)) for name, value in parts.items()}
    except codec.BadValue:
        return set()
