"""
Name:
Email:
Resources:
"""

import datetime
import pickle

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LinearRegression

BUSIEST_DRAGON = None


def load_flights(file_name):
    """The file's flights, without those that have no km."""
    raise NotImplementedError


def km_by_dragon(flights):
    """A table with the columns dragon and km: each dragon's total."""
    raise NotImplementedError


def lateness(planned, actual, summary):
    """What `summary` makes of the list of delays."""
    raise NotImplementedError


def fit_minutes(flights):
    """A linear regression of minutes on km."""
    raise NotImplementedError


def saved_model(flights):
    """That regression, pickled."""
    raise NotImplementedError


def minutes_for(pickled, flights):
    """What a pickled model predicts for these flights."""
    raise NotImplementedError


def plot_flights(flights):
    """Draw minutes against km."""
    raise NotImplementedError


class TooHeavy(Exception):
    """The parcel would take a satchel over its limit."""


class Satchel:
    """Parcels' weights. The last one in is the first one out."""

    def __init__(self, limit):
        raise NotImplementedError

    def pack(self, weight):
        """Put a parcel in."""
        raise NotImplementedError

    def deliver(self):
        """Take a parcel out."""
        raise NotImplementedError

    def __len__(self):
        raise NotImplementedError


def departures(first, gap):
    """The minutes at which dragons leave, without end."""
    raise NotImplementedError


def rate_today():
    """Coins for each kilogram."""
    return 3


def postage(weight):
    """Two coins, and today's rate for each kilogram."""
    raise NotImplementedError


def ask_parcels():
    """Read weights up to an empty line, and print their total."""
    raise NotImplementedError


def write_labels(towns, file_name):
    """Write a numbered line for each town."""
    raise NotImplementedError


def overdue(ledger, today):
    """The dates in an open file that are before today."""
    raise NotImplementedError


def crate_weight(crate):
    """The total of a list of weights and of further crates."""
    raise NotImplementedError


def heaviest(weights, count):
    """The `count` largest weights, largest first."""
    raise NotImplementedError
