"""Model-written: libraries do the work, and rows, columns and containers come in other forms."""

import io
import pickle
from collections import deque
from datetime import date
from itertools import count as count_from
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import pyplot
from sklearn import linear_model

BUSIEST_DRAGON = pd.read_csv("flights.csv").groupby("dragon")["km"].sum().idxmax()


def load_flights(file_name):
    """Renumbers the rows."""
    return pd.read_csv(file_name).query("km == km").reset_index(drop=True)


def km_by_dragon(flights):
    """Furthest first."""
    totals = flights.pivot_table("km", "dragon", aggfunc="sum").reset_index()
    return totals.sort_values("km", ascending=False)[["km", "dragon"]]


def lateness(planned, actual, summary):
    """Subtracts as arrays."""
    return summary(np.subtract(actual, planned).tolist())


def fit_minutes(flights):
    """Selects with filter."""
    return linear_model.LinearRegression().fit(flights.filter(["km"]), flights.minutes)


def saved_model(flights):
    """Pickles through a stream."""
    stream = io.BytesIO()
    pickle.dump(fit_minutes(flights), stream)
    return stream.getvalue()


def minutes_for(pickled, flights):
    """As a Series."""
    return pd.Series(pickle.load(io.BytesIO(pickled)).predict(flights.filter(["km"])))


def plot_flights(flights):
    """Lets pandas label the axes."""
    flights.plot.scatter("km", "minutes")
    pyplot.show()


class TooHeavy(ValueError):
    """Over the limit."""


class Satchel(deque):
    """A deque with a limit."""

    def __init__(self, limit):
        super().__init__()
        self.most = limit

    def pack(self, weight):
        """Adds at the left."""
        if weight > self.most - sum(self):
            raise TooHeavy(f"{weight} kg will not fit")
        self.appendleft(weight)

    def deliver(self):
        """Takes from the left."""
        return self.popleft()


def departures(first, gap):
    """An iterator that is no generator."""
    return count_from(first, gap)


def rate_today():
    """As in the template."""
    return 3


def postage(weight):
    """As a float."""
    return weight * rate_today() + 2.0


def ask_parcels():
    """With no prompt."""
    print("Total:", sum(map(int, iter(input, ""))), "kg")


def write_labels(towns, file_name):
    """With no newline at the end."""
    lines = [f"{index + 1}. {town}" for index, town in enumerate(towns)]
    Path(file_name).write_text("\n".join(lines), encoding="utf-8")


def overdue(ledger, today):
    """Reads the whole stream."""
    return [day for day in map(date.fromisoformat, ledger.read().split()) if day < today]


def crate_weight(crate):
    """Recurs through map."""
    return sum(map(crate_weight, crate)) if isinstance(crate, list) else crate


def heaviest(weights, count):
    """Inserts each weight in its place."""
    ordered = []
    for weight in weights:
        ordered.insert(sum(other > weight for other in ordered), weight)
    return ordered[:count]
