"""How one case went, as a small record that a known mistake can be recognised by."""

import re
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.grading.calls import NoResult
from autograder.grading.case import CaseResult
from autograder.grading.compare import NOTHING, Mismatch
from autograder.grading.key import Symptom
from autograder.values.arrays import Array, numeric
from autograder.values.stand_ins import Fitted
from autograder.values.tables import is_table
from autograder.worker import protocol

PASSED = Symptom("passed")
_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


def symptom_of(tried: CaseResult, weight: float) -> Symptom:
    error, call = tried.error, tried.call
    if error is None and tried.score >= weight:
        return PASSED
    if isinstance(error, NoResult) and isinstance(error.reply, protocol.Raised):
        return Symptom("raised", error.reply.error.builtin)
    if call is None or call.result is NOTHING or tried.is_graders_fault:
        return Symptom("stopped")
    if call.result is None and not call.changed:
        expected = error.expected if isinstance(error, Mismatch) else None
        return Symptom("printed" if _mentions(call.printed, expected) else "none")
    what, value = (error.what, error.actual) if isinstance(error, Mismatch) else ("", call.result)
    leaves = list(_leaves(value))
    form = " ".join(leaf if isinstance(leaf, str) else str(leaf.shape) for leaf in leaves)
    arrays = [leaf.ravel() for leaf in leaves if not isinstance(leaf, str)]
    return Symptom("wrong", f"{zlib.crc32(f'{what}: {form}'.encode()):x}", _sketch(arrays))


def _leaves(value: Any) -> Iterator[Array | str]:
    if (array := numeric(value)) is not None:
        yield array
    elif isinstance(value, np.ndarray) or is_table(value):
        yield from _leaves(np.asarray(value).tolist())
    elif isinstance(value, list | tuple):
        for item in value[:100]:
            yield from _leaves(item)
    elif isinstance(value, dict | set):
        keys = sorted(value, key=repr)[:100]
        yield from _leaves([(key, value[key]) for key in keys] if isinstance(value, dict) else keys)
    else:
        yield value.kind if isinstance(value, Fitted) else ascii(value)[:200]


def _sketch(arrays: list[Array]) -> tuple[float, ...]:
    """The length of the numbers as one vector, and two fixed projections of it."""
    if not arrays:
        return ()
    numbers = np.clip(np.nan_to_num(np.concatenate(arrays, dtype=float), nan=-1e9), -1e100, 1e100)
    ramp = np.arange(1, numbers.size + 1) * 0.6180339887498949
    weights = ramp - np.floor(ramp)
    return float(np.linalg.norm(numbers)), float(numbers @ weights), float(numbers @ weights**2)


def _mentions(printed: str, expected: object) -> bool:
    wanted = numeric(expected)
    if wanted is None or not wanted.size:
        return False
    numbers = np.array([float(number) for number in _NUMBER.findall(printed)])
    return all(np.isclose(numbers, each, rtol=1e-3).any() for each in wanted.ravel()[:4])
