"""What the process for one key hands back to the audit. Reading it needs little of the engine."""

from typing import Literal

from msgspec import Struct

from autograder.grading.key import Key


class CheckGrade(Struct, array_like=True):
    id: str
    score: float
    kind: str = ""  # Of its failure, as in a report. Empty if it passed.
    cause: str = ""


class Sample(Struct):
    kind: Literal["reference", "accepted", "template", "mistake"]
    name: str
    checks: list[CheckGrade]  # For a mistake, only those of its own function.
    function: str = ""
    mistake: str = ""
    # The known mistake that explains it, by the open checks and by all. Empty if none does.
    hints: tuple[str, str] = ("", "")


class Exposure(Struct):
    """What it takes to pass one check."""

    calls: dict[str, int]  # From a digest of each call that it makes to a digest of the answer.
    score_of_any_answer: float  # With results of the right form, but with other values in them.


class Samples(Struct):
    key: Key
    samples: list[Sample]
    exposures: dict[str, Exposure]
    file_checks: list[CheckGrade]  # The reference's, if they carry points.


def table_score(
    key: Key, exposures: dict[str, Exposure], in_kit: dict[str, Exposure]
) -> dict[str, float]:
    """The points of each check that a table of the kit's answers earns anything from.

    Where the table has no entry, it gives a well-formed answer. That is right if the check takes
    any, or if one answer from the kit suits all the calls that are new.
    """
    table = {call: answer for each in in_kit.values() for call, answer in each.calls.items()}
    earned = {}
    for check in key.checks:
        exposure = exposures[check.id]
        new_answers = {answer for call, answer in exposure.calls.items() if call not in table}
        is_covered = len(new_answers) <= 1 and new_answers <= set(table.values())
        is_covered = is_covered and bool(exposure.calls)
        if score := check.weight if is_covered else exposure.score_of_any_answer:
            earned[check.id] = score
    return earned
