"""How one case went, as a small record that a known mistake can be recognised by."""

import io
import math
import re
import sys
import zlib
from collections.abc import Iterator
from typing import Any

from autograder.grading.case import CaseResult
from autograder.grading.exceptions import NoResult
from autograder.grading.forms import NOTHING, Mismatch
from autograder.grading.handles import Handle
from autograder.grading.key import Symptom
from autograder.values.arrays import as_float, is_numpy, is_sparse, is_table, numeric, plain_numbers
from autograder.values.stand_ins import Fitted
from autograder.worker import protocol

Numbers = tuple[tuple[int, ...], Any]  # A shape, and its entries as a flat list or array.

_GOLDEN = 0.6180339887498949  # Its multiples, modulo 1, make weights that never repeat.
_FEW = 200  # Up to here, plain Python is as quick as NumPy.
PASSED = Symptom("passed")
_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


def symptom_of(tried: CaseResult, weight: float) -> Symptom:
    error, call = tried.error, tried.call
    if error is None and tried.score >= weight:
        return PASSED
    if isinstance(error, NoResult) and isinstance(error.reply, protocol.Raised):
        raised = error.reply.error
        return Symptom("raised", raised.builtin, (), zlib.crc32(raised.message.encode()))
    # A call that raised, as the check expected, has no result. The check may still have compared
    # something, such as the exception's message.
    is_compared = (
        isinstance(error, AssertionError) and getattr(error, "actual", None) is not NOTHING
    )
    if call is None or tried.is_graders_fault or (call.result is NOTHING and not is_compared):
        return Symptom("stopped")
    if tried.gave_none:
        expected = error.expected if isinstance(error, Mismatch) else None
        return Symptom("printed" if _mentions(call.printed, expected) else "none")
    what, value = (error.what, error.actual) if isinstance(error, Mismatch) else ("", call.result)
    leaves = list(_leaves(value))
    form = " ".join(leaf if isinstance(leaf, str) else str(leaf[0]) for leaf in leaves)
    runs = [leaf[1] for leaf in leaves if not isinstance(leaf, str)]
    return Symptom(
        "wrong", f"{zlib.crc32(f'{what}: {form}'.encode(errors='replace')):x}", _sketch(runs)
    )


def _numbers(value: Any) -> Numbers | None:
    if plain := plain_numbers(value):
        return plain
    if "numpy" in sys.modules and (array := numeric(value)) is not None:
        return array.shape, array.ravel()
    return None


def _leaves(value: Any) -> Iterator[Numbers | str]:
    if numbers := _numbers(value):
        yield numbers
    elif is_table(value):
        yield from _leaves(value.iloc[:100].to_numpy().tolist())
    elif is_numpy(value):
        yield from _leaves((value[:100] if value.ndim else value).tolist())
    elif isinstance(value, list | tuple):
        for item in value[:100]:
            yield from _leaves(item)
    elif isinstance(value, dict | set):
        keys = sorted(value, key=repr)[:100]
        yield from _leaves([(key, value[key]) for key in keys] if isinstance(value, dict) else keys)
    elif isinstance(value, io.StringIO | io.BytesIO):
        yield from _leaves(value.getvalue())
    elif isinstance(value, Fitted | Handle) or is_sparse(value):
        yield value.kind if isinstance(value, Fitted) else "object"
    else:
        yield ascii(value)[:200]


def _sketch(runs: list[Any]) -> tuple[float, ...]:
    """The length of the numbers as one vector, and two fixed projections of it."""
    if not runs:
        return ()
    if sum(map(len, runs)) > _FEW and "numpy" in sys.modules:
        import numpy as np

        floats = [run if is_numpy(run) else list(map(as_float, run)) for run in runs]
        vector = np.clip(
            np.nan_to_num(np.concatenate(floats, dtype=float), nan=-1e9), -1e100, 1e100
        )
        ramp = np.arange(1, vector.size + 1) * _GOLDEN % 1
        return float(np.linalg.norm(vector)), float(vector @ ramp), float(vector @ ramp**2)
    numbers = [as_float(number) for run in runs for number in run]
    numbers = [-1e9 if math.isnan(x) else max(-1e100, min(x, 1e100)) for x in numbers]
    weighted = [(x, index * _GOLDEN % 1) for index, x in enumerate(numbers, 1)]
    first, second = (float(sum(x * weight**power for x, weight in weighted)) for power in (1, 2))
    return math.hypot(*numbers), first, second


def _mentions(printed: str, expected: object) -> bool:
    """Whether the first few of the expected numbers were printed."""
    _, wanted = _numbers(expected) or ((), [])
    numbers = [float(number) for number in _NUMBER.findall(printed)]
    return len(wanted) > 0 and all(
        any(math.isclose(number, as_float(each), rel_tol=1e-3, abs_tol=1e-8) for number in numbers)
        for each in wanted[:4]
    )
