"""A class, a replaced helper, and rules on how the code is written."""

import ast

from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import example, given, settings
from made_up import numbers, weight_lists

from autograder.checks import assert_same, require, source_of


@weight(3)
@given(weights=weight_lists)
@settings(max_examples=4)
def test_satchel(student, weights):
    """Delivers the latest parcel first"""
    satchel = student.Satchel(500)
    for each in weights:
        satchel.pack(each)
    assert_same(satchel.deliver(), weights[-1], "the parcel delivered")
    assert_same(len(satchel), len(weights) - 1, "the number of parcels left")


@weight(2)
@given(kg=numbers, rate=numbers)
@settings(max_examples=4)
def test_postage(student, kg, rate):
    """Follows the day's rate"""
    student.rate_today = lambda: rate
    assert_same(student.postage(kg), 2 + rate * kg)


@weight(2)
@given(weights=weight_lists)
@example(weights=[3, 9, 4, 9])
@settings(max_examples=4)
def test_heaviest(student, reference, weights):
    """Finds the three heaviest parcels"""
    assert_same(student.heaviest(weights, 3), reference.heaviest(weights, 3))


@weight(2)
@given(weights=weight_lists)
@settings(max_examples=4)
def test_crate(student, reference, weights):
    """Weighs crates within crates, by recursion"""
    crate = [weights[0], [weights[1], [], [weights[2:]]]]
    assert_same(student.crate_weight(crate), reference.crate_weight(crate))
    source = source_of(student.crate_weight)
    names = [node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)]
    require("crate_weight" in names, source, "the function", "should call itself")
