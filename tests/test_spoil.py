"""A spoiled result must differ, or a check that depends on the student's would go unrefused."""

import pytest

from autograder.authoring.spoil import spoiled


@pytest.mark.parametrize("value", ["", "a", 0, 1.5, False, [""], {"key": 0}])
def test_it_keeps_its_type_and_changes_its_value(value):
    assert type(spoiled(value)) is type(value)
    assert spoiled(value) != value
