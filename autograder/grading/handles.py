"""What a check holds in place of something that stays in the worker. Each use is one more call."""

import io
import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn, cast

from autograder.common.errors import GraderFault
from autograder.common.text import clip, listing
from autograder.grading.forms import Mismatch, Pending
from autograder.values.stand_ins import Link, Record, Unsupported
from autograder.worker.protocol import Watch

if TYPE_CHECKING:
    from autograder.grading.sides import Call, Side


class Remote:
    """Something of a solution's. Names here start with _, which leaves the rest to the solution."""

    _label: str

    def _current_side(self) -> "Side":
        raise NotImplementedError

    def _link_for(self, side: "Side") -> Link:
        """What stands for it as an argument of that side's."""
        raise NotImplementedError

    def _call(
        self,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        watch: Watch = "nothing",
        stdin: str | None = None,
    ) -> "Call":
        return self._current_side().call(self._label, self, args, kwargs, watch, stdin)

    def _apply(self, function: Callable[..., Any], *args: object, label: str = "") -> Any:
        return self._current_side().call(label or function.__name__, function, args).result

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(args, kwargs).result

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Libraries probe for such names.
            raise AttributeError(f"{name}: to reach a private name, write applied(getattr, ...)")
        return self._apply(getattr, self, name, label=f".{name}")

    def __setattr__(self, name: str, value: object) -> None:
        self._apply(setattr, self, name, value)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, Handle) and self._apply(isinstance, value, self) is True


class Handle(Remote):
    _side: "Side"
    _number: int
    _class: str

    def __init__(self, side: "Side", number: int, class_name: str, made_by: str) -> None:
        label = f"{made_by}()" if made_by.startswith(".") else "an object's call"
        vars(self).update(_side=side, _number=number, _class=class_name, _label=label)

    def _current_side(self) -> "Side":
        return self._side

    def __getattr__(self, name: str) -> Any:
        value = super().__getattr__(name)
        if isinstance(value, Handle) and "method" in value._class:
            vars(self)[name] = value  # Its later calls then take one request, and not two.
        return value

    def __setattr__(self, name: str, value: object) -> None:
        vars(self).pop(name, None)
        super().__setattr__(name, value)

    def _link_for(self, side: "Side") -> Link:
        if side is not self._side:
            raise GraderFault(
                f"the {self._side.owner}'s {self._class} lives in its own worker and its own case, "
                f"so this call of the {side.owner}'s cannot take it. Make one on each side."
            )
        return Link("object", (self._number,))

    def _refuse(self, *other: object) -> NoReturn:
        """Truth and comparisons are not forwarded: an object that always said True would pass."""
        problem = f"should be a plain value, but is an object of type {clip(self._class, 60)}"
        raise LeftToTheObject("the result", problem, Unsupported(self._class))

    def __eq__(self, other: object) -> bool:
        return self is other or self._refuse()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return self._number

    __bool__ = __contains__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse

    def __repr__(self) -> str:
        return f"<{self._class} object>"

    def __str__(self) -> str:
        return self._typed(str, str)  # type: ignore[no-any-return]

    def __format__(self, spec: str) -> str:
        return self._typed(str, format, spec)  # type: ignore[no-any-return]

    def __len__(self) -> int:
        return self._typed(int, len)  # type: ignore[no-any-return]

    def __iter__(self) -> Iterator[Any]:
        found = self._apply(iter, self)
        return _items_of(found) if isinstance(found, Handle) else iter(found)

    def __next__(self) -> Any:
        return self._apply(next, self)

    def __enter__(self) -> Any:
        return self._apply(getattr, self, "__enter__", label=".__enter__")()

    def __exit__(self, *error: object) -> None:
        self._apply(getattr, self, "__exit__", label=".__exit__")(None, None, None)

    def _typed(self, kind: type, function: Callable[..., Any], *more: object) -> Any:
        result = self._apply(function, self, *more)
        return result if type(result) is kind else self._refuse()


def _items_of(iterator: Handle) -> Iterator[Any]:
    while True:
        try:
            yield Handle.__next__(iterator)
        except StopIteration:
            return


def _forwarding(function: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    def forward(handle: Handle, *others: object) -> Any:
        return handle._apply(function, *((*others, handle) if is_reflected else (handle, *others)))

    return forward


for _name in "add sub mul truediv floordiv mod pow matmul and or xor".split():  # noqa: SIM905
    _function = getattr(operator, f"__{_name}__")
    setattr(Handle, f"__{_name}__", _forwarding(_function))
    setattr(Handle, f"__r{_name}__", _forwarding(_function, is_reflected=True))
for _name in ("getitem", "setitem", "delitem", "neg", "abs"):
    setattr(Handle, f"__{_name}__", _forwarding(getattr(operator, _name)))


class IteratorHandle(Handle, Pending):
    """A generator or the like. `next` reads one item, and any use as a list reads all the rest."""

    def _drained(self) -> list[Any]:
        if "_rest" not in vars(self):
            vars(self)["_rest"] = self._apply(list, self)
        return cast(list[Any], vars(self)["_rest"])

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if "_rest" not in vars(self):
            return super().__next__()
        if "_reading" not in vars(self):
            vars(self)["_reading"] = iter(self._drained())
        return next(vars(self)["_reading"])

    def __len__(self) -> int:
        return len(self._drained())

    def __getitem__(self, index: Any) -> Any:
        return self._drained()[index]

    def __contains__(self, item: object) -> bool:  # type: ignore[override]
        return item in self._drained()

    def __eq__(self, other: object) -> bool:
        return self._drained() == other

    __hash__ = Handle.__hash__


class LeftToTheObject(Mismatch):
    """A check asked the student's object whether it is true, equal or the like."""


class WrittenFiles(dict[str, Any]):
    def __missing__(self, name: str) -> NoReturn:
        others = f", and not {clip(listing(map(str, self)), 200)}" if self else ""
        raise Mismatch("the call", f"should write the file {name}{others}", list(self))


class Observed(Record):
    """All that one call did: result, stdout, files, figures, arguments and keywords."""

    @classmethod
    def of(cls, parts: Any) -> "Observed":
        result, stdout, files, figures, arguments, keywords = parts
        return cls(
            result=result,
            stdout=str.__str__(stdout),
            files=WrittenFiles(dict.copy(files)),
            figures=list(map(_as_record, figures)),
            arguments=list(arguments),
            keywords=dict(keywords),
        )

    def write_back(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """What the solution wrote to a stream shows in the check's own."""
        pairs = [*zip(args, self.arguments, strict=False)]
        pairs += [(value, self.keywords.get(word)) for word, value in kwargs.items()]
        for ours, theirs in pairs:
            is_stream = isinstance(ours, io.StringIO | io.BytesIO) and type(theirs) is type(ours)
            if is_stream and theirs.getvalue() != ours.getvalue():
                ours.seek(0)
                ours.truncate()
                ours.write(theirs.getvalue())


def _as_record(figure: Any) -> Record:
    record = Record(figure, labels=Record(figure["labels"]))
    if "plots" in figure:
        record["plots"] = list(map(_as_record, figure["plots"]))
    return record
