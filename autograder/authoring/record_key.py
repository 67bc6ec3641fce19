"""Recording a key's checks, with their cases and answers but no known mistakes."""

import hypothesis
import pytest
from hypothesis.internal.conjecture import providers

from autograder.authoring.assignment import Assignment
from autograder.authoring.leaks import refuse_leaks
from autograder.authoring.record import _record_checks
from autograder.authoring.record_cases import noting_example, noting_given
from autograder.grading.key import Key, key_bytes, read_key
from autograder.grading.suite import Suite, with_suite
from autograder.sandbox.launch import Launcher


def record(assignment: Assignment, launcher: Launcher, seed: int, for_kit: bool) -> Key:
    def record_suite(suite: Suite) -> Key:
        key = _record_checks(assignment, suite, launcher, seed, for_kit)
        if for_kit:
            refuse_leaks(suite, {check.id for check in key.checks})
        return key

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hypothesis, "given", noting_given)
        patch.setattr(hypothesis, "example", noting_example)
        # Hypothesis also draws the constants in any source that is loaded. Without them, a check's
        # cases stay the same when other code is edited.
        patch.setattr(providers, "_get_local_constants", lambda: providers._local_constants, False)
        key = with_suite(assignment.suite, record_suite)
    return read_key(key_bytes(key))  # As it will be read: a weight of 5, for one, is then 5.0.
