"""Carrying out a check's calls on the loaded solution."""

import builtins
import importlib
import io
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial, reduce
from types import FunctionType, ModuleType
from typing import Any

from autograder.values import codec
from autograder.values.stand_ins import Link, as_fitted_data
from autograder.worker import protocol
from autograder.worker.endless_loops import Lookout
from autograder.worker.figures import figures_drawn
from autograder.worker.load import Loader
from autograder.worker.messages import Message
from autograder.worker.protocol import Call, Resume
from autograder.worker.raised import describe
from autograder.worker.surroundings import Chance, Console, Folder

_ABSENT = object()
_link_in = lru_cache(64)(codec.decode)  # What is called is always a link, and seldom a new one.
_BUILT_IN_DATA = (list, tuple, dict, set, frozenset, str, bytes, int, float)


class _Undefined(BaseException):
    pass


class Caller:
    def __init__(
        self,
        loader: Loader,
        console: Console,
        lookout: Lookout,
        send: Callable[[Message], None],
        receive: Callable[[], object],
    ) -> None:
        self.loader, self.console, self.send, self.receive = loader, console, send, receive
        self.folder, self.chance, self.lookout = Folder(), Chance(), lookout
        self.serial = self.case = 0
        self.calls: list[Call] = []  # Under way: a callback may call the solution in turn.
        self.one_callback_at_a_time = threading.RLock()
        self.own_classes: dict[type, bool] = {}  # The answers of _is_own.
        # These last until the case ends.
        self.objects: list[Any] = []
        self.numbers: dict[int, int] = {}  # Of those objects, by id.
        self.replaced: dict[tuple[str, str], Any] = {}
        self.watched_result: dict[int | str, Any] = {}

    def answer(self, call: Call) -> None:
        self.serial = call.serial
        self.calls.append(call)
        reply: Message
        try:
            if call.case != self.case:
                self._begin_case(call.case)
            value, changed = self._carry_out(call)
            reply = protocol.Returned(self.serial, self.console.printed(), value, changed[:20])
        except _Undefined as name:
            reply = protocol.Missing(self.serial, "", str(name))
        except codec.BadValue as reason:
            reply = protocol.Unsendable(self.serial, self.console.printed(), str(reason))
        except BaseException as error:
            reply = self._raised(error)
        if endless := self.lookout.end_call():
            reply = self._raised(endless)
        self.calls.pop()
        self.send(reply)

    def _raised(self, error: BaseException) -> protocol.Raised:
        described = describe(error, self.loader.upload.sources)
        return protocol.Raised(self.serial, self.console.printed(), described, _details(error))

    def _begin_case(self, case: int) -> None:
        self.case, self.objects, self.numbers, self.watched_result = case, [], {}, {}
        self.folder.end_case()
        self.chance.rewind()
        for module, name in list(self.replaced):
            self._restore(module, name)

    def _carry_out(self, call: Call) -> tuple[bytes, list[tuple[int | str, str]]]:
        """The encoded result, and each watched argument and attribute that the call changed."""
        while call.files:  # Each is dropped once written, as it counts against the memory limit.
            name = next(iter(call.files))
            self.folder.lay_out(name, self._decode(call.files.pop(name)))
        target = self._resolve(_link_in(call.target))
        args = list(map(self._decode, call.args))
        kwargs = {name: self._decode(value) for name, value in call.kwargs.items()}
        call.args.clear()  # A large input is then in memory only once.
        watched = self.watched_result if call.watch == "earlier result" else {}
        if call.watch == "arguments":
            watched = dict([*enumerate(args), *kwargs.items()])
        before = {where: _snapshot(value) for where, value in watched.items()}
        if call.stdin is None:
            sent = result = target(*args, **kwargs)
        else:
            self.console.reset(call.stdin, call.room)
            stamps = self.folder.stamps_before_a_call()
            if self._is_script(call.target):
                target = partial(_exit_status, target)
            with figures_drawn() as figures:
                result = target(*args, **kwargs)
            files = self.folder.written_since(stamps)
            sent = [result, self.console.stdout(), files, figures, args, kwargs]
        is_lazy = sent is result and _is_iterator(result) and not self._is_part(type(result))
        if call.keeps and is_lazy:  # It may be endless, so the check reads it item by item.
            sent = self._keep(result, "iterator")
        # Encoding runs the student's code too, if what came back is a generator.
        value = self._encode(sent, call.keeps)
        if call.watch == "this result":
            self.watched_result = {"": result}
        return value, [
            (where, part)
            for where, parts in before.items()
            for part in sorted({part for part, _ in parts ^ _snapshot(watched[where])})
        ]

    def _encode(self, value: object, keeps: bool) -> bytes:
        call = self.calls[-1]
        link = self._link if keeps else None
        return codec.encode(value, trusted=call.is_reference, room=call.room, link=link)

    def _link(self, value: Any, is_not_data: bool) -> Link | None:
        if is_not_data or self._is_own(value):
            return self._keep(value)
        fitted = as_fitted_data(value) if hasattr(type(value), "get_params") else None
        return Link("model", (self._keep(value), fitted)) if fitted else None

    def _is_own(self, value: Any) -> bool:
        """Whether it is of a class that the solution defines, and is used for more than data."""
        kind = type(value)
        if kind not in self.own_classes:
            self.own_classes[kind] = (
                self._is_part(kind)
                if issubclass(kind, _BUILT_IN_DATA)
                else self._is_defined_in_upload(kind) and not hasattr(kind, "get_params")
            )
        return self.own_classes[kind]

    def _is_script(self, target: bytes) -> bool:
        part = self.loader.settings.functions.get(_link_in(target).parts[-1])
        return bool(part and part.script)

    def _is_part(self, kind: type) -> bool:
        return kind.__name__ in self.loader.settings.functions

    def _is_defined_in_upload(self, kind: type) -> bool:
        methods = (each for cls in kind.__mro__ for each in vars(cls).values())
        files = (each.__code__.co_filename for each in methods if isinstance(each, FunctionType))
        return any(file in self.loader.upload.sources for file in files)

    def _keep(self, value: object, kind: str = "object") -> Link:
        if id(value) not in self.numbers:
            self.numbers[id(value)] = len(self.objects)
            self.objects.append(value)
        return Link(kind, (self.numbers[id(value)], type(value).__name__[:100]))

    def _decode(self, data: bytes) -> Any:
        return codec.decode(data, live=True, resolve=self._resolve)

    def _resolve(self, link: Link) -> Any:
        match link:
            case ("name", (module, name)):
                return self._look_up(module, name)
            case ("object", (number,)):
                return self.objects[number]
            case ("import", (module, name)):
                return reduce(getattr, name.split("."), importlib.import_module(module))
            case ("function", (number, name)):
                return self._function_calling_back(number, name)
            case ("action", (name,)):
                return getattr(self, f"_{name}")
        return link.parts[0]  # A "file" link's name, or an "items" link's list.

    def _function_calling_back(self, number: int, name: str) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            with self.one_callback_at_a_time:
                callback = Link("callback", (number, args, kwargs))
                value = self._encode(callback, self.calls[-1].callbacks_keep)
                self.send(protocol.Returned(self.serial, "", value, []))
                while isinstance(request := self.receive(), Call):
                    self.answer(request)
                assert isinstance(request, Resume)
                self.serial = request.serial
            if request.error:
                raise vars(builtins)[request.error[0]](request.error[1])
            return self._decode(request.value)

        function.__name__ = function.__qualname__ = name
        return function

    def _look_up(self, module: str, name: str) -> Any:
        try:
            if (module, name) in self.replaced or name not in self.loader.settings.functions:
                return self.loader.namespace(module)[name]
            return self.loader.part(name)
        except KeyError:
            raise _Undefined(name) from None

    # The actions that a check can ask for. _resolve finds them by name.

    def _read(self, variable: object) -> object:
        return self.loader.as_variable(variable)

    def _replace(self, module: str, name: str, value: object) -> None:
        names = self.loader.namespace(module)
        self.replaced.setdefault((module, name), names.get(name, _ABSENT))
        names[name] = value

    def _restore(self, module: str, name: str) -> None:
        names = self.loader.namespace(module)
        names[name] = self.replaced.pop((module, name), names.get(name, _ABSENT))
        if names[name] is _ABSENT:
            del names[name]

    def _source(self, name: str) -> str:
        if not name:
            return self.loader.upload.sources[self.loader.main].text
        try:
            return self.loader.source_of(name)
        except KeyError:
            raise _Undefined(name) from None

    def _kinds_of_names(self, module: str) -> dict[str, str]:
        return {
            name: _kind(value)
            for name, value in self.loader.namespace(module).items()
            if not name.startswith("_") and not isinstance(value, ModuleType)
        }


