"""Tables and models keep their types between processes and versions, and in the lines to paste."""

import collections
import datetime as dt
import io
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier

from autograder.checks import assert_same
from autograder.values import codec
from autograder.values.describe import shown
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


EXACT = [
    *(dt.date(2020, 1, 2), dt.time(3, 4, 5, 6), dt.timedelta(-1, 5, 7), dt.datetime(2020, 1, 2, 3)),
    dt.datetime(2020, 7, 1, tzinfo=ZoneInfo("Asia/Tokyo")),
    *(DAYS[0], DAYS[0].tz_localize("UTC"), DAYS[1] - DAYS[0], pd.NaT, pd.NA, pd.Period("2020-03")),
    *(
        np.datetime64("2020-01-02"),
        Decimal("0.10"),
        Fraction(1, 3),
        Path("a/b.txt"),
        range(2, 9, 3),
    ),
    *(
        io.StringIO("a\r\nb"),
        io.BytesIO(b"\0"),
        sparse.csr_matrix([[0, 2.5]]),
        sparse.coo_array([[1]]),
    ),
    *(collections.deque([1]), collections.Counter("aab"), collections.defaultdict(list, a=[1])),
    *(frozenset({1}), bytearray(b"a"), "long " * 99, ["word"] * 99, list(range(99))),
    *(pd.Categorical(["a", "b"]), pd.Series(pd.cut([1, 5], 2)), pd.Series(DAYS.to_period("M"))),
]


@pytest.mark.parametrize("value", EXACT, ids=lambda value: type(value).__name__)
def test_an_input_arrives_as_what_it_is_and_its_snippet_too(value):
    namespace = {}
    exec("\n".join(source_for("value", value)), namespace)
    for passed in (codec.decode(codec.encode(value, strict=True), live=True), namespace["value"]):
        assert type(passed) is type(value)
        assert_same(passed, value)


@pytest.mark.parametrize("dtype", [object, None])
def test_a_long_column_of_text_keeps_its_gaps(dtype):
    column = pd.Series(["a", np.nan, "b"] * 999, dtype=dtype)
    assert_same(codec.decode(codec.encode(column)), column)


TABLE = pd.DataFrame({"a": [2, 1], "b": ["x", "y"]})
LONG = "x" * 500
DIFFERENT = {
    "text for a date": ("2020-01-01", dt.date(2020, 1, 1), "should be a date, but is a string"),
    "text for dates": (
        pd.Series(["2020-01-01", "2020-03-05"]),
        pd.Series(DAYS),
        "row 0: it should be Timestamp('2020-01-01 00:00:00'), but is '2020-01-01'",
    ),
    "text for an array of dates": (
        ["2020-01-01"],
        np.array(["2020-01-01"], "M8[ns]"),
        "is a string",
    ),
    "numbers for dates": (DAYS.to_numpy().astype(int), DAYS.to_numpy(), "is a number"),
    "text for dates in the index": (pd.Series(1, DAYS.astype(str)), pd.Series(1, DAYS), "index"),
    "text for categories": (pd.Series(["a"]), pd.Series(["a"], dtype="category"), "categorical"),
    "another order of categories": (
        FRAME.kind.cat.reorder_categories(["a", "b"]),
        FRAME.kind,
        "categories",
    ),
    "a whole number among floats": ((5000004, 2.5), (5000000, 2.5), "should be 5000000"),
    "the same in an array": (np.array([5000004, 2.5]), (5000000, 2.5), "should be 5000000"),
    "the same in rows": ([[5000004], [2.5]], [np.array([5000000]), np.array([2.5])], "5000000"),
    "an id in a column with a gap": (
        pd.Series([1474094600, None]),
        pd.Series([1474094223, None]),
        "1474094223",
    ),
    "durations for seconds": (pd.Series(DAYS - DAYS[0]), pd.Series([0, 9]), "but is Timedelta"),
    "other neighbours": (
        *(KNeighborsClassifier(1).fit([[1], [2]], y) for y in ([0, 1], [1, 0])),
        "_y of",
    ),
    "another setting": (
        *(KNeighborsClassifier(1, weights=w).fit([[1]], [0]) for w in ("distance", "uniform")),
        "differs in weights",
    ),
    "a float for a fraction": (1 / 3, Fraction(1, 3), "should be 1/3"),
    "a bool for a number": ([True, 2], [1, 2], "is a bool"),
    "other columns": (
        TABLE.rename(columns={"b": "c"}),
        TABLE,
        "lacks the column 'b', and should not have the column 'c'",
    ),
    "the end of a long string": (LONG + "a", LONG + "b", "xb', but is ...'xxxxxxxxxxxxxxxxxxxxa'"),
    "one item of a large set": (set(range(999)), set(range(1000)), "lacks the item 999"),
    "a sparse entry": (sparse.eye(9) * 2, sparse.eye(9), "Entry [0, 0]"),
}


