"""Tables and models keep their types between processes and versions, and in the lines to paste."""

import pandas as pd
import pytest

from autograder.values import codec
from autograder.values.literal import source_for
from autograder.values.stand_ins import Fitted

DAYS = pd.to_datetime(["2020-01-01", "2020-03-05"])
FRAME = pd.DataFrame(
    {
        "kind": pd.Categorical(["b", None], ["b", "a"], ordered=True),
        "count": pd.array([1, None], "Int64"),
        "flag": pd.array([None, True], "boolean"),
        "word": ["x", "y"],
        "day": DAYS,
        "local": DAYS.tz_localize("America/New_York"),
    }
)


@pytest.mark.parametrize("index", [[], ["day"], ["word", "local"]], ids=str)
def test_a_frame_is_passed_and_written_exactly(index):
    frame = FRAME.set_index(index) if index else FRAME
    pd.testing.assert_frame_equal(codec.decode(codec.encode(frame)), frame)
    namespace = {}
    exec("\n".join(source_for("frame", frame)), namespace)
    pd.testing.assert_frame_equal(namespace["frame"], frame)


@pytest.mark.parametrize("unit", ["s", "us", "ns"])
def test_times_from_any_version_get_this_ones_unit(unit):
    passed = codec.decode(codec.encode(pd.Series(DAYS.as_unit(unit))))
    pd.testing.assert_series_equal(passed, pd.Series(DAYS))


def test_another_versions_default_does_not_reach_a_model():
    state = {"n_components": 1, "svd_solver": "a later default"}
    recorded = Fitted("PCA", "sklearn.decomposition", state, defaults=("svd_solver",))
    model = codec.decode(codec.encode(recorded), live=True)
    assert model.fit_transform([[0, 0], [3, 4]]).tolist() == [
        [pytest.approx(-2.5)],
        [pytest.approx(2.5)],
    ]
