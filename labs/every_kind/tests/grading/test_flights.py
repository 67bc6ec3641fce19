"""Data files, tables, a variable, a function as an argument, models and a figure."""

import numpy as np
import pandas as pd
from gradescope_utils.autograder_utils.decorators import visibility, weight
from hypothesis import given, settings
from made_up import flight_tables, weight_lists

from autograder.checks import as_fitted, assert_same, data_file, observed, require, unpickled


@weight(0.5)
def test_load_files(student, reference):
    """Loads the handout's flights, and the winter's"""
    for file in ("flights.csv", data_file("winter.csv")):
        assert_same(student.load_flights(file), reference.load_flights(file), ignore_index=True)


@weight(2)
@given(flights=flight_tables)
@settings(max_examples=4)
def test_load_any_file(student, reference, flights):
    """Drops only the rows that have no km"""
    file = data_file("spring.csv", flights.to_csv(index=False) + "Ash,,9\nAsh,7,\n")
    assert_same(student.load_flights(file), reference.load_flights(file), ignore_index=True)


@weight(0.5)
@visibility("after_published")
def test_load_storm(student, reference):
    """Keeps a flight of 0 km"""
    file = data_file("storm.csv")
    assert_same(student.load_flights(file), reference.load_flights(file), ignore_index=True)


@weight(2)
@given(flights=flight_tables)
@settings(max_examples=4)
def test_totals(student, reference, flights):
    """Adds up each dragon's km"""
    assert_same(
        student.km_by_dragon(flights),
        reference.km_by_dragon(flights),
        "the table",
        ignore_index=True,
        ignore_row_order=True,
        ignore_column_order=True,
    )


@weight(1)
@visibility("after_published")
def test_busiest(student, reference):
    """Names the busiest dragon"""
    assert_same(student.BUSIEST_DRAGON, reference.BUSIEST_DRAGON)


@weight(2)
@given(planned=weight_lists, actual=weight_lists)
@settings(max_examples=4)
def test_lateness(student, reference, planned, actual):
    """Uses the summary that it is given"""
    for summary in (np.median, lambda delays: max(delays) - min(delays)):
        expected = reference.lateness(planned, actual, summary)
        assert_same(student.lateness(planned, actual, summary), expected)


@weight(2)
@given(flights=flight_tables)
@settings(max_examples=4)
def test_model(student, reference, flights):
    """Predicts the minutes of new flights"""
    new = pd.DataFrame({"km": [10, 100]})
    model = as_fitted(student.fit_minutes(flights), "LinearRegression", "coef_")
    assert_same(model.predict(new), reference.fit_minutes(flights).predict(new), "the prediction")


@weight(2)
@given(flights=flight_tables)
@settings(max_examples=4)
def test_pickle(student, reference, flights):
    """Pickles a model that predicts the same"""
    new = pd.DataFrame({"km": [10, 100]})
    model = unpickled(student.saved_model(flights))
    assert_same(model.predict(new), reference.fit_minutes(flights).predict(new), "the prediction")


@weight(2)
@given(old=flight_tables, new=flight_tables)
@settings(max_examples=4)
def test_pickle_given(student, reference, old, new):
    """Predicts with a pickled model"""
    pickled = reference.saved_model(old)
    assert_same(student.minutes_for(pickled, new), reference.minutes_for(pickled, new))


@weight(2)
@given(flights=flight_tables)
@settings(max_examples=2)
def test_plot(student, flights):
    """Plots minutes against km"""
    figures = observed(student.plot_flights, flights).figures
    require(len(figures) == 1, len(figures), "the number of figures", "should be 1")
    points, labels = figures[0].points, figures[0].labels
    require(len(points) == 1, points, "the figure", "should have one set of unjoined points")
    assert_same(points[0], flights[["km", "minutes"]].to_numpy(), "the set of points")
    assert_same([labels.x, labels.y], ["km", "minutes"], "the list of axis labels")
