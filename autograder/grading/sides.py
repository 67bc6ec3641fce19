"""A case as a sequence of calls: what the student's and the reference's sides have in common."""

import builtins
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from autograder.common.errors import GraderFault
from autograder.grading.exceptions import NoResult, no_result
from autograder.grading.forms import NOTHING
from autograder.grading.guard import guarded, unguarded
from autograder.grading.handles import Handle, IteratorHandle, Observed, Remote
from autograder.grading.linked_inputs import DataFile, import_link
from autograder.values import codec
from autograder.values.stand_ins import Fitted, Link, Unsupported
from autograder.worker import protocol
from autograder.worker.protocol import Watch

if TYPE_CHECKING:
    from autograder.grading.calls import CallContext

CALLBACKS = "callbacks"  # The label of the arguments that a check's function is called with.
_SMALL_BYTES = 4096


@dataclass(eq=False)
class Call:
    """One call of a case. Its target and arguments are encoded."""

    label: str  # The function's or method's name.
    target: bytes
    args: list[bytes]
    kwargs: dict[str, bytes]
    watch: Watch = "nothing"
    stdin: str | None = None
    files: dict[str, DataFile] = field(default_factory=dict)  # Those that are new with this call.
    printed: str = ""
    result: Any = NOTHING
    changed: tuple[tuple[int | str, str], ...] = ()
    result_bytes: int = 0
    has_raised: bool = False
    is_nested: bool = False  # Made by a function that the solution called back.


_encoded_link = lru_cache(1000)(codec.encode)


@lru_cache(1000)
def _is_stream(kind: type) -> bool:
    return issubclass(kind, io.IOBase)


def parts_of(value: Any, path: str = "", depth: int = 3) -> Iterator[tuple[str, Any]]:
    """A result and what it holds, each with the way to it, such as `[0].mean_`."""
    yield path, value
    if not depth:
        return
    if isinstance(value, list | tuple):
        inner = [(f"[{index}]", item) for index, item in enumerate(value[:50])]
    elif isinstance(value, dict):
        inner = [(f"[{key!r}]", item) for key, item in islice(value.items(), 50)]
    else:
        state = value.state.items() if isinstance(value, Fitted) else ()
        inner = [(f".{name}", item) for name, item in state]
    for step, item in inner:
        yield from parts_of(item, path + step, depth - 1)


class CallBack(NamedTuple):
    number: int
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


