"""Running one method of a unittest.TestCase as a check, with all of its set-up."""

import unittest
from functools import partial, update_wrapper
from typing import Any

import pytest


def is_test_case(item: pytest.Function) -> bool:
    return item.cls is not None and issubclass(item.cls, unittest.TestCase)


def run_test_case(item: pytest.Function, inputs: dict[str, Any]) -> None:
    """setUpClass and setUpModule run each time, since what they make lives only for one case."""
    case = item.cls(item.originalname)
    method = getattr(case, item.originalname)
    setattr(case, item.originalname, update_wrapper(partial(method, **inputs), method))
    result = _Errors()
    unittest.TestSuite([case]).run(result)
    if result.raised:
        raise result.raised[0]


class _Errors(unittest.TestResult):
    def __init__(self) -> None:
        super().__init__()
        self.raised: list[BaseException] = []

    def addError(self, test: object, err: Any) -> None:
        self.raised.append(err[1])

    def addFailure(self, test: object, err: Any) -> None:
        self.addError(test, err)

    def addSubTest(self, test: object, subtest: object, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addSkip(self, test: object, reason: str) -> None:
        self.raised.append(pytest.skip.Exception(reason))

    def addUnexpectedSuccess(self, test: object) -> None:
        self.raised.append(AssertionError("It was expected to fail."))
