"""A simple relation between what was returned and what was expected, on every wrong case."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from autograder.grading.case import CaseResult
from autograder.grading.forms import NOTHING, Mismatch
from autograder.values.arrays import as_float, is_numpy, is_table, plain_numbers

MAX_CASES_COMPARED = 100
MAX_ENTRIES = 5_000
MIN_DISTINCT_CASES = 3  # Fewer could be related by chance.
MIN_CASES_ONE_SIDED = 8  # To say that a value is always too high, or always too low.
MIN_SHARE_COMPARABLE = 0.8  # Of the wrong values: those that are numbers or texts.

Pairs = list[tuple[float, float]]  # Each number that was returned, with the one that was expected.


@dataclass
class Compared:
    what: str  # What the check calls the value, such as "the result".
    got: Any  # Each is a text, or a flat list of numbers.
    wanted: Any
    got_shape: tuple[int, ...]
    wanted_shape: tuple[int, ...]


Rearrangement = Callable[[Compared], tuple[list[float], list[float]]]  # Of `got` and `wanted`.


def compared(result: CaseResult) -> Compared | None:
    """The two values that a failed case compared. None if they are not both numbers or texts."""
    error = result.error
    if not isinstance(error, Mismatch) or error.expected is NOTHING:
        return None
    if isinstance(error.actual, str) and isinstance(error.expected, str):
        is_short = len(error.actual) + len(error.expected) < 2 * MAX_ENTRIES
        return Compared(error.what, error.actual, error.expected, (), ()) if is_short else None
    got, wanted = _numbers(error.actual), _numbers(error.expected)
    return Compared(error.what, got[1], wanted[1], got[0], wanted[0]) if got and wanted else None


def _numbers(value: Any) -> tuple[tuple[int, ...], list[float]] | None:
    """Its shape and its entries. None if they are not numbers, or are too many."""
    if is_table(value) or is_numpy(value, "ndarray", "generic"):
        if value.size > MAX_ENTRIES:
            return None
        value = (value.to_numpy() if is_table(value) else value).tolist()
    found = plain_numbers(value)
    if not found or len(found[1]) > MAX_ENTRIES:
        return None
    return found[0], list(map(as_float, found[1]))


def distance(case: Compared | None) -> float:
    """How far a wrong value is from the right one: 0 if one simple step would take it there."""
    if not case or isinstance(case.got, str) or not 0 < len(case.got) == len(case.wanted):
        return math.inf
    got, wanted = case.got, case.wanted
    if not all(abs(each) < 1e100 for each in (*got, *wanted)):
        return math.inf
    steps: list[Callable[[float], float]] = [lambda x: 1 - x, lambda x: -x, lambda x: x * x]
    if set(wanted) - {0, 1}:  # These steps too easily give a 0 or a 1 by chance.
        for one, other in ((got[:20], wanted[:20]), (wanted[:20], got[:20])):
            if any(_are_close(one, list(map(step, other))) for step in steps):
                return 0
    return 0 if _are_close(sorted(got), sorted(wanted)) else math.dist(got, wanted)


def relation(comparisons: list[Compared | None], are_all_wrong: bool) -> str:
    """A sentence, or "". `are_all_wrong` says that every visible case gave a wrong value."""
    cases = [each for each in comparisons if each]
    is_varied = len({repr(each.wanted) for each in cases}) >= MIN_DISTINCT_CASES
    if not is_varied or len(cases) < MIN_SHARE_COMPARABLE * len(comparisons):
        return ""
    if len({(each.what, type(each.got)) for each in cases}) > 1:
        return ""
    is_every_case = are_all_wrong and None not in comparisons
    found = _of_texts(cases) if isinstance(cases[0].got, str) else _of_numbers(cases, is_every_case)
    if not (words := next(found, "")):
        return ""
    scope = "In every visible case" if is_every_case else "Wherever its value is wrong"
    if len(comparisons) == MAX_CASES_COMPARED:
        scope = f"In the first {len(cases)} cases where its value is wrong"
    return f"{scope}, {cases[0].what} {words}."


def _of_texts(cases: list[Compared]) -> Iterator[str]:
    """Like the others below, it yields each relation that holds, the most telling first."""
    ways: dict[str, Callable[[str], object]] = {
        "is right but for its capital letters": str.lower,
        "is right but for its spaces or line breaks": lambda text: "".join(text.split()),
        "has the right lines in the wrong order": lambda text: sorted(text.splitlines()),
        "is right but for its punctuation or spacing": lambda t: [c for c in t if c.isalnum()],
    }
    for words, reduced in ways.items():
        if all(reduced(each.got) == reduced(each.wanted) for each in cases):
            yield words
    if all(each.got == each.wanted[::-1] for each in cases):
        yield "is backwards"


def _of_numbers(cases: list[Compared], is_every_case: bool) -> Iterator[str]:
    def always(rearranged: Rearrangement) -> bool:
        return all(_are_close(*rearranged(each)) for each in cases)

    are_turned = all(len(e.got_shape) == 2 and e.got_shape == e.wanted_shape[::-1] for e in cases)
    if are_turned and always(lambda each: (_transposed(each.got, each.got_shape[1]), each.wanted)):
        yield "has its rows and columns exchanged"
    if always(lambda each: (each.got, each.wanted)):
        if all(each.got_shape != each.wanted_shape for each in cases):
            yield "has the right numbers in the wrong shape"
        return
    arrangements: dict[str, Rearrangement] = {
        "is in reverse order": lambda each: (each.got[::-1], each.wanted),
        "has the right numbers in the wrong order": lambda e: (sorted(e.got), sorted(e.wanted)),
        "lacks its last item": lambda each: (each.got, each.wanted[:-1]),
        "lacks its first item": lambda each: (each.got, each.wanted[1:]),
        "has one item too many at its end": lambda each: (each.got[:-1], each.wanted),
        "has one item too many at its start": lambda each: (each.got[1:], each.wanted),
    }
    if all(each.got_shape and each.wanted_shape for each in cases):
        yield from (words for words, way in arrangements.items() if always(way))
    if is_every_case and all(each.got == cases[0].got and each.got for each in cases):
        yield "is the same, whatever the input"
    if all(each.got_shape == each.wanted_shape for each in cases):
        by_case = [list(zip(each.got, each.wanted, strict=True)) for each in cases]
        pairs = [pair for each in by_case for pair in each]
        yield from _of_entries(pairs)
        if all(len(set(each.wanted)) > 2 for each in cases) and all(map(_factor, by_case)):
            yield "is in the right proportions, but on the wrong scale"
        if len(cases) >= MIN_CASES_ONE_SIDED and is_every_case:
            if all(got > wanted for got, wanted in pairs):
                yield "is too high"
            if all(got < wanted for got, wanted in pairs):
                yield "is too low"
    else:
        yield from _of_sizes(cases)


def _of_sizes(cases: list[Compared]) -> Iterator[str]:
    """Where one dimension is always too long, or too short, and any other is right."""
    dimensions = {len(shape) for each in cases for shape in (each.got_shape, each.wanted_shape)}
    units = ("item",) if dimensions == {1} else ("row", "column") if dimensions == {2} else ()
    gaps = {
        unit: {each.got_shape[axis] - each.wanted_shape[axis] for each in cases}
        for axis, unit in enumerate(units)
    }
    match [(unit, found) for unit, found in gaps.items() if found != {0}]:
        case [(unit, found)] if min(found) > 0 or max(found) < 0:
            way = "many" if min(found) > 0 else "few"
            yield f"has one {unit} too {way}" if found in ({1}, {-1}) else f"has too {way} {unit}s"


def _of_entries(pairs: Pairs) -> Iterator[str]:
    def always(expected: Callable[[float], float]) -> bool:
        return _are_close([got for got, _ in pairs], [expected(wanted) for _, wanted in pairs])

    if not all(abs(got) < 1e100 and abs(wanted) < 1e100 for got, wanted in pairs):
        return
    gap = pairs[0][0] - pairs[0][1]
    if always(lambda wanted: wanted + gap):
        yield f"is {abs(gap):.6g} too {'high' if gap > 0 else 'low'}"
    if factor := _factor(pairs):
        if math.isclose(factor, -1):
            yield "has the wrong sign"
        yield f"is {factor:.6g} times what it should be"
    forms: dict[str, Callable[[float], float]] = {
        "is 1 minus what it should be": lambda wanted: 1 - wanted,
        "is the square of what it should be": lambda wanted: wanted**2,
        "is the square root of what it should be": lambda wanted: abs(wanted) ** 0.5,
        "is 1 divided by what it should be": lambda wanted: 1 / wanted if wanted else math.inf,
        "has lost its minus signs": abs,
        "has lost what follows the decimal point": math.trunc,
    }
    yield from (words for words, form in forms.items() if always(form))
    for digits in range(6):
        if all(math.isclose(got, round(wanted, digits), abs_tol=1e-12) for got, wanted in pairs):
            yield "has been rounded"


def _factor(pairs: Pairs) -> float:
    """What each expected number was multiplied by, or 0 if there is no one such factor."""
    got, wanted = max(pairs, key=lambda pair: abs(pair[1]))
    factor = got / wanted if wanted else 0
    is_steady = _are_close([got for got, _ in pairs], [factor * wanted for _, wanted in pairs])
    return factor if is_steady and not math.isclose(factor, 1, rel_tol=1e-5) else 0


def _transposed(entries: list[float], width: int) -> list[float]:
    return [entry for column in range(width) for entry in entries[column::width]]


def _are_close(ours: list[float], theirs: list[float]) -> bool:
    return len(ours) == len(theirs) and all(
        math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-9) for a, b in zip(ours, theirs, strict=True)
    )
