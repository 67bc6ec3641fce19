"""No bytes from a worker can crash or hang the grader."""

import contextlib
import datetime as dt
import io
import random
import unittest
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from harness import AUTOGRADER, read_results, succeed, write
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec import msgpack
from scipy import sparse
from sklearn.decomposition import PCA
from toy import CHECK, toy

from autograder.common.errors import GraderFault
from autograder.grading.compare import assert_same
from autograder.grading.exceptions import NoResult, no_result
from autograder.grading.forms import Mismatch
from autograder.values import codec
from autograder.values.describe import shown
from autograder.values.stand_ins import Link
from autograder.worker import protocol
from autograder.worker.load_messages import Loaded, Starting, Stumbled
from autograder.worker.messages import Error, Place, Ready

SAMPLES = [
    codec.encode(value)
    for value in (
        (PCA().fit(np.eye(3)), np.eye(3)),
        {"a": [1, 2.5, None, b"x", {3}], 2: 10**30},
        pd.DataFrame({"a": ["x", "y"], "b": pd.Categorical([1, 2])}),
        [np.ones(3), np.zeros(3)],
        np.array([1, "a"], object),
        [dt.datetime(2020, 1, 2), dt.timedelta(3), Decimal("1.5"), Fraction(1, 3), Path("a")],
        [io.StringIO("a"), sparse.eye(2).tocsr(), pd.Timestamp(0), pd.Period("2020"), range(3)],
        [["word"] * 70, "long" * 20, list(range(70)), pd.Series(["a", "b"] * 600)],
        Link(
            "callback", (0, (1, Link("object", (0, "Stack"))), {"a": Link("iterator", (1, "map"))})
        ),
        Link("model", (Link("object", (0, "PCA")), PCA())),
        [None, "printed", {"out.csv": "a"}, [{"labels": {}, "plots": [], "lines": []}], [1], {}],
    )
]
EXPECTATIONS = (
    3,
    np.eye(3),
    [1, "a"],
    {"a": 1},
    pd.Series([1.0]),
    "a",
    {3},
    dt.date.min,
    codec.decode(SAMPLES[0]),
)
WORDS = "array list tuple dict set fitted objects table bytes int items numbers rows f8 i8 M8[s]"
WORDS += " link standard text texts named iterator strings pickled compiled u1 range sparse stream"

scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
values = st.recursive(
    scalars | st.binary() | arrays.arrays(st.sampled_from("?bqfd"), arrays.array_shapes()),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)
trees = st.recursive(
    st.sampled_from(WORDS.split()) | st.integers(-1, 3) | st.just(2**40) | st.none(),
    lambda inner: st.lists(inner, max_size=5),
)


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        data[start : start + rng.choice([0, 1, 1, 1, 4])] = rng.randbytes(rng.choice([0, 1, 1, 1]))
    return bytes(data)


def use(data):
    """All that a check and its feedback do with a reply. Only these two errors may come out."""
    with contextlib.suppress(codec.BadValue):
        value = codec.decode(data, room=2**24)
        assert len(shown(value)) < 1000
        for expected in EXPECTATIONS:
            with contextlib.suppress(Mismatch):
                assert_same(value, expected)


@given(values)
def test_a_value_survives_the_trip(value):
    data = codec.encode(value)
    np.testing.assert_equal(codec.decode(data), value)
    use(data)


@pytest.mark.filterwarnings("ignore")
def test_damaged_values():
    rng = random.Random(11)
    for _ in range(4000):
        use(damaged(rng.choice(SAMPLES), rng))


@settings(max_examples=500)
@given(trees, st.binary(max_size=64))
def test_invented_values(tree, raw):
    packed = msgpack.encode(tree)
    use(raw + packed + len(packed).to_bytes(4, "big"))


CLASSES = [
    *(f"builtins:{name}" for name in dir(__import__("builtins"))),
    *("unittest.case:SkipTest", "_pytest.outcomes:Skipped", "autograder.common.errors:GraderFault"),
]


@given(
    st.lists(st.sampled_from(CLASSES) | st.text(), max_size=5), st.text(), st.sampled_from(SAMPLES)
)
def test_invented_exceptions_stay_the_students(lineage, name, details):
    error = no_result(protocol.Raised(1, "", Error(name, "m", (), lineage=tuple(lineage)), details))
    assert (isinstance(error, NoResult), str(error)) == (True, "m")
    assert not isinstance(error, (GraderFault, KeyboardInterrupt, StopIteration, unittest.SkipTest))


# Its first call observes, passes a function and expects an object, so each kind of reply is read.
WITH_OBJECTS = """
    @weight(1)
    def test_objects(student):
        seen = observed(student.double, 1, lambda x: x + 1)
        assert_same(seen.result.value, 2)
"""
REFERENCE = """
import types
def double(x, f=None):
    return types.SimpleNamespace(value=f(x)) if f else 2 * x
"""
SENDER = """
import os, posix
def send():
    for descriptor in range(3, 20):
        if os.path.exists(f'/proc/self/fd/{{descriptor}}'):
            try:
                os.write(descriptor, {data!r})
            except OSError:
                pass
def double(x, f=None):
    {in_call}
{at_top}
"""


def test_forged_replies_through_the_real_grader(folder):
    place = Place("elsewhere.py", -5)
    error = Error("E", "m", (place, Place("p.py", 10**9)), "ValueError")
    error.lineage = ("autograder.common.errors:GraderFault", "builtins:KeyboardInterrupt", ":")
    replies = [
        *(protocol.Returned(1, "", value, [(0, "a")]) for value in SAMPLES),
        protocol.Raised(1, "x", error, SAMPLES[1]),
        Stumbled(error),
        Starting(("p.py", 2), 10**12),
        Loaded(),
        protocol.Missing(1, "", "double"),
        protocol.Unsendable(1, "", "is odd"),
        Ready(1, []),
    ]
    rng, files = random.Random(11), {}
    for index in range(150):
        frames = [bytes(protocol.framed(reply)) for reply in rng.sample(replies, rng.randint(1, 2))]
        data = rng.choice([b"".join(frames), damaged(b"".join(frames), rng), rng.randbytes(9)])
        in_call, at_top = rng.choice([("send()", ""), ("send()", ""), ("pass", "send()")])
        files[f"{index}/p.py"] = SENDER.format(data=data, in_call=in_call, at_top=at_top)
    toy(
        folder / "toy",
        WITH_OBJECTS + CHECK,
        "limits = {call_seconds = 0.2, load_seconds = 0.5}",
        REFERENCE,
    )
    export = write(folder / "class", files)
    succeed(AUTOGRADER, "grade-class", export, "--out", folder / "out", cwd=folder / "toy")
    results = list(map(read_results, folder.glob("out/results/*.json")))
    assert [(each["score"], each["extra_data"]["grader_fault"]) for each in results] == [
        (0, False)
    ] * 150
