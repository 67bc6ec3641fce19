"""A generator, dates and streams, input and output, a second module and a script."""

import datetime
import io
import itertools

from gradescope_utils.autograder_utils.decorators import weight
from hypothesis import given, settings
from made_up import numbers, town_lists, weight_lists

from autograder.checks import assert_same, observed, require


@weight(2)
@given(first=numbers, gap=numbers)
@settings(max_examples=4)
def test_departures(student, first, gap):
    """Generates the first three departures"""
    times = list(itertools.islice(student.departures(first, gap), 3))
    assert_same(times, [first, first + gap, first + 2 * gap])


@weight(2)
@given(offsets=weight_lists)
@settings(max_examples=4)
def test_overdue(student, reference, offsets):
    """Lists the dates before today"""
    days = [datetime.date(2031, 1, 1) + datetime.timedelta(each) for each in offsets]
    text, today = "".join(f"{day}\n" for day in days), sorted(days)[2]
    expected = reference.overdue(io.StringIO(text), today)
    assert_same(student.overdue(io.StringIO(text), today), expected)


@weight(2)
@given(weights=weight_lists)
@settings(max_examples=4)
def test_asking(student, weights):
    """Prints the total of the weights typed in"""
    typed = "".join(f"{each}\n" for each in weights) + "\n"
    printed = observed(student.ask_parcels, stdin=typed).stdout
    total = f"Total: {sum(weights)} kg"
    require(printed.rstrip().endswith(total), printed, "the output", f"should end with {total!r}")


@weight(2)
@given(towns=town_lists)
@settings(max_examples=4)
def test_labels(student, reference, towns):
    """Writes a numbered line for each town"""
    written = observed(student.write_labels, towns, "labels.txt").files["labels.txt"]
    expected = observed(reference.write_labels, towns, "labels.txt").files["labels.txt"]
    assert_same(written.splitlines(), expected.splitlines(), "the list of lines")


@weight(2)
@given(km=numbers)
@settings(max_examples=6)
def test_leagues(student, reference, km):
    """Converts km to leagues"""
    assert_same(student.to_leagues(km), reference.to_leagues(km))


@weight(2)
@given(start=numbers)
@settings(max_examples=3)
def test_countdown(student, reference, start):
    """Counts down, then calls the dragon"""
    printed = observed(student.countdown, "Soot", stdin=f"{start}\n").stdout
    expected = observed(reference.countdown, "Soot", stdin=f"{start}\n").stdout
    assert_same(printed.splitlines(), expected.splitlines(), "the list of lines")