@pytest.mark.parametrize("name", DIFFERENT)
def test_a_difference_is_found_and_named(name):
    actual, expected, words = DIFFERENT[name]
    with pytest.raises(AssertionError) as failure:
        assert_same(*(codec.decode(codec.encode(each)) for each in (actual, expected)))
    assert words in str(failure.value)


@pytest.mark.parametrize(
    ("actual", "options"),
    [
        (TABLE.set_axis([7, 8]), {"ignore_index": True}),
        (TABLE[["b", "a"]], {"ignore_column_order": True}),
        (TABLE[::-1], {"ignore_row_order": True}),
        (TABLE[::-1].reset_index(drop=True), {"ignore_row_order": True, "ignore_index": True}),
    ],
    ids=lambda each: " ".join(each) if isinstance(each, dict) else "",
)
def test_an_option_forgives_only_its_own_difference(actual, options):
    assert_same(actual, TABLE, **options)
    for wrong, given_options in (
        (actual, {}),
        (actual.assign(b=actual.b[::-1].to_numpy()), options),
    ):
        with pytest.raises(AssertionError):
            assert_same(wrong, TABLE, **given_options)


def test_a_column_of_bools_matches_one_of_numbers():
    dummies = pd.get_dummies(["a", "b"])
    assert_same(dummies, dummies.astype(int))
    assert_same(dummies.astype(int), dummies)
    with pytest.raises(AssertionError, match="should be 1, but is 0"):
        assert_same(~dummies, dummies.astype(int))


def test_forests_are_compared_by_their_trees():
    first, again, other = (
        codec.decode(
            codec.encode(RandomForestClassifier(3, random_state=0).fit(rows, [0, 0, 1, 1]))
        )
        for rows in ([[1], [2], [3], [4]], [[1], [2], [3], [4]], [[1], [2], [8], [9]])
    )
    assert_same(again, first)
    with pytest.raises(AssertionError, match="the tree"):
        assert_same(other, first)


def test_the_container_matters_only_on_request():
    assert_same((1, [2]), [1, (2,)])
    for actual in ((1, (2,)), [1, [2]]):
        with pytest.raises(AssertionError, match="should be a"):
            assert_same(actual, [1, (2,)], same_type=True)


def test_a_table_is_shown_as_a_table():
    assert shown(TABLE).splitlines()[1:] == ["   a  b", "0  2  x", "1  1  y"]


@given(st.lists(st.integers(-(2**62), 2**62) | st.floats(-1e9, 1e9), min_size=1), st.data())
def test_a_list_of_numbers_equals_itself_and_no_changed_copy(numbers, data):
    assert_same(tuple(numbers), numbers)
    index = data.draw(st.integers(0, len(numbers) - 1))
    step = 1 if isinstance(numbers[index], int) else 1e-5 * abs(numbers[index]) + 1e-7
    with pytest.raises(AssertionError):
        assert_same([*numbers[:index], numbers[index] + step, *numbers[index + 1 :]], numbers)
