"""This is each dragon's average flight. Add its flights up."""


def km_by_dragon(flights):
    return flights.groupby("dragon", as_index=False)["km"].mean()
