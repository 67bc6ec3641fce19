"""Model-written: a dataclass, an iterator class, and matplotlib's objects."""

import operator
import pickle
import sys
from dataclasses import dataclass, field
from datetime import date

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LinearRegression

BUSIEST_DRAGON: str = "Soot"


def load_flights(file_name):
    with open(file_name) as file:
        return pd.read_csv(file, dtype={"km": float}).dropna(subset="km")


def km_by_dragon(flights):
    return flights.groupby("dragon", sort=False).agg(km=("km", "sum")).reset_index()


def lateness(planned, actual, summary):
    return summary(list(map(operator.sub, actual, planned)))


def fit_minutes(flights):
    return LinearRegression().fit(X=flights.loc[:, ["km"]], y=flights["minutes"].tolist())


def saved_model(flights):
    return pickle.dumps(fit_minutes(flights), protocol=2)


def minutes_for(pickled, flights):
    model = pickle.loads(pickled)
    return model.predict(flights[model.feature_names_in_]).tolist()


def plot_flights(flights):
    figure, axes = plt.subplots()
    axes.scatter("km", "minutes", data=flights)
    axes.set(xlabel="km", ylabel="minutes", title="Flights")
    return figure


class TooHeavy(Exception):
    pass


@dataclass
class Satchel:
    limit: int
    weights: list = field(default_factory=list)

    def pack(self, weight):
        if sum(self.weights, weight) > self.limit:
            raise TooHeavy(self.limit)
        self.weights.append(weight)

    def deliver(self):
        *self.weights, latest = self.weights
        return latest

    def __len__(self):
        return len(self.weights)


class Timetable:
    def __init__(self, first, gap):
        self.latest, self.gap = first - gap, gap

    def __iter__(self):
        return self

    def __next__(self):
        self.latest += self.gap
        return self.latest


def departures(first, gap):
    return Timetable(first, gap)


def rate_today():
    return 3


def postage(weight):
    return sum([2, weight * rate_today()])


def ask_parcels():
    weights = iter(sys.stdin.readline, "\n")
    sys.stdout.write(f"Total: {sum(map(int, weights))} kg")


def write_labels(towns, file_name):
    with open(file_name, "w", newline="\r\n") as file:
        for number, town in enumerate(towns, start=1):
            file.write(f"{number}. {town}\n")


def overdue(ledger, today):
    days = (date(*map(int, line.split("-"))) for line in ledger)
    return tuple(filter(today.__gt__, days))


def crate_weight(crate):
    match crate:
        case [first, *rest]:
            return crate_weight(first) + crate_weight(rest)
        case []:
            return 0
    return crate


def heaviest(weights, count):
    if not count:
        return []
    at = weights.index(max(weights))
    return [weights[at], *heaviest(weights[:at] + weights[at + 1 :], count - 1)]
