"""Model-written: plain loops, as a beginner would write them."""

import datetime
import pickle

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LinearRegression

BUSIEST_DRAGON = "Soot"


def load_flights(file_name):
    df = pd.read_csv(file_name)
    return df[df["km"].notna()]


def km_by_dragon(flights):
    totals = {}
    for _, row in flights.iterrows():
        totals[row["dragon"]] = totals.get(row["dragon"], 0) + row["km"]
    return pd.DataFrame({"dragon": list(totals), "km": list(totals.values())})


def lateness(planned, actual, summary):
    delays = []
    for i in range(len(planned)):
        delays.append(actual[i] - planned[i])
    return summary(delays)


def fit_minutes(flights):
    model = LinearRegression()
    model.fit(flights[["km"]].values, flights["minutes"].values)
    return model


def saved_model(flights):
    return pickle.dumps(fit_minutes(flights))


def minutes_for(pickled, flights):
    model = pickle.loads(pickled)
    return [model.intercept_ + model.coef_[0] * km for km in flights["km"]]


def plot_flights(flights):
    plt.plot(flights["km"], flights["minutes"], "o")
    plt.xlabel("km")
    plt.ylabel("minutes")
    plt.close()


class TooHeavy(Exception):
    pass


class Satchel:
    def __init__(self, limit):
        self.room = limit
        self.inside = []

    def pack(self, weight):
        if weight > self.room:
            raise TooHeavy
        self.room -= weight
        self.inside = self.inside + [weight]

    def deliver(self):
        self.room += self.inside[-1]
        return self.inside.pop()

    def __len__(self):
        return len(self.inside)


def departures(first, gap):
    while True:
        yield first
        first += gap


def rate_today():
    return 3


def postage(weight):
    rate = rate_today()
    return rate * weight + 2


def ask_parcels():
    total = 0
    line = input("Next weight: ")
    while line != "":
        total = total + int(line)
        line = input("Next weight: ")
    print("Total: " + str(total) + " kg")


def write_labels(towns, file_name):
    with open(file_name, "w") as file:
        for i in range(len(towns)):
            print(str(i + 1) + ".", towns[i], file=file)


def overdue(ledger, today):
    late = []
    for line in ledger.readlines():
        day = datetime.datetime.strptime(line.strip(), "%Y-%m-%d").date()
        if day < today:
            late.append(day)
    return late


def crate_weight(crate):
    total = 0
    for item in crate:
        total += crate_weight(item) if type(item) is list else item
    return total


def heaviest(weights, count):
    # Neither sorted() nor .sort() is allowed, and a comment may say so.
    found = []
    for _ in range(count):
        found.append(max(weights))
        weights.remove(found[-1])
    return found