def _exit_status(script: Callable[..., None], *arguments: object) -> int:
    try:
        script(*arguments)
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else 1
    return 0


def _is_iterator(value: object) -> bool:
    return isinstance(value, Iterator) and not isinstance(value, io.IOBase)


def _kind(value: object) -> str:
    if isinstance(value, type):
        return "exception" if issubclass(value, BaseException) else "class"
    return "function" if callable(value) else "variable"


def _details(error: BaseException) -> bytes:
    with suppress(Exception):
        room = protocol.MAX_DETAILS_BYTES // 2
        return codec.encode([error.args, vars(error)], room=room)
    return b""


def _snapshot(value: object) -> set[tuple[str, bytes]]:
    """The value encoded, to detect a change. An estimator has an entry for each attribute."""
    parts = vars(value) if hasattr(type(value), "get_params") else {"": value}
    encode = partial(codec.encode, link=_state)
    try:
        return {(name[:100], encode(part)) for name, part in parts.items()}
    except codec.BadValue:
        return set()


def _state(value: object, is_not_data: bool) -> Link | None:
    if _is_iterator(value):  # Reading would use it up.
        return Link("iterator", ())
    has_state = is_not_data and not callable(value)
    return Link("state", (getattr(value, "__dict__", None),)) if has_state else None
