"""labs/every_kind, beyond what is asked of every lab."""

import re

import pytest
from harness import AUTOGRADER, ROOT, succeed

from autograder.authoring.assignment import find_assignment


@pytest.mark.slow
def test_each_part_and_check_has_a_mistake_and_a_table_earns_little():
    lab = find_assignment(ROOT / "labs/every_kind")
    output = succeed(AUTOGRADER, "audit", cwd=lab.root, env={"COLUMNS": "200"}).text
    assert set(re.findall(r"ok: (\w+),", output)) == set(lab.settings.functions)
    assert "No known mistake fails" not in output
    earned, points = map(float, re.search(r"would earn (\S+) of (\S+)", output).groups())
    assert earned <= points / 6
