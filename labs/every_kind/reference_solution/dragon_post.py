"""
Name: Reference solution
Email: none@example.edu
Resources: none
"""

import datetime
import itertools
import pickle

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LinearRegression

BUSIEST_DRAGON = "Soot"


def load_flights(file_name):
    """The file's flights, without those that have no km."""
    return pd.read_csv(file_name).dropna(subset=["km"])


def km_by_dragon(flights):
    """A table with the columns dragon and km: each dragon's total."""
    return flights.groupby("dragon", as_index=False)["km"].sum()


def lateness(planned, actual, summary):
    """What `summary` makes of the list of delays."""
    return summary([took - plan for plan, took in zip(planned, actual, strict=True)])


def fit_minutes(flights):
    """A linear regression of minutes on km."""
    return LinearRegression().fit(flights[["km"]], flights["minutes"])


def saved_model(flights):
    """That regression, pickled."""
    return pickle.dumps(LinearRegression().fit(flights[["km"]], flights["minutes"]))


def minutes_for(pickled, flights):
    """What a pickled model predicts for these flights."""
    return pickle.loads(pickled).predict(flights[["km"]])


def plot_flights(flights):
    """Draw minutes against km."""
    plt.scatter(flights["km"], flights["minutes"])
    plt.xlabel("km")
    plt.ylabel("minutes")


class TooHeavy(Exception):
    """The parcel would take a satchel over its limit."""


class Satchel:
    """Parcels' weights. The last one in is the first one out."""

    def __init__(self, limit):
        self.limit = limit
        self.parcels = []

    def pack(self, weight):
        """Put a parcel in."""
        if sum(self.parcels) + weight > self.limit:
            raise TooHeavy(weight)
        self.parcels.append(weight)

    def deliver(self):
        """Take a parcel out."""
        return self.parcels.pop()

    def __len__(self):
        return len(self.parcels)


def departures(first, gap):
    """The minutes at which dragons leave, without end."""
    yield from itertools.count(first, gap)


def rate_today():
    """Coins for each kilogram."""
    return 3


def postage(weight):
    """Two coins, and today's rate for each kilogram."""
    return 2 + rate_today() * weight


def ask_parcels():
    """Read weights up to an empty line, and print their total."""
    total = 0
    while line := input("Weight? "):
        total += int(line)
    print(f"Total: {total} kg")


def write_labels(towns, file_name):
    """Write a numbered line for each town."""
    with open(file_name, "w", encoding="utf-8") as file:
        file.writelines(f"{number}. {town}\n" for number, town in enumerate(towns, 1))


def overdue(ledger, today):
    """The dates in an open file that are before today."""
    days = [datetime.date.fromisoformat(line.strip()) for line in ledger]
    return [day for day in days if day < today]


def crate_weight(crate):
    """The total of a list of weights and of further crates."""
    return sum(crate_weight(item) if isinstance(item, list) else item for item in crate)


def heaviest(weights, count):
    """The `count` largest weights, largest first."""
    rest = list(weights)
    return [rest.pop(rest.index(max(rest))) for _ in range(count)]