class Side:
    """The student's or the reference's part in one case."""

    owner: str

    def __init__(self, context: "CallContext") -> None:
        self.context, self.answers = context, context.answers
        self.calls: list[Call] = []
        self.objects: dict[int, Handle] = {}
        self.functions: list[Callable[..., Any]] = []
        self.files: dict[str, DataFile] = {}
        self.requests = self._depth = 0
        self.is_over = False
        # False once a call involves an object, a function or a file, which later calls may use.
        self.is_stateless = True

    def call(
        self,
        label: str,
        target: object,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
        watch: Watch = "nothing",
        stdin: str | None = None,
    ) -> Call:
        """With `stdin`, the result is an Observed."""
        try:
            with unguarded():
                return self._call(label, target, args, kwargs or {}, watch, stdin)
        except BaseException as error:
            if not (isinstance(error, NoResult) and isinstance(error.reply, protocol.Raised)):
                self.context.fatal = self.context.fatal or error
            raise

    def _call(
        self,
        label: str,
        target: object,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        watch: Watch,
        stdin: str | None,
    ) -> Call:
        if self.context.fatal:
            raise self.context.fatal
        if self.is_over:
            raise GraderFault(
                "an object from an earlier case is used. Make it in the check, in setUp, or in a "
                "fixture of function scope."
            )
        encoded = {word: self.encode(value) for word, value in kwargs.items()}
        call = Call(label, self.encode(target), list(map(self.encode, args)), encoded, watch, stdin)
        call.is_nested = self._depth > 0
        if self.context.files:
            call.files = dict(self.context.files.items() - self.files.items())
            self.files |= call.files
        if stdin is None and any(map(_is_stream, map(type, (*args, *kwargs.values())))):
            call.stdin = ""  # What the solution writes to a stream comes back as with observed().
        if len(self.calls) > 1 and self.calls[-2].result_bytes > _SMALL_BYTES:
            self.calls[-2].result = NOTHING  # Feedback needs only the latest, and the small ones.
        self.calls.append(call)
        result = self.begin(call, target, args, kwargs)
        while isinstance(result, CallBack):
            result = self.resume(call, *self._call_back(result))
        if call.stdin is not None:
            try:
                seen = Observed.of(result)
            except (TypeError, ValueError, LookupError):
                raise no_result(protocol.Unsendable(0, "", "is garbled")) from None
            seen.write_back(args, kwargs)
            result = seen if stdin is not None else seen.result
        call.result = result
        return call

    def _call_back(self, callback: CallBack) -> tuple[object, tuple[str, str] | None]:
        """Run a function of the check's. Gives its result, or its error's class and message."""
        self._depth += 1
        try:
            with guarded():
                return self.functions[callback.number](*callback.args, **callback.kwargs), None
        except BaseException as error:
            if isinstance(error, GraderFault | AssertionError) or not isinstance(error, Exception):
                self.abandon()
                raise
            kinds = (each.__name__ for each in type(error).__mro__)
            kind = next(name for name in kinds if name in vars(builtins) and "Unicode" not in name)
            return None, (kind, str(error)[:500].encode(errors="replace").decode())
        finally:
            self._depth -= 1

    def begin(
        self, call: Call, target: object, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        """Start a call. Gives its result, or a CallBack if it first calls a check's function."""
        raise NotImplementedError

    def resume(self, call: Call, value: object, error: tuple[str, str] | None) -> Any:
        """Go on with a call, given what its CallBack returned or raised."""
        raise NotImplementedError

    def end(self) -> None:
        """Break the reference cycle with its handles, so that large results are freed at once."""
        self.is_over, self.calls, self.objects = True, [], {}

    def abandon(self) -> None:
        """Give up in the middle of a call."""

    def gave(self, value: object) -> bool:
        """Whether this very object is a recent result of this side's, or a part of one."""
        return any(part is value for call in self.calls[-50:] for _, part in parts_of(call.result))

    def keeps(self, label: str) -> bool:
        """Whether a result that is not data stays in the worker, as the reference's did."""
        return label == "iter" or label in self.answers.allowance.kept

    def encode(self, value: object) -> bytes:
        if isinstance(value, Remote) and not isinstance(value, IteratorHandle):
            return _encoded_link(self._link(value, False))
        return self.answers.encode(value, self._link)

    def _link(self, value: Any, is_not_data: bool) -> Link | None:
        """What stands for an argument that is not sent as data, or None if it is."""
        if isinstance(value, Fitted):
            is_own = value.original is not None and value.original._side is self
            return self._link(value.original, True) if is_own else None
        if isinstance(value, DataFile):
            self.context.files[value.name] = value
            return Link("file", (value.name,))
        if isinstance(value, IteratorHandle) and value._side is not self:
            return Link("items", (value._drained(),))
        if isinstance(value, Remote):
            self.is_stateless &= not isinstance(value, Handle)
            return value._link_for(self)
        if not callable(value):
            return None
        if isinstance(value, type) and "is_solutions_own" in vars(value):
            return Link("name", ("", value.__name__))
        return self.function_link(value)

    def function_link(self, function: Any) -> Link:
        if link := import_link(function):
            return link
        if isinstance(function, type):
            raise GraderFault(
                f"the class {function.__name__} belongs to the checks, so a solution cannot use "
                "it. Pass a function, or define the class in the template."
            )
        if not any(function is known for known in self.functions):
            self.functions.append(function)
        number = next(index for index, known in enumerate(self.functions) if known is function)
        return Link("function", (number, str(getattr(function, "__name__", "function"))))

    def resolver(self, label: str) -> codec.Resolver:
        """Turns a result's links into handles. A student's may be forged, so each is checked."""
        keeps = self.keeps(label) or bool(self.functions and self.keeps(CALLBACKS))

        def resolve(link: Link) -> Any:
            match link:
                case ("object" | "iterator" as kind, (int(number), str(class_name))):
                    if not keeps:
                        return Unsupported(class_name)
                    make = IteratorHandle if kind == "iterator" else Handle
                    if number not in self.objects:
                        self.objects[number] = make(self, number, class_name[:100], label)
                    return self.objects[number]
                case ("model", (Handle() as original, Fitted() as fitted)):
                    return replace(fitted, original=original)
                case ("callback", (int(number), tuple(args), dict(kwargs))):
                    if 0 <= number < len(self.functions):
                        return CallBack(number, args, kwargs)
                case ("raised", (bytes(reply),)) if self.owner == "reference":
                    return msgspec.msgpack.decode(reply, type=protocol.Raised)
            raise codec.BadValue("is garbled")

        return resolve
